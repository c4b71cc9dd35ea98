"""Paused sending, times kept during a request, doubtful opt-outs, and numbers that were never the customer's."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "sending_pause",
        sa.Column("channel", sa.String(), primary_key=True),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("is_reported_later", sa.Boolean(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("probes", sa.Integer(), nullable=False),
        sa.Column("probe_id", sa.Integer()),
        sa.Column("probe_was_accepted", sa.Boolean(), nullable=False),
        sa.Column("item_id", sa.String()),
    )
    op.create_table(
        "kept_time",
        sa.Column("booking_id", sa.String(), primary_key=True),
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("staff", sa.String(), nullable=False),
        sa.Column("start_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("shape", sa.JSON(), nullable=False),
        sa.Column("claims", sa.JSON(), nullable=False),
    )
    op.add_column("phone_line", sa.Column("stop_asked_at", sa.DateTime(timezone=True)))
    op.add_column("former_details", sa.Column("wrong_phone", sa.String()))
