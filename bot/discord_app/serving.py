"""`markov serve`: running the bot until it is told to stop."""

import asyncio
import logging
import signal
from contextlib import suppress

import aiohttp
import discord

from bot.discord_app.client import MarkovBot
from bot.discord_app.commands import add_commands
from bot.pauses import keep_pauses_short
from bot.shards import ALL_SHARDS, Shards
from markov.brains import Brains
from markov.errors import MarkovError
from markov.message import is_discord_id

log = logging.getLogger(__name__)

_PORTAL = "https://discord.com/developers/applications"
_GET_A_TOKEN = (
    f"open {_PORTAL}, choose your application, click Bot, then Reset Token, and put the token in "
    "DISCORD_TOKEN, in the environment or in a .env file."
)
_WRONG_TOKEN = f"Discord does not accept this token: {_GET_A_TOKEN}"


def serve(
    database: str,
    *,
    token: str | None,
    brain: str | None,
    memory_bytes: int,
    shards: Shards = ALL_SHARDS,
) -> None:
    """Blocks until SIGTERM or Ctrl-C. Raises MarkovError if the bot cannot run."""
    token = (token or "").strip()
    if not token:
        raise MarkovError(f"There is no token: {_GET_A_TOKEN}")
    if not token.isascii() or not token.isprintable():
        raise MarkovError(_WRONG_TOKEN)
    if is_discord_id(brain):
        raise MarkovError(
            f"The brain {brain} is a server's own, which no other server may hear: leave out "
            "--brain, or train a brain with another name."
        )
    discord.utils.setup_logging()
    logging.getLogger("alembic").setLevel(logging.WARNING)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    keep_pauses_short()
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(database, token, brain, memory_bytes, shards))


async def _serve(
    database: str, token: str, brain: str | None, memory_bytes: int, shards: Shards
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # Windows has no such handlers. There Ctrl-C cancels this task, which also closes the bot.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with Brains.open(database, memory_bytes) as brains:
        brains.looks_after = shards.hold
        if brain is not None and not await brains[brain].count():
            raise MarkovError(
                f"The brain {brain} is empty: run `markov train FILE --brain {brain}` first."
            )
        async with MarkovBot(brains, brain, shard_ids=shards.ids, shard_count=shards.count) as bot:
            add_commands(bot)
            running = asyncio.create_task(_connect(bot, token))
            running.add_done_callback(lambda _: stop.set())
            try:
                await stop.wait()
            finally:
                running.cancel()
                await bot.close()
            with suppress(asyncio.CancelledError):
                await running
    log.info("Stopped.")


async def _connect(bot: MarkovBot, token: str) -> None:
    """discord.py mends a broken connection by itself. What reaches here, retrying cannot mend."""
    try:
        await bot.start(token)
    except discord.LoginFailure:
        raise MarkovError(_WRONG_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise MarkovError(
            f"The bot may not read messages: open {_PORTAL}, choose your application, click Bot, "
            "turn on Message Content Intent and save."
        ) from None
    except discord.ConnectionClosed as error:
        closed = f"Discord closed the connection for good, with code {error.code}."
        raise MarkovError(_WRONG_TOKEN if error.code == 4004 else closed) from None
    except (discord.HTTPException, discord.GatewayNotFound) as error:
        status = f" (HTTP {error.status})" if isinstance(error, discord.HTTPException) else ""
        raise MarkovError(f"Discord refused to start the bot{status}: try again later.") from None
    except (OSError, aiohttp.ClientError):
        raise MarkovError("Discord cannot be reached: check this machine's network.") from None
