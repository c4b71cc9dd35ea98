"""Sessions of classes, a booking's seats, and the guard against a seat too many."""

import sqlalchemy as sa
from alembic import op

from calendar_core.guard import install_seat_guard

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "class_session",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("staff", sa.String(), nullable=False),
        sa.Column("start_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("end_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("shape", sa.JSON(), nullable=False),
        sa.Column("rooms", sa.JSON(), nullable=False),
        sa.Column("seats", sa.Integer(), nullable=False),
        sa.Column("is_cancelled", sa.Boolean(), nullable=False),
        sa.Column("by_hand", sa.Boolean(), nullable=False),
        sa.Column("any_hours", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_class_session_start_at", "class_session", ["start_at"])
    op.add_column("booking", sa.Column("session_id", sa.String()))
    op.add_column("booking", sa.Column("seats", sa.Integer(), nullable=False, server_default="1"))
    op.create_index("ix_booking_session_id", "booking", ["session_id"])
    install_seat_guard(op.get_bind())
