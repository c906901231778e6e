"""Errors as members of a server are told them."""

import logging

import discord

from bot.chat import failures
from markov.errors import StoreError

log = logging.getLogger(__name__)

CANNOT_STORE = "I cannot use my database just now. Whoever runs me will find the cause in my log."


def sentence(error: BaseException) -> str:
    if isinstance(error, discord.app_commands.CommandInvokeError):
        error = error.original
    if isinstance(error, StoreError):
        # Its own sentence names a path on the operator's machine.
        log.error("%s", error)
        return CANNOT_STORE
    if isinstance(error, discord.HTTPException):
        log.warning("Discord refused a request: HTTP %d, code %d.", error.status, error.code)
        return f"Discord refused that (HTTP {error.status}). Try again in a moment."
    if isinstance(error, discord.app_commands.TransformerError):
        return "I cannot find that member or channel on this server."
    how_to_teach = "Someone with Manage Server can teach me with `/train`."
    return failures.sentence(error, how_to_teach=how_to_teach)
