"""The commands that run the bot."""

import os
from typing import TYPE_CHECKING

import click

from bot.cli.options import (
    DATABASE,
    MODEL,
    SHAPING,
    SPEAKING,
    TEXT,
    bundle,
    json_option,
    library_options,
    stored_options,
)
from bot.cli.sources import Stored

if TYPE_CHECKING:
    from markov.options import Options


@click.command()
@library_options(*MODEL, *SHAPING, *SPEAKING)
@stored_options
@json_option
def chat(options: "Options", stored: Stored, as_json: bool) -> None:
    """Chat in the console. It learns what you type; /help lists its commands.

    \b
    Example:
      markov chat --brain sample
    """
    import asyncio

    from bot.cli import console
    from markov import Brains

    async def run() -> None:
        async with Brains.open(stored.database) as brains:
            await console.chat(brains, stored.brain, options, as_json=as_json)

    asyncio.run(run())


@click.command()
@bundle("database", lambda database: database, DATABASE)
@click.option(
    "--brain",
    type=TEXT,
    metavar="NAME",
    help="Speak from this brain on every server, and learn nothing from Discord.",
)
@click.option(
    "--memory",
    type=click.IntRange(1),
    default=1024,
    metavar="MB",
    envvar="MARKOV_MEMORY_MB",
    help="Unload idle brains above this much memory. [default: MARKOV_MEMORY_MB, or 1024]",
)
@json_option
def serve(database: str, brain: str | None, memory: int, as_json: bool) -> None:
    """Run the Discord bot.

    The token comes from DISCORD_TOKEN, in the environment or in a .env file.

    \b
    Example:
      markov serve
    """
    from bot.discord_app import serving

    token = os.environ.get("DISCORD_TOKEN")
    serving.serve(database, token=token, brain=brain, memory_bytes=memory * 1024**2)
