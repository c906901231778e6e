"""A database as the first schema held it. The rows are those that the code of that time wrote."""

from datetime import UTC, datetime

from markov import Message
from markov.store import schema
from markov.store.database import Database

NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
KEPT = [
    Message("hello there", 1, "general", "ann", NEW_YEAR),
    Message("from long ago", author="bob", time=datetime(1965, 3, 2, tzinfo=UTC)),
    Message("no date"),
    Message("on discord", 10**18, author="ann", time=NEW_YEAR),
]
FORGOTTEN = [
    Message("take it back", 2, "general", "eve", datetime(2025, 6, 1, tzinfo=UTC)),
    Message("this too", author="eve"),
    Message("and this", 10**18 + 1, author="eve"),
]
ROWS = """
INSERT INTO brains VALUES (1, 'default', 8, 8, 0, 8, 8);
INSERT INTO forgotten VALUES
  (1, -8581252739817847507), (1, -7249008955634578469), (1, 1000000000000000001);
INSERT INTO removals VALUES (1, 8, 5), (1, 8, 6), (1, 8, 7);
INSERT INTO messages (brain, serial, identity, id, channel, author, time, attachments, text) VALUES
  (1, 1, -2462113209845032119, '1', 'general', 'ann', 1767225600000000, FALSE, 'hello there'),
  (1, 2, -1514891665050860059, NULL, NULL, 'bob', -152582400000000, FALSE, 'from long ago'),
  (1, 3, -2239220949221629218, NULL, NULL, NULL, NULL, FALSE, 'no date'),
  (1, 4, 1000000000000000000, '1000000000000000000', NULL, 'ann', 1767225600000000, FALSE,
   'on discord')
"""


async def create(location):
    database = Database(location)
    database._backend.find(create=True)
    async with database.writing() as connection:
        await schema.upgrade(connection, "0001")
        for statement in ROWS.split(";"):
            await connection.exec_driver_sql(statement)
    await database.close()
