"""How a reader refuses a file, without needing to know what the file is called."""

from markov.errors import UnreadableFileError


class RefusalError(Exception):
    """`cause` never quotes a message: it may be shown to people who should not read the file."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def about(self, name: str) -> UnreadableFileError:
        where = f"{name}, {self.place}" if self.place else name
        return UnreadableFileError(f"Cannot read {where}: {self.cause}.")
