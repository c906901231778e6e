"""DiscordChatExporter's plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markov.importers.dce import channel_in_file_name, is_notice
from markov.importers.format import Entries, Format, Skip
from markov.importers.refusal import RefusalError
from markov.importers.source import Source
from markov.message import MAX_MESSAGE_CHARS, Message

_RULE = "=" * 62
_PREAMBLE = re.compile(rf"^{_RULE}\s+Guild: .*\s+Channel: (.*)", re.M)
_COUNT_IN_PREAMBLE = re.compile(r"Messages: (\d[\d,. \xa0\u202f]{0,14})")
_POSTAMBLE = re.compile(r"Exported \d.* message\(s\)")
# The date follows the exporting user's locale, so all that is asked of it is four numbers.
_HEADER = re.compile(r"\[((?:[^\d\]]{0,14}\d{1,7}+){4,9}[^\d\]]{0,14})\] (.+?)(?: \(pinned\))?")
_SECTIONS = ("{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}")


@dataclass
class _Entry:
    date: str
    author: str
    text: str = ""
    sections: set[str] = field(default_factory=set)

    def add(self, line: str) -> None:
        if line.rstrip() in _SECTIONS:
            self.sections.add(line.rstrip())
        elif not self.sections and len(self.text) <= 2 * MAX_MESSAGE_CHARS:
            self.text += line + "\n"


def read(source: Source) -> Entries:
    preamble = _PREAMBLE.search(source.head)
    if not preamble:
        raise RefusalError("it does not start as DiscordChatExporter's text does", "line 1")
    channel = channel_in_file_name(source) or preamble[1].rpartition(" / ")[2].strip()
    for entry in _entries(source):
        text = entry.text.strip()
        if is_notice(text):
            yield Skip.NOTICE
        elif not text and "{Forwarded Message}" in entry.sections:
            yield Skip.FORWARD
        else:
            yield Message(
                text,
                channel=channel,
                author=entry.author,
                time=source.dates.parse(entry.date),
                attachments="{Attachments}" in entry.sections,
            )


def _entries(source: Source) -> Iterator[_Entry]:
    entry = None
    date_style = None
    previous = ""
    count = 0
    # Old exports start with the number of messages; newer ones end with it.
    promised = None
    ended = False
    for line in source.lines():
        header = None if previous else _HEADER.fullmatch(line.rstrip())
        # A date in another style starts a line of a log that someone pasted.
        if header and date_style in (None, _style(header[1])):
            if entry:
                yield entry
            entry, date_style, ended = _Entry(header[1], header[2]), _style(header[1]), False
            count += 1
        elif previous == _RULE and _POSTAMBLE.fullmatch(line.rstrip()):
            if entry:
                entry.text = entry.text.rstrip().removesuffix(_RULE)
                yield entry
            entry, ended = None, True
        elif entry:
            entry.add(line)
        elif number := _COUNT_IN_PREAMBLE.fullmatch(line):
            promised = int(re.sub(r"\D", "", number[1]))
        previous = line.strip()
    if not ended and (promised is None or count < promised):
        raise RefusalError("the export is cut short")
    if entry:
        yield entry


def _style(date: str) -> str:
    return "".join(re.findall(r"[/:,-]", date))


FORMAT = Format("dce-txt", lambda source: bool(_PREAMBLE.search(source.head[:2000])), read)
