"""The command that writes out the messages, or the model."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.files import write_file, writing
from bot.cli.options import MODEL, json_option, library_options, source_options
from bot.cli.output import counted, emit_json, remark
from bot.cli.sources import Source

if TYPE_CHECKING:
    from markov import Brain
    from markov.options import Options


@click.command()
@click.option(
    "--format",
    type=click.Choice(["jsonl", "arpa"]),
    help="jsonl is the messages, and arpa the model. [default: arpa for a .arpa file, else jsonl]",
)
@click.option("-o", "--output", metavar="FILE", default="-", help="[default: standard output]")
@library_options(*(option for option in MODEL if option.name != "like"))
@source_options
@json_option
def export(
    format: str | None, output: str, options: "Options", source: Source, as_json: bool
) -> None:
    """Write the messages as JSON Lines, or the model as an ARPA file.

    ARPA holds every smoothing but adaptive.

    \b
    Example:
      markov export -o backup.jsonl
      markov export --format arpa --order 4 -o model.arpa
    """
    format = format or ("arpa" if output.endswith(".arpa") else "jsonl")
    if output != "-" and Path(output).resolve() == Path(source.corpus or source.database).resolve():
        raise click.UsageError(f"Writing to {output} would destroy what is being exported.")
    report: dict[str, object] = {"format": format, "output": output}
    if format == "arpa":
        write_file(output, map(str.encode, source.load()[0].arpa(**options)))
        what = "the model"
    elif options.keys() - {"channel"}:
        raise click.UsageError("Of the model's options, only --channel applies to jsonl.")
    else:
        channel = options.get("channel")
        report["messages"] = count = _export_messages(source, output, channel)
        what = counted(count, "message")
    if output == "-":
        return
    if as_json:
        emit_json(report)
    else:
        remark(f"Wrote {what} to {output}.")


def _export_messages(source: Source, output: str, channel: str | int | None) -> int:
    import msgspec

    from markov import Message
    from markov.importers import read_messages

    count = 0

    def write(message: Message) -> None:
        nonlocal count
        file.write(msgspec.json.encode(message) + b"\n")
        count += 1

    async def write_stored(brain: "Brain") -> None:
        async for message in brain.messages(channel=channel, everything=channel is None):
            write(message)

    with writing(output) as file:
        if source.corpus is None:
            source.run(write_stored)
        else:
            for message in read_messages(source.corpus):
                if channel is None or channel in (message.channel, message.parent):
                    write(message)
    return count
