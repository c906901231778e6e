"""Lead each dated message's identity with its week, and leave that part out of what is barred."""

from alembic import op

revision = "0002"
down_revision = "0001"

_LEAD = 255 << 55


def upgrade() -> None:
    op.execute(
        f"UPDATE messages SET identity = (identity | {_LEAD}) - (((time >> 39) & 255) << 55) "
        "WHERE identity < 0 AND time IS NOT NULL"
    )
    op.execute(f"UPDATE forgotten SET identity = identity | {_LEAD} WHERE identity < 0")
