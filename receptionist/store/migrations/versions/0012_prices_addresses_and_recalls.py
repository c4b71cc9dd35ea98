"""A booking's quoted price, its address, travel and window; a lead's details; and agreement to recall texts."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("booking", sa.Column("price", sa.String()))
    op.add_column("booking", sa.Column("address", sa.String()))
    op.add_column("booking", sa.Column("travel_minutes", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("booking", sa.Column("window_minutes", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("booking", sa.Column("recalled_at", sa.DateTime(timezone=True)))
    op.add_column("customer", sa.Column("recalls_agreed_at", sa.DateTime(timezone=True)))
    op.add_column("inbox_item", sa.Column("service", sa.String()))
    op.add_column("inbox_item", sa.Column("address", sa.String()))
