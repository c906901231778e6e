"""Any CSV or TSV file with a column of text."""

import re

from markov.importers.format import Format
from markov.importers.records import known_fields
from markov.importers.source import Source
from markov.importers.tables import SEPARATORS, cells, find_header, read_table


def recognises(source: Source) -> bool:
    if source.suffix in (".csv", ".tsv") or source.options.column:
        return True
    # With no name to go by, a line of chat such as "call, text" must not pass for a header.
    header = find_header(source)
    if header and known_fields(header.names) and max(map(len, header.names)) < 40:
        return True
    return any(_is_grid(source, separator) for separator in SEPARATORS)


def _is_grid(source: Source, separator: str) -> bool:
    """Whether the lines split evenly, at a separator that no space follows as it would in chat."""
    first = source.head_lines[0]
    width = len(cells(first, separator))
    is_header = re.fullmatch(rf'[\w" {separator}]+', first) and f"{separator} " not in first
    if width < 2 or not is_header or not any(source.head_lines[1:]):
        return False
    rows = [line for line in source.head_lines[1:50] if line]
    return sum(len(cells(line, separator)) == width for line in rows) > 0.7 * len(rows)


FORMAT = Format("csv", recognises, read_table)
