"""The language that a customer speaks."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("customer", sa.Column("language", sa.String()))
