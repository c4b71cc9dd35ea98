"""Which message an inbox item is about, and why an item closed by itself."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("inbox_item", sa.Column("outbox_id", sa.Integer()))
    op.add_column("inbox_item", sa.Column("closed_because", sa.String()))
    op.create_index("ix_inbox_item_outbox_id", "inbox_item", ["outbox_id"])
    # An item was written in the transaction that gave its message up.
    op.execute(
        "UPDATE inbox_item SET outbox_id = (SELECT CASE count(*) WHEN 1 THEN min(id) END FROM outbox "
        "WHERE state = 'dead' AND finished_at = inbox_item.created_at) WHERE kind = 'text_failed' AND done_at IS NULL"
    )
