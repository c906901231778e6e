"""Text files that must not be taken for one message a line."""

import re

from markov.importers.json_stream import talks_about_json
from markov.importers.refusal import RefusalError
from markov.importers.source import Source

_MARKUP = re.compile(
    r"<(\?xml|!doctype|!--|html|head|body|svg|div|meta)\b|<(\w+)[^<>]*>\s*<\w", re.I
)
_DOCUMENT = re.compile(r"%PDF-|%!PS|\{\\rtf|BEGIN:V[A-Z]+\n|-----BEGIN [A-Z ]+-----")
_SUBTITLES = re.compile(r"WEBVTT\b|\d+\s+[\d:,.]{9,12} --> \d")
_CODE_SUFFIXES = {
    *(".py", ".js", ".ts", ".c", ".h", ".cpp", ".cs", ".java", ".go", ".rs", ".rb", ".php", ".sh"),
    *(".bat", ".ps1", ".css", ".sql", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".lock", ".env"),
    *(".conf", ".pl", ".lua", ".kt", ".swift", ".tsx", ".jsx"),
}
_BINARY_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp3", ".mp4", ".ogg", ".pdf", ".doc", ".xls"),
    *(".exe", ".bin", ".db", ".zip", ".7z", ".rar"),
}
_CODE_LINE = re.compile(
    r"\s{0,40}(import [\w.]+$|from [\w.]+ import |def \w+\(|class \w+[:(]|#include|return\b.*[;)]$"
    r"|\s\s.*[={}]|\s\s.*\w\(|(#|//) "
    r"|[\w.]+ ?= ?\S|\[[\w.]+\]$|[{}]\W*$|.*\) ?[;{]$)"
)
_DATED_LINE = re.compile(
    r"\W{0,2}(\d{1,4}[./-]\d\d?[./-]\d{1,4}\W{0,2}T?|[A-Z][a-z]{2} +\d\d? )\d\d?:\d\d"
    r"|\[\d\d?:\d\d[^\]]{0,10}\]|\d\d:\d\d:\d\d\b"
)
_JSON_LINE = re.compile(r'[\s{\[]*"[^"]*" ?:')
_CONTROL = re.compile(r"[\x01\x04-\x08\x0e\x10\x12-\x15\x17-\x19]")
_OVERRIDE = "to learn its lines as they are, use --format lines"


def refuse_if_unrelated(source: Source) -> None:
    if kind := _kind(source):
        raise RefusalError(kind, "line 1")


def _kind(source: Source) -> str | None:
    head = source.head
    if not head:
        return None
    if source.suffix in _BINARY_SUFFIXES or len(_CONTROL.findall(head)) > len(head) / 100:
        return "it is binary data, not text"
    if source.suffix in (".html", ".htm", ".xml", ".svg") or _MARKUP.match(head):
        return "it is HTML or XML; export the chat as JSON instead"
    if _DOCUMENT.match(head):
        return "it is not plain text"
    if _SUBTITLES.match(head):
        return "it is subtitles, which are not supported; save the spoken lines as plain text"
    if (
        source.suffix in _CODE_SUFFIXES
        or head.startswith("#!/")
        or source.most_lines(_CODE_LINE.match)
    ):
        return f"it looks like code or settings; {_OVERRIDE}"
    if source.most_lines(lambda line: _JSON_LINE.match(line) and not talks_about_json(line)):
        return f"it looks like JSON, but does not start as JSON must; {_OVERRIDE}"
    if source.most_lines(_DATED_LINE.match):
        return f"it is a log of a kind that is not supported; {_OVERRIDE}"
    return None
