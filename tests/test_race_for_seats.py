"""Thirty people, twelve seats and two real servers on one database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier

import httpx
import tomli_w

from receptionist.simulator import Carrier, ServerProcess
from tests.support.desk import studio

SESSION = "vinyasa-20270304-1800"


def test_twelve_of_thirty_get_a_seat(tmp_path, database_url):
    (tmp_path / "business.toml").write_text(tomli_w.dumps(studio(seats=12).as_document()))
    with ExitStack() as stack, ThreadPoolExecutor(30) as pool:
        settings = {
            "DATABASE_URL": database_url,
            "RECEPTIONIST_VOICE_MODE": "gather",
            "RECEPTIONIST_API_TOKEN": "t" * 32,
        }
        settings["RECEPTIONIST_START_TIME"] = "2027-03-01T10:00:00-05:00"
        servers = [ServerProcess(tmp_path, stack.enter_context(Carrier()).environment | settings) for _ in range(2)]
        for server in servers:
            stack.callback(server.kill)
        list(pool.map(ServerProcess.start, servers))
        headers = {"Authorization": f"Bearer {'t' * 32}"}
        client, together = stack.enter_context(httpx.Client(headers=headers, trust_env=False, timeout=60)), Barrier(30)

        def book(number):
            body = {"service": "vinyasa", "start": "2027-03-04T18:00:00-05:00", "customer": {"name": f"Racer {number}"}}
            together.wait()
            answer = client.post(f"{servers[number % 2].url}/api/bookings", json=body)
            return answer.status_code, answer.json().get("error")

        answers = list(pool.map(book, range(30)))
        assert sorted(answers, key=str) == [(201, None)] * 12 + [(409, "full")] * 18
        for server in servers:
            session = client.get(f"{server.url}/api/sessions/{SESSION}").json()
            assert (len(session["bookings"]), session["seats_left"]) == (12, 0)
