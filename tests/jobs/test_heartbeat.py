import asyncio

import pytest

from receptionist.jobs import heartbeat
from receptionist.jobs.periodic import Periodic
from tests.support.desk import CALLER
from tests.support.listener import eventually, listening


@pytest.fixture
def monitor():
    with listening() as monitor:
        yield monitor


@pytest.fixture
def desk(make_desk, monitor):
    twilio = {"twilio_account_sid": "AC1", "twilio_auth_token": "token", "twilio_phone_number": "+12025550123"}
    return make_desk(heartbeat_url=f"{monitor.url}/hush", public_url="https://desk.example", **twilio)


def pings(desk, monitor, stopping=False, sip_obstacle=None, **changes):
    async def beat():
        settings, loop = desk.settings.model_copy(update=changes), asyncio.get_running_loop()
        await asyncio.to_thread(
            heartbeat.Heartbeat(settings, desk.database, loop, lambda: stopping, lambda: sip_obstacle)
        )

    monitor.requests.clear()
    asyncio.run(beat())
    return [request.path for request in monitor.requests] == ["/hush"]


def test_it_pings_only_while_a_call_could_be_answered(desk, monitor):
    assert pings(desk, monitor)
    assert not pings(desk, monitor, stopping=True)
    assert not pings(desk, monitor, twilio_auth_token=None)
    with desk.database.engine.begin() as connection:
        connection.exec_driver_sql("CREATE TRIGGER no_room BEFORE UPDATE ON tally BEGIN SELECT RAISE(ABORT, ''); END")
    assert not pings(desk, monitor)


def test_a_sip_line_needs_no_twilio_but_must_be_up(desk, monitor):
    line = {"twilio_auth_token": None, "sip_registrar": "pbx.example"}
    assert pings(desk, monitor, **line)
    assert not pings(desk, monitor, sip_obstacle="the SIP registrar cannot be reached", **line)


def test_it_is_silent_while_a_text_is_stuck(desk, monitor, caplog):
    desk.book("01-19 15:00", phone=CALLER)
    desk.clock.advance(seconds=14 * 60)
    assert pings(desk, monitor)
    desk.clock.advance(seconds=2 * 60)
    assert not pings(desk, monitor) and "the outbox is stuck (text)" in caplog.text
    desk.texts()
    assert pings(desk, monitor)


def test_it_is_silent_while_the_event_loop_hangs(desk, monitor, monkeypatch):
    async def beat_while_blocking_the_loop():
        heartbeat.Heartbeat(desk.settings, desk.database, asyncio.get_running_loop(), lambda: False)()

    monkeypatch.setattr(heartbeat, "_TIMEOUT_SECONDS", 0.05)
    asyncio.run(beat_while_blocking_the_loop())
    assert monitor.requests == []


def test_a_refused_ping_is_logged_without_its_address(desk, monitor, caplog):
    monitor.status = 404
    pings(desk, monitor)
    assert "answered 404" in caplog.text and "hush" not in caplog.text


def test_periodic_work_outlives_its_failures():
    runs = []
    job = Periodic("failing", 0.01, lambda: runs.append(1) or 1 / 0)
    job.start()
    eventually(lambda: len(runs) > 2)
    job.stop()
