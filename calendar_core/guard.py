"""The database's own refusal of overlapping spans, and of a seat too many."""

from sqlalchemy import Connection, inspect, text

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

# A seat must be one of its session's, for just its time. With no overlaps, each can then be taken only once.
_ITS_SESSION = """SELECT 1 FROM class_session
    WHERE id = substr(NEW.resource, 10) AND NOT is_cancelled AND start_at = NEW.start_at AND end_at = NEW.end_at
    AND CAST(substr(NEW.resource, 6, 3) AS INTEGER) BETWEEN 1 AND seats"""
_IS_A_SEAT = "substr(NEW.resource, 1, 5) = 'seat:'"
_SEATS_LEFT_OUT = """SELECT 1 FROM span WHERE end_at = OLD.end_at AND CASE
    WHEN substr(resource, 1, 5) = 'seat:' AND substr(resource, 10) = OLD.id
    THEN CAST(substr(resource, 6, 3) AS INTEGER) > NEW.seats OR NEW.is_cancelled
        OR NEW.start_at <> OLD.start_at OR NEW.end_at <> OLD.end_at
    ELSE FALSE END"""
_ABORT = "BEGIN SELECT RAISE(ABORT, 'seat_is_in_session'); END"
_RAISE = "THEN RAISE check_violation USING MESSAGE = 'seat_is_in_session'; END IF; RETURN NEW; END $$"
_SEAT_STATEMENTS = {
    "sqlite": (
        *(
            f"CREATE TRIGGER seat_is_in_session_{change} BEFORE {change} ON span"
            f" WHEN CASE WHEN {_IS_A_SEAT} THEN NOT EXISTS ({_ITS_SESSION}) END {_ABORT}"
            for change in ("insert", "update")
        ),
        "CREATE TRIGGER seat_is_in_session_still BEFORE UPDATE ON class_session"
        f" WHEN EXISTS ({_SEATS_LEFT_OUT}) {_ABORT}",
    ),
    "postgresql": (
        "CREATE OR REPLACE FUNCTION seat_is_in_session() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN IF NOT EXISTS ({_ITS_SESSION} FOR SHARE) {_RAISE}",
        "CREATE TRIGGER seat_is_in_session BEFORE INSERT OR UPDATE ON span"
        f" FOR EACH ROW WHEN ({_IS_A_SEAT}) EXECUTE FUNCTION seat_is_in_session()",
        "CREATE OR REPLACE FUNCTION seat_is_in_session_still() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN IF EXISTS ({_SEATS_LEFT_OUT}) {_RAISE}",
        "CREATE TRIGGER seat_is_in_session_still BEFORE UPDATE ON class_session"
        " FOR EACH ROW EXECUTE FUNCTION seat_is_in_session_still()",
    ),
}
_SEATS_ARE_GUARDED = {
    "sqlite": "SELECT count(*) = 3 FROM sqlite_master WHERE type = 'trigger' AND name LIKE 'seat_is_in_session_%'",
    "postgresql": "SELECT count(*) = 2 FROM pg_trigger WHERE tgname LIKE 'seat_is_in_session%'"
    " AND tgrelid IN (to_regclass('span'), to_regclass('class_session'))",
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


def install_seat_guard(connection: Connection) -> None:
    """The same holds for this, and for `class_session`."""
    for statement in _SEAT_STATEMENTS[connection.dialect.name]:
        connection.execute(text(statement))


def guard_is_installed(connection: Connection) -> bool:
    has_classes = inspect(connection).has_table("class_session")
    checks = (_IS_INSTALLED, _SEATS_ARE_GUARDED) if has_classes else (_IS_INSTALLED,)
    return all(connection.scalar(text(check[connection.dialect.name])) for check in checks)
