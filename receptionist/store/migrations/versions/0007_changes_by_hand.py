"""Lengths that staff set, dates of a series that were changed singly, and bookings left in blocked time."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("booking", sa.Column("length_is_set", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("booking", sa.Column("series_start_at", sa.DateTime(timezone=True)))
    op.add_column("booking", sa.Column("displaced_by", sa.String(), nullable=False, server_default=""))
    op.add_column("booking", sa.Column("displacement", sa.String()))
    op.create_index("ix_booking_displacement", "booking", ["displacement"])
