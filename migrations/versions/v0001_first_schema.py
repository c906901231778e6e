"""The first schema."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "brains",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        *(
            Column(name, BigInteger, nullable=False, server_default="0")
            for name in ("revision", "removed_at", "bans_version", "index_floor", "erased_to")
        ),
    )
    op.create_table(
        "messages",
        Column("brain", Integer, primary_key=True),
        Column("serial", BigInteger, primary_key=True),
        Column("identity", BigInteger, nullable=False),
        *(Column(name, Text) for name in ("id", "channel", "parent", "audience", "author")),
        Column("time", BigInteger),
        Column("reply_to", Text),
        Column("attachments", Boolean, nullable=False),
        Column("text", Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("messages_by_identity", "messages", ["identity", "brain"], unique=True)
    op.create_table(
        "removals",
        Column("brain", Integer, primary_key=True),
        Column("revision", BigInteger, primary_key=True),
        Column("serial", BigInteger, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "forgotten",
        Column("brain", Integer, primary_key=True),
        Column("identity", BigInteger, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "indexes",
        Column("brain", Integer, primary_key=True),
        Column("variant", Text, primary_key=True),
        Column("part", Integer, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "records",
        Column("brain", Integer, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("value", Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "heartbeats",
        Column("shard", Integer, primary_key=True, autoincrement=False),
        Column("time", BigInteger, nullable=False),
    )
