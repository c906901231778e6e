"""Adding and removing a brain's messages. None of it needs the model in memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from markov.message import is_discord_id
from markov.selection import Selection
from markov.store import brains, messages, records
from markov.store.database import Connection, Database
from markov.store.rows import Row

#: Given a stored row and the same message seen again, returns the row to keep.
Update = Callable[[Row, Row], Row]


@dataclass
class Learned:
    learned: int = 0
    duplicates: int = 0
    #: Reason: count.
    skipped: Counter[str] = field(default_factory=Counter)
    #: Stored messages that were changed: edited, or given an audience.
    updated: int = 0

    def add(self, other: "Learned") -> None:
        self.learned += other.learned
        self.duplicates += other.duplicates
        self.skipped += other.skipped
        self.updated += other.updated


@dataclass(eq=False)
class _Request:
    rows: Sequence[Row]
    update: Update | None
    outcome: Learned | None = None


class Writer:
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = name
        self._waiting: list[_Request] = []
        #: Whether this writer has made an erasure owed.
        self.has_removed = False

    async def add(self, rows: Sequence[Row], update: Update | None = None) -> Learned:
        """Returns once the rows are committed. Calls that wait together share one commit."""
        request = _Request(rows, update)
        self._waiting.append(request)
        try:
            async with self._database.turn(self._name):
                if request.outcome is None:
                    async with self._database.transaction() as connection:
                        requests = self._waiting[:]
                        outcomes = await self._write(connection, requests)
                    for done, outcome in zip(requests, outcomes, strict=True):
                        done.outcome = outcome
                    self._waiting = [other for other in self._waiting if other.outcome is None]
        finally:
            if request in self._waiting:
                self._waiting.remove(request)
        assert request.outcome is not None
        return request.outcome

    async def remove(self, selection: Selection, serials: Sequence[int] | None = None) -> int:
        """Remove what `selection` picks, or just `serials` where those were found beforehand."""
        async with self._database.writing(self._name) as connection:
            head = await brains.head_for_writing(connection, self._name)
            which = selection if serials is None else serials
            removed = await self._remove(connection, head, which, for_good=selection.for_good)
            if selection == Selection(message=selection.message or []):
                # A message can be deleted before it is learned: it must stay out when it arrives.
                unseen = [int(i) for i in selection.ids or [] if is_discord_id(i)]
                await messages.bar(connection, head.id, unseen)
        return removed

    async def wipe(self) -> None:
        # The brain's own row stays, so that its revisions are never reused.
        async with self._database.writing(self._name) as connection:
            head = await brains.head_for_writing(connection, self._name)
            if not await self._remove(connection, head, Selection(everything=True), for_good=False):
                await self._owe_erasure(connection, head)  # For the records.
            await messages.unbar_all(connection, head.id)
            await records.drop_all(connection, head.id)
            await brains.set_revisions(connection, head.id, bans_version=head.bans_version + 1)

    async def _remove(
        self,
        connection: Connection,
        head: brains.Head,
        which: Selection | Sequence[int],
        *,
        for_good: bool,
    ) -> int:
        revision = head.revision + 1
        removed = await messages.remove(connection, head.id, revision, which, for_good=for_good)
        if removed:
            await self._owe_erasure(connection, head)
        return removed

    async def _owe_erasure(self, connection: Connection, head: brains.Head) -> None:
        self.has_removed, revision = True, head.revision + 1
        await brains.set_revisions(connection, head.id, revision=revision, removed_at=revision)

    async def _write(self, connection: Connection, requests: list[_Request]) -> list[Learned]:
        head = await brains.head_for_writing(connection, self._name)
        identities = [row.identity for request in requests for row in request.rows]
        stored = await messages.with_identities(connection, head.id, identities)
        batch = _Batch(
            {identity: row for identity, (row, _) in stored.items()},
            await messages.barred(connection, head.id, identities),
            set(await records.read(connection, self._name, records.OPT_OUT)),
        )
        outcomes = [batch.take(request.rows, request.update) for request in requests]

        revision = head.revision
        if replaced := [serial for key, (_, serial) in stored.items() if key in batch.changed]:
            await self._remove(connection, head, replaced, for_good=False)
            revision += 1
        if new := [row for row in batch.changed.values() if row]:
            serials = range(revision + 1, revision + 1 + len(new))
            await messages.add(connection, head.id, serials, new)
            await brains.set_revisions(connection, head.id, revision=serials[-1])
        return outcomes


@dataclass
class _Batch:
    """Decides what becomes of each row in one transaction."""

    stored: dict[int, Row]
    barred: set[int]
    opted_out: set[str]
    #: By identity, the row to store; None where the stored one only goes.
    changed: dict[int, Row | None] = field(default_factory=dict)

    def take(self, rows: Sequence[Row], update: Update | None) -> Learned:
        outcome = Learned()
        for row in rows:
            old = self.changed.get(row.identity, self.stored.get(row.identity))
            if old is None:
                if reason := self._reason_to_skip(row):
                    outcome.skipped[reason] += 1
                else:
                    self.changed[row.identity] = row
                    outcome.learned += 1
            elif update and (new := update(old, row)) != old:
                self.changed[row.identity] = None if self._reason_to_skip(new) else new
                outcome.updated += 1
            else:
                outcome.duplicates += 1
        return outcome

    def _reason_to_skip(self, row: Row) -> str | None:
        if not row.text.strip():
            return "empty"
        if row.author in self.opted_out:
            return "opted out"
        return "forgotten" if row.identity in self.barred else None
