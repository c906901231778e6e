"""Times each import format at two sizes, and measures its peak memory.

python -m benchmarks.importers [--megabytes 5 50] [--format dce-json]
"""

import argparse
import itertools
import json
import random
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from markov.importers import read_messages

WORDS = [f"w{number:x}" for number in range(5000)]
ID = 10**18
RULE = "=" * 62


def dce_json(number: int, at: datetime, text: str) -> str:
    author = {"id": str(ID), "name": "ann", "discriminator": "0000", "nickname": "Ann"}
    role = {"id": str(ID), "name": "Member", "color": None, "position": 1}
    entry = {
        **{"id": str(ID + number), "type": "Default", "timestamp": f"{at.isoformat()}+01:00"},
        **{"timestampEdited": None, "isPinned": False, "content": text},
        "author": {**author, "isBot": False, "roles": [role], "avatarUrl": "a" * 90},
        **{key: [] for key in ("attachments", "embeds", "stickers", "reactions", "mentions")},
    }
    return json.dumps(entry, indent=2)


def telegram(number: int, at: datetime, text: str) -> str:
    entry = {
        **{"id": number, "type": "message", "date_unixtime": str(int(at.timestamp()))},
        **{"from": "Ann", "from_id": "user1", "text": text},
        "text_entities": [{"type": "plain", "text": text}],
    }
    return json.dumps(entry, indent=1)


# What starts the file, writes a message, goes between messages and ends the file.
LAYOUTS: dict[str, tuple[str, Callable[[int, datetime, str], str], str, str]] = {
    "dce-json": ('{"channel": {"id": "1"}, "messages": [', dce_json, ",\n", "]}"),
    "dce-csv": (
        "AuthorID,Author,Date,Content,Attachments,Reactions\n",
        lambda n, at, text: f'"{ID}","ann","{at.isoformat()}+01:00","{text}","",""',
        *("\n", "\n"),
    ),
    "dce-txt": (
        f"{RULE}\nGuild: a\nChannel: b\n{RULE}\n\n",
        lambda n, at, text: f"[{at:%m/%d/%Y %I:%M %p}] ann\n{text}",
        *("\n\n\n", f"\n\n{RULE}\nExported 1 message(s)\n{RULE}\n"),
    ),
    "discord-package": (
        "[",
        lambda n, at, text: json.dumps({"ID": ID + n, "Timestamp": str(at), "Contents": text}),
        *(",\n", "]"),
    ),
    "telegram": ('{"name": "a", "type": "b", "id": 1, "messages": [', telegram, ",\n", "]}"),
    "irssi": ("", lambda n, at, text: f"{at:%Y-%m-%d %H:%M} < ann> {text}", "\n", ""),
    "weechat": ("", lambda n, at, text: f"{at}\tann\t{text}", "\n", ""),
    "jsonl": (
        "",
        lambda n, at, text: json.dumps(
            {"id": n, "channel": "a", "author": "b", "time": f"{at.isoformat()}Z", "text": text}
        ),
        *("\n", ""),
    ),
    "json": ("[", lambda n, at, text: json.dumps({"message": text}), ",\n", "]"),
    "csv": ("user,date,text\n", lambda n, at, text: f"ann,{at},{text}", "\n", ""),
    "lines": ("", lambda n, at, text: text, "\n", ""),
    "prose": ("", lambda n, at, text: textwrap.fill(f"{text.capitalize()}. " * 4), "\n\n", ""),
}


def write(path: Path, format: str, megabytes: int) -> None:
    start, message, between, end = LAYOUTS[format]
    draw = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        size = file.write(start)
        for number in itertools.count():
            text = " ".join(draw.choices(WORDS, k=draw.randint(2, 22)))
            at = datetime(2020, 1, 1) + timedelta(seconds=37 * number)
            size += file.write((between if number else "") + message(number, at, text))
            if size > megabytes * 1e6:
                break
        file.write(end)


def measure(path: str) -> None:
    started = time.perf_counter()
    count = sum(1 for _ in read_messages(path))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Kibibytes, on Linux.
    print(f"{count:,} messages, {seconds:.2f} s, {peak:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[5, 50])
    parser.add_argument("--format", choices=LAYOUTS, nargs="+", default=list(LAYOUTS))
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments.measure)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        for format, megabytes in itertools.product(arguments.format, arguments.megabytes):
            write(path, format, megabytes)
            print(f"{format}, {megabytes} MB: ", end="", flush=True)
            # A process of its own, so that the peak is this file's alone.
            subprocess.run([sys.executable, __file__, "--measure", path], check=True)


if __name__ == "__main__":
    main()
