"""Results go to standard output; progress and remarks go to standard error."""

import sys

import click


def emit_json(result: object) -> None:
    """One object on one line. JSON has no infinity, so that is written as null."""
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")


def say(text: str) -> None:
    from bot.cli.terminal import printable

    click.echo(printable(text))


def remark(text: str) -> None:
    from bot.cli.terminal import printable

    click.echo(printable(text), err=True)
