"""Limits on how often the bot answers one member, and in one channel."""

import discord
from discord.app_commands import Cooldown

from bot.discord_app.recent import Recent

_MEMBERS_TO_FILL_A_CHANNEL = 3


class Cooldowns:
    def __init__(self) -> None:
        self._by_id: Recent[tuple[int, int], Cooldown] = Recent(1000)

    def take(self, a_minute: int, member: int, channel: int | None) -> float:
        """Count an answer and return 0, or else return the seconds to wait.

        An answer that only the member sees has no `channel`.
        """
        now = discord.utils.utcnow().timestamp()
        cooldowns = [self._cooldown(member, a_minute)]
        if channel is not None:
            cooldowns.append(self._cooldown(channel, a_minute * _MEMBERS_TO_FILL_A_CHANNEL))
        # A refused answer counts for neither, or one member could use up the channel's share.
        if wait := max(cooldown.get_retry_after(now) for cooldown in cooldowns):
            return wait
        for cooldown in cooldowns:
            if retry_after := cooldown.update_rate_limit(now):
                return retry_after
        return 0

    def _cooldown(self, id: int, rate: int) -> Cooldown:
        self._by_id[id, rate] = self._by_id.get((id, rate)) or Cooldown(rate, 60)
        return self._by_id[id, rate]
