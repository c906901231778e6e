"""The slash commands that the console and Discord share."""

from typing import NamedTuple


class Command(NamedTuple):
    argument: str
    #: At most 100 characters, which is Discord's limit.
    description: str


COMMANDS = {
    "generate": Command("[about]", "Say something new, about a word or phrase if you give one."),
    "complete": Command("phrase", "Continue a phrase, or fill each ___ in it."),
    "next": Command("phrase", "Show the likeliest next words, with their probabilities."),
    "score": Command("text", "Show how surprising a text is, word by word."),
    "stats": Command("", "Show how much has been learned."),
    "help": Command("", "Show what the bot can do."),
}


def help_rows(commands: dict[str, Command]) -> list[tuple[str, str]]:
    """How each command is typed, and what it does."""
    return [
        (f"/{name} {command.argument}".strip(), command.description)
        for name, command in commands.items()
    ]
