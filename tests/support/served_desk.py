"""The whole app on a real socket, with the simulated carrier on another. The clock and the worker are moved by hand."""

import re
import socket
import ssl
import threading
import time
from contextlib import ExitStack

import httpx
import uvicorn

from receptionist.app import build_core, create_app
from receptionist.clock import ManualClock
from receptionist.settings import Settings
from receptionist.simulator import Carrier, converse
from tests.support.desk import CALLER, NOW, Desk, at, salon


class ServedDesk(Desk):
    def __init__(self, database_url, business=None, **settings):
        self._stack = ExitStack()
        self.clock = ManualClock(NOW)
        self.carrier = carrier = self._stack.enter_context(Carrier())
        carrier.texts.reports_by_itself = False
        given = {name.removeprefix("RECEPTIONIST_").lower(): value for name, value in carrier.environment.items()}
        self.settings = Settings(_env_file=None, database_url=database_url, voice_mode="gather", **given | settings)
        self.core = build_core(self.settings, self.clock, business or salon())
        self.database = self.core.database
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = create_app(self.settings, core=self.core, open_access=True)
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started and self._thread.is_alive():
            time.sleep(0.01)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        carrier.connect(url)
        token = {"Authorization": f"Bearer {self.settings.api_token}"}
        client = httpx.Client(
            base_url=url,
            headers=token,
            follow_redirects=True,
            trust_env=False,
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            timeout=60,
        )
        self.web = self._stack.enter_context(client)

    def close(self):
        self.carrier.hang_up_all()
        self._server.should_exit = True
        self._thread.join(20)
        self._stack.close()
        self.database.close()

    def page(self, path):
        return self.web.get(path).raise_for_status().text

    def post(self, path, **form):
        token = re.search(r'name="csrf_token" value="([\w-]+)"', self.page("/inbox"))[1]
        return self.web.post(path, data=form | {"csrf_token": token}).raise_for_status()

    def sent(self, phone=CALLER, by=None):
        """All that the carrier has taken for a number, once the clock has run on to `by`."""
        if by:
            self.clock.now = at(by)
        self.core.worker.drain()
        return [message.body for message in self.carrier.texts.sent_to(phone)]

    def report(self, phone, status, code=None):
        self.carrier.texts.report(self.carrier.texts.sent_to(phone)[-1], status, code).raise_for_status()

    def text(self, body, phone=CALLER):
        self.clock.advance(seconds=5)
        return " ".join(self.carrier.text(phone, body))

    def at_the_read_back(self, wish="A haircut with Maria on Tuesday at 3 pm", phone=CALLER, **options):
        call = self.carrier.dial(phone, **options)
        converse(call, {"open": [wish], "name": ["Jane Doe"]}, until="confirm")
        return call

    def link_in(self, text):
        return re.search(r"/b/\w+", text)[0]

    def open_items(self, *kinds):
        return [item for item in self.inbox() if item.done_at is None and (not kinds or item.kind in kinds)]
