from concurrent.futures import ThreadPoolExecutor

from receptionist.jobs.backups import ScheduledBackups
from receptionist.jobs.wiring import periodic_jobs


def test_processes_make_one_backup_a_day_between_them(each_desk, database_url, make_desk, tmp_path):
    desks = [each_desk, make_desk(url=database_url)]
    jobs = [ScheduledBackups(desk.database, tmp_path / "backups", hours=24, keep=5) for desk in desks]
    for hours, expected in ((0, 1), (23, 1), (1, 2)):
        for desk in desks:
            desk.clock.advance(hours=hours)
        with ThreadPoolExecutor() as pool:
            list(pool.map(ScheduledBackups.run_if_due, jobs))
        assert len(list((tmp_path / "backups").iterdir())) == expected


def test_only_old_scheduled_backups_are_removed(desk, tmp_path):
    folder = tmp_path / "backups"
    folder.mkdir()
    earlier = ["manual-20010101T000000Z.db", "scheduled-20020101T000000Z.db", "scheduled-20030101T000000Z.db"]
    for name in earlier:
        (folder / name).touch()
    ScheduledBackups(desk.database, None, hours=24, keep=2).run_if_due()
    assert sorted(path.name for path in folder.iterdir())[:-1] == [earlier[0], earlier[2]]


def test_a_failure_is_in_the_inbox_once_until_a_backup_works(desk, tmp_path):
    (tmp_path / "backups").write_text("a file is in the way")
    job = ScheduledBackups(desk.database, None, hours=24, keep=2)
    for _ in range(2):
        job.run_if_due()
        desk.clock.advance(hours=1)
    assert [(item.kind, item.done_at) for item in desk.inbox()] == [("backup_failed", None)]
    (tmp_path / "backups").unlink()
    job.run_if_due()
    assert desk.inbox()[0].done_at


def test_the_server_backs_up_by_default_from_its_second_minute(desk, tmp_path):
    (job,) = (job for job in desk.core.background if job.name == "backup")
    job.work()
    assert not (tmp_path / "backups").exists()
    job.work()
    assert list((tmp_path / "backups").glob("scheduled-*.db"))
    never = desk.settings.model_copy(update={"backup_hours": 0})
    assert [job.name for job in periodic_jobs(never, desk.database, desk.core.business, sms=None)] == ["retention"]
