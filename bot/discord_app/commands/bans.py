"""Words and phrases that the bot never says."""

import io

import discord
from discord import app_commands

from bot.chat.reports import counted
from bot.discord_app.commands.request import Interaction, Request
from markov.errors import InputError

MAX_LIST_BYTES = 1024**2

_OPTIONS = {
    "phrase": "A word or phrase. * stands for any letters within a word.",
    "file": "A UTF-8 text file with one on each line.",
}


@app_commands.command(description="Never say a word or phrase, even if it is already learned.")
@app_commands.describe(**_OPTIONS)
async def ban(
    interaction: Interaction, phrase: str | None = None, file: discord.Attachment | None = None
) -> None:
    request = await Request.from_admin(interaction)
    count = await request.server.brain.ban(await _phrases(phrase, file))
    await request.say(f"Banned {counted(count, 'new phrase')}.")


@app_commands.command(description="Lift a ban.")
@app_commands.describe(**_OPTIONS)
async def unban(
    interaction: Interaction, phrase: str | None = None, file: discord.Attachment | None = None
) -> None:
    request = await Request.from_admin(interaction)
    count = await request.server.brain.unban(await _phrases(phrase, file))
    await request.say(f"Lifted {counted(count, 'ban')}.")


@app_commands.command(description="Get the list of banned phrases, as a file.")
async def banned(interaction: Interaction) -> None:
    request = await Request.from_admin(interaction)
    phrases = await request.server.brain.banned()
    file = discord.File(io.BytesIO("\n".join(phrases).encode()), "banned.txt")
    await request.say(
        f"{counted(len(phrases), 'banned phrase')}.", attachments=[file] if phrases else []
    )


async def _phrases(phrase: str | None, file: discord.Attachment | None) -> list[str]:
    lines = [phrase or ""]
    if file:
        if file.size > MAX_LIST_BYTES:
            raise InputError(f"The list can be at most {MAX_LIST_BYTES >> 20} MiB.")
        try:
            lines += (await file.read()).decode("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise InputError("Save the list as UTF-8 text, with one phrase a line.") from None
    if phrases := [line for line in lines if line.strip()]:
        return phrases
    raise InputError("Give a phrase, or a file with one on each line.")
