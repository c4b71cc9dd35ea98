"""What an outside calendar leaves in doubt, and the grant from a sign-in with Google."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("doubts", "guesses", "wrong_guesses"):
        op.add_column("calendar_sync", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("calendar_sync", sa.Column("doubt_item_id", sa.String()))
    op.add_column("calendar_sync", sa.Column("google_grant", sa.String()))
