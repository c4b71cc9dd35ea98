"""The answers to forms, for when one is sent again."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "form_receipt",
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("answer", sa.String()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
