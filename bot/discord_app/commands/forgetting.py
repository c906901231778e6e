"""An admin's ways to make the bot forget. Each gives a count and asks first."""

import re
from datetime import timedelta

import discord
from discord import app_commands
from discord.app_commands import Range

from bot.chat.reports import counted
from bot.discord_app import upkeep
from bot.discord_app.commands.request import Interaction, Request, check_admin
from bot.discord_app.places import Learnable, home_id
from markov.corpus.ledger import Place
from markov.errors import InputError
from markov.message import is_discord_id
from markov.selection import Criteria, Selection


@app_commands.command(description="Forget the messages that meet all the options you give.")
@app_commands.describe(
    message="A message's link or id.",
    author="Whose messages.",
    channel="A channel, with its threads.",
    phrase="Words that the messages hold. * stands for any letters within a word.",
    everything="All that was learned on this server.",
)
async def forget(
    interaction: Interaction,
    message: str | None = None,
    author: discord.User | None = None,
    channel: Learnable | discord.Thread | None = None,
    phrase: str | None = None,
    everything: bool = False,
) -> None:
    request = await Request.from_admin(interaction)
    criteria = Criteria(
        message=message and _message_id(message),
        author=author.id if author else None,
        channel=channel.id if channel else None,
        phrase=phrase,
        everything=everything,
    )
    for_good = Selection(**criteria).for_good

    async def confirmed(pressed: Request) -> None:
        check_admin(pressed.interaction)
        if not for_good:  # A job under way would only learn it again.
            await pressed.job.cancel(home_id(channel) if channel else None)
        await pressed.server.backlog.retry()
        await pressed.server.brain.forget(**criteria)
        pressed.server.clear_memory()
        await pressed.say("Forgotten. My disk is cleared within the hour.", view=None)

    if for_good:
        question = (
            f"Forget {counted(await _count_readable(request, criteria), 'message')}, and any like "
            "them in channels that you cannot read? They are never learned again."
        )
    else:
        count = await request.server.brain.count(**criteria)
        question = f"Forget {counted(count, 'message')}? `/train` can learn them again."
    await request.confirm(question, "Forget", confirmed)


@app_commands.command(description="Forget messages once they are this old.")
@app_commands.describe(days="0 keeps each message until it is deleted.")
async def retention(interaction: Interaction, days: Range[int, 0, 3650]) -> None:
    request = await Request.from_admin(interaction)

    async def confirmed(pressed: Request) -> None:
        check_admin(pressed.interaction)
        await pressed.server.change(retention_days=days)
        await upkeep.forget_expired(pressed.server)
        kept = f"for {counted(days, 'day')}" if days else "until they are deleted"
        await pressed.say_changed(f"I keep messages {kept}.")

    if not days:
        await confirmed(request)
        return
    count = await request.server.brain.count(before=discord.utils.utcnow() - timedelta(days))
    question = f"Keep messages for {counted(days, 'day')}? That forgets {count:,} of them now."
    await request.confirm(question, "Forget", confirmed)


async def _count_readable(request: Request, criteria: Criteria) -> int:
    """Counting the rest too would let an admin search channels that are closed to them."""
    readable: dict[str | None, bool] = {}
    count = 0
    async for message in request.server.brain.messages(**criteria):
        label = Place(message.channel, message.parent, message.audience).heard_by
        if label not in readable:
            readable[label] = request.can_read(label)
        count += readable[label]
    return count


def _message_id(link_or_id: str) -> int:
    found = re.search(r"(?:^|[/-])([0-9]+)$", link_or_id.strip())
    if not found or not is_discord_id(found[1]):
        raise InputError("That is no message link. Choose Copy Message Link on the message.")
    return int(found[1])
