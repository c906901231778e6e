"""What DiscordChatExporter's three formats have in common."""

import re

from markov.importers.source import Source

NO_IDS = (
    "This format has no message ids, so messages also learned from a JSON export or from Discord "
    "count again, and forgotten ones can come back. Export as JSON to avoid that."
)

_ID_IN_FILE_NAME = re.compile(r"\[(\d{17,19})\]")
# Its CSV and TXT have no message types, so a notice can be told only by the exporter's wording.
_NOTICE = re.compile(
    r"Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\."
    r"|Started a call( that lasted .+ minutes)?\.|Changed the channel (icon\.|name\.|name: .+)"
    r"|(Added|Removed) a recipient\.|Added .+ to the group\.|Removed .+ from the group\."
)


def channel_in_file_name(source: Source) -> str | None:
    """The exporter names a file "Server - Category - channel [id].csv"."""
    ids = _ID_IN_FILE_NAME.findall(source.path.name)
    return ids[-1] if ids else None


def is_notice(text: str) -> bool:
    return bool(_NOTICE.fullmatch(text.strip()))
