"""Results go to standard output; progress and remarks go to standard error."""

import re
import sys

import click

# Control characters but tab and newline, marks that reorder a line, and halves of characters.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text`, with a replacement character for anything that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """So that a pipe gets one line out for each line in."""
    return " ".join(filter(None, text.splitlines()))


def emit_json(result: object) -> None:
    """One object on one line. JSON has no infinity, so that is written as null."""
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")


def say(text: str) -> None:
    click.echo(printable(text))


def remark(text: str) -> None:
    click.echo(printable(text), err=True)


def confirm(question: str) -> None:
    """Abort unless the answer is yes."""
    try:
        click.confirm(question, abort=True, err=True)
    except click.Abort:
        if not sys.stdin.isatty():
            remark("\nNothing was changed. To go ahead without the question, give --yes.")
        raise
