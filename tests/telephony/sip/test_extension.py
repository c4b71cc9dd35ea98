"""As an extension of a real Kamailio, rung by SIPp."""

import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from functools import partial
from subprocess import PIPE

import httpx
import pytest
from dotenv import dotenv_values
from fastapi.testclient import TestClient

from benchmarks.calls import sipp
from receptionist.app import create_app
from receptionist.going_live.examination import examine
from receptionist.going_live.sip_checks import check_sip
from receptionist.settings import Settings
from receptionist.simulator.sip_trunk import SipTrunk, free_udp_port
from receptionist.speech.codec import encode_mulaw, silence
from receptionist.telephony.sip import stack
from tests.support.sip_programs import PASSWORD, Kamailio, sipp_program
from tests.telephony.sip.conftest import tone, until
from tests.web.forms import form_on

IS_UP = 'receptionist_sip_up{kind="extension"}'
# In a process of its own, which may crash.
_EXTENSION = """
import asyncio
from receptionist.settings import Settings
from receptionist.telephony.sip.stack import Stack

async def main():
    stack = Stack(Settings(**{settings}), "201", print, bool)
    await stack.start()
    while stack.obstacle:
        await asyncio.sleep(0.01)
    input("registered\\n")
    await asyncio.sleep(1.9)  # a renewal is under way
    await stack.stop()

asyncio.run(main())
"""


@pytest.fixture
def kamailio(tmp_path):
    registrar = Kamailio(tmp_path)
    registrar.start()
    yield registrar
    registrar.stop()


def login(kamailio, password=PASSWORD):
    return {"sip_registrar": f"127.0.0.1:{kamailio.port}", "sip_user": "201", "sip_password": password}


def test_it_registers_takes_a_call_and_recovers_when_the_registrar_restarts(
    open_office, kamailio, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(stack, "FIRST_RETRY_SECONDS", 0.2)
    monkeypatch.setattr(stack, "REGISTRAR_SECONDS", 0.5)
    kamailio.stop()
    settings = login(kamailio) | {"sip_allow": "", "sip_register_seconds": "2"}
    office = open_office(**{f"RECEPTIONIST_{name.upper()}": value for name, value in settings.items()})
    office.tones.meaning = "I'd like a haircut."
    (tmp_path / "words.ulaw").write_bytes(silence(0.3) + encode_mulaw(tone(0.3)) + silence(0.6))

    def is_heard(phone):
        steps = [sipp.play(["words.ulaw"]), sipp.HANG_UP]
        caller = sipp.start_calls(tmp_path, kamailio.port, "201", [f"{phone};0;1200"], steps, program=sipp_program())
        try:
            assert caller.wait(30) == 0, (tmp_path / "sipp.log").read_text()
        finally:
            caller.kill()
        words = "SELECT caller_text FROM turn JOIN conversation ON id = conversation_id WHERE phone = '{}'"
        return until(lambda: any("haircut" in text for (text,) in office.rows(words.format(phone))))

    def is_registered():
        return next(check_sip(Settings(**login(kamailio)))).verdict == "ok"

    until(lambda: "cannot be reached" in caplog.text)
    readiness = partial(httpx.get, f"{office.carrier.tunnel.server_url}/readyz", trust_env=False)
    assert not office.metric(IS_UP)
    # Twilio's calls can still be answered.
    assert readiness().json() == {"status": "ready", "sip": "the SIP registrar cannot be reached"}
    kamailio.start()
    until(lambda: office.metric(IS_UP))
    assert readiness().json() == {"status": "ready"}
    assert is_registered() and is_heard("+14155550091")
    with SipTrunk(office.carrier.tunnel, "127.0.0.2", office.trunk.server[1]) as stranger:
        assert stranger.dial("+14155550092", to="201", listen=False).wait_for_answer() == 403

    kamailio.stop()
    kamailio.start()
    until(is_registered)
    assert is_heard("+14155550093")

    office.begin_draining().result(15)
    until(lambda: not is_registered())


@pytest.mark.parametrize("is_trusted", [True, False])
def test_over_tls_it_registers_only_with_a_server_that_it_trusts(certificate, is_trusted):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        settings = {"sip_registrar": "127.0.0.1:{1}".format(*listener.getsockname()), "sip_transport": "tls"}
        settings |= {"sip_user": "201", "sip_password": "x", "sip_ca_file": str(certificate) if is_trusted else None}
        with subprocess.Popen([sys.executable, "-c", _EXTENSION.format(settings=settings)]) as server:
            request = b""
            try:
                with suppress(ssl.SSLError), context.wrap_socket(listener.accept()[0], server_side=True) as line:
                    request = line.recv(9)
            finally:
                server.kill()
    assert (request == b"REGISTER ") is is_trusted


def test_stopping_while_the_registrar_is_down_is_no_crash(kamailio):
    program = _EXTENSION.format(settings=login(kamailio) | {"sip_register_seconds": 2})
    with subprocess.Popen([sys.executable, "-c", program], stdin=PIPE, stdout=PIPE, text=True) as server:
        assert server.stdout.readline() == "registered\n"
        kamailio.stop()
        server.communicate("\n", 30)
    assert server.returncode == 0


def test_the_first_run_tries_the_login_before_it_keeps_it_and_doctor_asks_for_no_twilio(
    kamailio, make_desk, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    desk = make_desk(voice_mode="stream", twilio_account_sid=None, twilio_auth_token=None)
    monkeypatch.setattr("receptionist.app.load_speech", lambda *_, **__: None)
    app = create_app(desk.settings, core=desk.core, open_access=True)
    browser = TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 1))

    def send(**typed):
        token = form_on(browser, "/setup/phone").fields["csrf_token"]
        return browser.post("/setup/phone", data={"csrf_token": token, "sip": "extension"} | typed).text

    refused = send(**login(kamailio, "a wrong one"))
    assert "refuses 201, with status 401" in refused and "a wrong one" not in refused
    assert "addresses: must be set" in send(sip_listen=f"127.0.0.1:{free_udp_port()}")
    assert "cannot listen on" in send(sip_listen=f"127.0.0.1:{kamailio.port}", sip_allow="192.0.2.1")
    assert dotenv_values(".env") == {}
    assert "Restart the server" in send(**login(kamailio))
    assert dotenv_values(".env")["RECEPTIONIST_SIP_PASSWORD"] == PASSWORD

    for check in ("check_speech_models", "check_faq_model"):
        monkeypatch.setattr(f"receptionist.going_live.local_checks.{check}", lambda *_: [])
    verdicts = {topic: finding.verdict for topic, finding in examine()}
    assert (verdicts["SIP"], verdicts["Twilio"]) == ("warning", "warning") and "Number" not in verdicts
