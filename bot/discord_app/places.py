"""The kinds of channel on a server, and the channel that a thread belongs to."""

import discord

Channel = discord.abc.GuildChannel | discord.Thread
Voice = discord.VoiceChannel | discord.StageChannel
#: Has messages of its own, which a forum does not.
Chat = discord.TextChannel | Voice | discord.Thread
#: Learning is turned on for one of these, threads included.
Learnable = discord.TextChannel | discord.ForumChannel | Voice


def home_id(channel: Channel) -> int:
    """A thread has the settings and the permissions of the channel that holds it."""
    return channel.parent_id if isinstance(channel, discord.Thread) else channel.id


def home_of(guild: discord.Guild, channel: Channel) -> discord.abc.GuildChannel | None:
    """The cached channel whose permissions apply.

    Looked up afresh: the object in hand may be out of date, deleted, from another server, or built
    from an interaction that left out its overwrites.
    """
    return guild.get_channel(home_id(channel))


def is_private_thread(channel: Channel) -> bool:
    return isinstance(channel, discord.Thread) and channel.is_private()
