"""The database's own refusal of overlapping spans."""

from sqlalchemy import Connection, text

# Spans never overlap, so the first one to end after the new start is the only one that can clash.
_SQLITE_TRIGGER = """
CREATE TRIGGER span_no_overlap_{name} BEFORE {change} ON span
WHEN (
    SELECT start_at FROM span
    WHERE resource = NEW.resource AND end_at > NEW.start_at {not_itself}
    ORDER BY end_at LIMIT 1
) < NEW.end_at
BEGIN SELECT RAISE(ABORT, 'span_no_overlap'); END
"""

_STATEMENTS = {
    "sqlite": (
        _SQLITE_TRIGGER.format(name="insert", change="INSERT", not_itself=""),
        _SQLITE_TRIGGER.format(name="update", change="UPDATE", not_itself="AND id <> OLD.id"),
    ),
    "postgresql": (
        "CREATE EXTENSION IF NOT EXISTS btree_gist",
        "ALTER TABLE span ADD CONSTRAINT span_no_overlap"
        " EXCLUDE USING gist (resource WITH =, tstzrange(start_at, end_at, '[)') WITH &&)",
    ),
}

_IS_INSTALLED = {
    "sqlite": "SELECT count(*) = 2 FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'span_no_overlap_%'",
    "postgresql": "SELECT count(*) = 1 FROM pg_constraint"
    " WHERE conname = 'span_no_overlap' AND conrelid = to_regclass('span')",
}


def install_guard(connection: Connection) -> None:
    """Call it again after any batch alteration of `span` on SQLite, which drops triggers without a word."""
    for statement in _STATEMENTS[connection.dialect.name]:
        connection.execute(text(statement))


def guard_is_installed(connection: Connection) -> bool:
    return bool(connection.scalar(text(_IS_INSTALLED[connection.dialect.name])))
