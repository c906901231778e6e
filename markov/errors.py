"""Every failure that the library expects. Each one's text is a sentence fit to show a user."""


class MarkovError(Exception):
    """The base of all the errors below."""


class InputError(MarkovError, ValueError):
    """An option or a text that cannot be used."""


class BannedError(InputError):
    def __init__(self) -> None:
        super().__init__("That has a word in it that is banned here.")


class UnreadableFileError(MarkovError):
    """A file that cannot be learned. The text names the file, the place and the cause."""


class EmptyModelError(MarkovError):
    """Nothing has been learned, or nothing that this question may use."""


class NothingToSayError(MarkovError):
    """Something has been learned, but no text from it meets the request."""


class StoreError(MarkovError):
    """The database cannot be opened, read or written."""
