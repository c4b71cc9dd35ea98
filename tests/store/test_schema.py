from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlmodel import SQLModel

from receptionist.clock import system_clock
from receptionist.store import limits, outbox, tokens
from receptionist.store.database import Database, DatabaseError
from receptionist.store.outbox import OutboxRow
from receptionist.store.schema import migrate

MINUTE = timedelta(minutes=1)


def test_the_migrations_build_what_the_tables_declare(each_desk):
    with each_desk.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [("DROP TRIGGER span_no_overlap_update", "guard"), ("UPDATE alembic_version SET version_num = '9999'", "newer")],
)
def test_a_database_that_cannot_be_trusted_is_refused(desk, damage, message):
    with desk.database.engine.begin() as connection:
        connection.exec_driver_sql(damage)
    with pytest.raises(DatabaseError, match=message):
        migrate(desk.database)


@pytest.mark.parametrize("url", ["receptionist.db", "mysql://host/name", "sqlite://"])
def test_an_unusable_address_names_the_setting(url):
    with pytest.raises(DatabaseError, match="DATABASE_URL"):
        Database(url, system_clock)


def test_a_unit_of_work_rolls_back_by_default(each_desk):
    with each_desk.database.write() as work:
        outbox.enqueue(work, "text", "key", {})
        work.session.flush()
    assert each_desk.rows(OutboxRow) == []


def test_a_token_works_once_for_its_subject_and_not_for_long(each_desk):
    with each_desk.database.write() as work:
        first, second = (tokens.issue(work, "stream", "CA1", MINUTE) for _ in range(2))
        assert not tokens.redeem(work, "stream", "CA2", first)
        assert tokens.redeem(work, "stream", "CA1", first)
        assert not tokens.redeem(work, "stream", "CA1", first)
        work.now += MINUTE
        assert not tokens.redeem(work, "stream", "CA1", second)


def test_a_limit_starts_again_with_its_window(each_desk):
    with each_desk.database.write() as work:
        assert [limits.spend(work, "key", 2, MINUTE) for _ in range(3)] == [True, True, False]
        work.now += MINUTE
        assert limits.spend(work, "key", 2, MINUTE)


def test_a_leased_row_holds_up_its_lane_until_the_lease_runs_out(each_desk):
    with each_desk.database.write() as work:
        for key, lane in (("a", "one"), ("b", "one"), ("a", "one"), ("c", "two")):
            outbox.enqueue(work, "text", key, {}, lane)
        assert [outbox.claim(work, MINUTE).key for _ in range(2)] == ["a", "c"]
        assert outbox.claim(work, MINUTE) is None
        work.now += MINUTE
        assert outbox.claim(work, MINUTE).key == "a"
