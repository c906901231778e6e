"""Finds the header of a CSV or TSV file and reads its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from markov.importers.format import Entries, Skip
from markov.importers.limits import MAX_RECORD_CHARS
from markov.importers.records import fold, known_fields, text_columns, to_message
from markov.importers.refusal import RefusalError
from markov.importers.source import Source
from markov.message import Message, is_discord_id

SEPARATORS = ",;\t|"

_TITLE_LINES = 20
_SPREADSHEET_DIGITS = 15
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


def is_padded(source: Source, header: Header) -> bool:
    """Whether a space follows the separator, as it does in a sentence."""
    return f"{header.separator} " in source.head_lines[header.below]


def cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def read_table(source: Source) -> Entries:
    """Rounded ids are dropped: as Discord's, they would make neighbouring messages one."""
    entries = _entries(source)
    while batch := list(islice(entries, 100)):
        # A true id ends in zeros now and then, so it takes many to show a spreadsheet's work.
        if 4 * sum(map(_looks_rounded, batch)) > len(batch):
            source.notes.add(
                "A spreadsheet has rounded its ids, so the messages were learned without them. "
                "Opt-outs cannot match an author's id that was rounded too."
            )
            batch = [
                replace(entry, id=None, reply_to=None) if isinstance(entry, Message) else entry
                for entry in batch
            ]
        yield from batch


def _looks_rounded(entry: Message | Skip) -> bool:
    if not isinstance(entry, Message) or not is_discord_id(entry.id):
        return False
    return len(str(entry.id).rstrip("0")) <= _SPREADSHEET_DIGITS


def _entries(source: Source) -> Entries:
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
    if titles := sum(bool(line.strip()) for line in source.head_lines[: header.below]):
        source.notes.add(
            f"Lines above the table's header were left out: {titles}. "
            "If it is not a table, use --format lines."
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
    try:
        for row in csv.reader(
            lines(),
            delimiter=header.separator,
            quoting=csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL,
            skipinitialspace=is_padded(source, header),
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
