"""Posting in a channel outside any interaction."""

import discord

from bot.discord_app import permissions
from bot.discord_app.places import Chat


async def post(channel: object, text: str) -> bool:
    """Returns whether it could be posted."""
    if not isinstance(channel, Chat) or not permissions.can_send(channel):
        return False
    try:
        await channel.send(text)
    except discord.HTTPException:
        return False
    return True
