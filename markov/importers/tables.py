"""Finds the header of a CSV or TSV file and reads its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from markov.importers.format import Entries
from markov.importers.limits import MAX_RECORD_CHARS
from markov.importers.records import fold, known_fields, text_columns, to_message
from markov.importers.refusal import RefusalError
from markov.importers.source import Source

SEPARATORS = ",;\t|"

_TITLE_LINES = 20
_WELL_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    #: How many lines of the file's head come before it.
    below: int


def find_header(source: Source) -> Header | None:
    """Of the first lines that name a text column, the one that names most else that we know."""
    candidates = [
        Header(names, separator, number)
        for number, line in enumerate(source.head_lines[:_TITLE_LINES])
        for separator in SEPARATORS
        if text_columns(names := cells(line, separator), source.options.column)
    ]
    return max(
        (header for header in candidates if not _is_just_a_row(header, source)),
        key=lambda header: (known_fields(header.names), -header.below, len(header.names)),
        default=None,
    )


def has_columns(source: Source, *names: str) -> bool:
    header = find_header(source)
    return header is not None and set(names) <= set(map(fold, header.names))


def cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def read_table(source: Source) -> Entries:
    if not source.head:
        return
    header = find_header(source)
    if header is None:
        if column := source.options.column:
            raise RefusalError(f'no header names a column "{column}"', "line 1")
        raise RefusalError(
            "no header names a text column; name it with --column, "
            "or use --format lines if each line is a message",
            "line 1",
        )
    names = header.names
    texts = text_columns(names, source.options.column)
    if len(set(texts)) < len(texts):
        raise RefusalError(f"two columns are called {texts[0]}; rename one")
    for row in _rows(source, header):
        if len(names) == 1:
            row = [header.separator.join(row)]
        if "".join(row[len(names) :]).strip():
            raise RefusalError("the row has more cells than the header; a text may need quotes")
        # Some programs leave out a row's last cells when they are empty.
        if len(row) < len(names) and (source.cut_off or len(row) <= names.index(texts[0])):
            raise RefusalError("the row has fewer cells than the header, so it may be cut short")
        row = [cell.strip() for cell in row]
        if row != names:
            yield to_message(dict(zip(names, row, strict=False)), source)


def _is_just_a_row(header: Header, source: Source) -> bool:
    """Someone said "text", further down a table whose real header names nothing that we know."""
    above = (cells(line, header.separator) for line in source.head_lines[: header.below])
    is_title = (sum(map(bool, row)) < sum(map(bool, header.names)) for row in above)
    return not known_fields(header.names) and not all(is_title)


def _rows(source: Source, header: Header) -> Iterator[list[str]]:
    row_chars = 0

    def lines() -> Iterable[str]:
        nonlocal row_chars
        for line in _lines_below(source, header):
            row_chars += len(line) + 1
            if row_chars > MAX_RECORD_CHARS:
                raise RefusalError(f"the row is longer than {MAX_RECORD_CHARS:,} characters")
            yield line + "\n"

    raw = _quotes_are_text(source, header)
    padded = f"{header.separator} " in source.head_lines[header.below]
    try:
        for row in csv.reader(
            lines(),
            delimiter=header.separator,
            quoting=csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL,
            skipinitialspace=padded,
            strict=True,
        ):
            row_chars = 0
            if "".join(row).strip():
                yield row
    except csv.Error as error:
        raise RefusalError(f"the table is cut short or badly quoted ({error})") from None


def _lines_below(source: Source, header: Header) -> Iterator[str]:
    lines = source.lines()
    # The head starts at the first line that is not blank.
    next(line for line in lines if line.strip())
    return islice(lines, header.below, None)


def _quotes_are_text(source: Source, header: Header) -> bool:
    """Spreadsheets quote the cells of a TSV file, but scripts often just join them with tabs."""
    if header.separator != "\t":
        return False
    stray_quote = False
    for line in filter(None, _lines_below(source, header)):
        row = line.split("\t")
        if len(row) != len(header.names) or (source.cut_off and not stray_quote):
            return False
        if '"' in line:
            stray_quote |= any(cell[:1] == '"' and not _WELL_QUOTED.fullmatch(cell) for cell in row)
    return stray_quote
