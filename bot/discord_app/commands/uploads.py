"""An attached file, on disk for as long as the importers need it."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import discord

from bot.discord_app.client import MarkovBot


@asynccontextmanager
async def downloaded(bot: MarkovBot, file: discord.Attachment) -> AsyncIterator[Path]:
    """Check `file.size` first: discord.py holds an attachment in memory whole."""
    folder = tempfile.mkdtemp()
    try:
        # The name helps to tell the format, but it is the sender's to choose.
        path = Path(folder, Path(file.filename).name.strip(".")[-60:] or "file")
        async with bot.downloading:
            await asyncio.to_thread(path.write_bytes, await file.read())
        yield path
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def without_folder(text: str, path: Path) -> str:
    """The importers name a file by its path, which is no business of a server's."""
    return text.replace(f"{path.parent}{os.sep}", "")
