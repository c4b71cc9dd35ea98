import base64
import re
import socket
import ssl
import sys

import httpx
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from fastapi.testclient import TestClient

from receptionist.app import create_app
from receptionist.conversations.calls import sip_call_sid
from receptionist.going_live.sip_checks import check_sip
from receptionist.settings import Settings, SettingsError, load_settings
from receptionist.simulator.sip_trunk import SipTrunk
from receptionist.telephony.sip.stack import Stack
from tests.telephony.sip.conftest import until

TRUNK = {"LISTEN": "127.0.0.1:5060", "ALLOW": "192.0.2.1"}
EXTENSION = {"REGISTRAR": "pbx.example", "USER": "201", "PASSWORD": "secret"}


def settings_from(monkeypatch, values):
    for name, value in values.items():
        monkeypatch.setenv(f"RECEPTIONIST_{'' if name == 'VOICE_MODE' else 'SIP_'}{name}", value)
    return load_settings()


def test_it_is_off_until_set(desk):
    assert create_app(desk.settings, core=desk.core).state.sip is None


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"LISTEN": "127.0.0.1:5060"}, "SIP_ALLOW: must be set"),
        (TRUNK | {"ALLOW": " , "}, "SIP_ALLOW: must be set"),
        (TRUNK | {"ALLOW": "192.0.2.1 sip.example.com"}, "SIP_ALLOW: sip.example.com is not an address"),
        (TRUNK | {"LISTEN": "5060"}, "SIP_LISTEN: must be an address of this machine and a port"),
        (TRUNK | {"LISTEN": "127.0.0.1:70000"}, "SIP_LISTEN: must be a host"),
        (TRUNK | {"RTP_PORTS": "10000"}, "SIP_RTP_PORTS: must be a range"),
        (TRUNK | {"TRANSPORT": "TLS"}, "SIP_CERTIFICATE: must be set"),
        (TRUNK | {"VOICE_MODE": "gather"}, "VOICE_MODE: must be stream"),
        ({"REGISTRAR": "pbx.example", "USER": "201"}, "SIP_PASSWORD: must be set"),
        (EXTENSION | {"REGISTRAR": "pbx.example;maddr=x"}, "SIP_REGISTRAR: must be a host"),
        (EXTENSION | {"PASSWORD": 'secret";regint=0'}, "SIP_PASSWORD: must be plain ASCII"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, values, fault):
    with pytest.raises(SettingsError, match=f"^RECEPTIONIST_{fault}") as raised:
        settings_from(monkeypatch, values)
    assert "secret" not in str(raised.value)


def test_addresses_are_read_as_people_type_them(monkeypatch):
    settings = settings_from(monkeypatch, {"LISTEN": "[::1]:5070", "ALLOW": "192.0.2.7/24; ::1, 10.0.0.1,"})
    assert (str(settings.sip_listen), settings.sip_allow) == ("[::1]:5070", "192.0.2.0/24,::1/128,10.0.0.1/32")


def test_without_the_extra_the_start_says_what_to_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "baresip", None)
    with pytest.raises(SettingsError, match=r"RECEPTIONIST_SIP_LISTEN needs .*receptionist\[sip\]"):
        create_app(settings_from(monkeypatch, TRUNK))


def test_the_calls_page_says_which_calls_came_over_sip(desk):
    desk.core.conversations.start("voice", "CA1", "+14155550101")
    desk.core.conversations.start("voice", sip_call_sid("1@pbx"), "+14155550102")
    app = create_app(desk.settings, core=desk.core, open_access=True)
    page = TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 1)).get("/calls").text
    assert (page.count(">SIP call ·"), page.count(">Call ·")) == (1, 1)


def test_a_stranger_is_refused_whatever_its_headers_claim(office, phone):
    before = office.metric('receptionist_sip_calls_total{result="not_allowed"}')
    with SipTrunk(office.carrier.tunnel, "127.0.0.2", office.trunk.server[1]) as stranger:
        stranger.client.advertised_addr = ("127.0.0.1", office.trunk.port)  # in Via and Contact
        assert stranger.dial(phone, listen=False).wait_for_answer() == 403
    assert office.metric('receptionist_sip_calls_total{result="not_allowed"}') == before + 1
    assert office.rows(f"SELECT id FROM conversation WHERE phone = '{phone}'") == []  # noqa: S608


def test_a_callers_refer_dials_nothing(office, phone):
    trunk, call = office.trunk, office.answered(phone)
    trunk.do(lambda: trunk.client.send_refer(call.dialog, f"sip:+19005550123@127.0.0.1:{trunk.port}", trunk.server))
    assert office.say(call, "I'd like a haircut.") != "open"
    assert trunk.dialled == []


def test_a_caller_id_is_not_vouched_for_and_one_that_failed_is_not_used(office, phone):
    def noted(verstat):
        office.answered(phone, headers={"P-Asserted-Identity": f"<tel:{phone};verstat={verstat}>"})
        return office.rows("SELECT phone, vouched FROM conversation ORDER BY started_at DESC LIMIT 1")

    assert noted("TN-Validation-Passed-A") == [(phone, False)]
    assert noted("TN-Validation-Failed") == [(None, False)]


def test_a_call_id_that_is_used_again_opens_nobody_elses_conversation(office, phone, monkeypatch):
    monkeypatch.setattr("aiosipua.uac.generate_call_id", lambda _host: "always-the-same")
    office.answered("+14155550096").hang_up()
    office.answered(phone)
    assert office.rows(f"SELECT ended_at FROM conversation WHERE phone = '{phone}'") == [(None,)]  # noqa: S608


def test_doctor_finds_the_line_and_a_second_server_names_the_taken_port(office):
    line = Settings(**{name[13:].lower(): value for name, value in office.trunk.environment.items()})
    assert [finding.verdict for finding in check_sip(line)] == ["ok"]
    wide = line.model_copy(update={"sip_allow": "0.0.0.0/0"})
    assert "Anybody in 0.0.0.0/0 may ring" in next(check_sip(wide)).text
    with pytest.raises(SettingsError, match=r"RECEPTIONIST_SIP_LISTEN: cannot listen on .* in use"):
        Stack(line, "desk", print, bool)


def test_a_stopping_server_turns_new_calls_away_and_finishes_its_own(open_office, phone):
    office = open_office(RECEPTIONIST_SIP_PUBLIC_ADDRESS="127.0.0.3", RECEPTIONIST_SIP_ALLOW="127.0.0.0/31")
    answers = []
    office.trunk.client.handle_response = lambda answer, source, handle=office.trunk.client.handle_response: (
        answers.append(answer),
        handle(answer, source),
    )
    call = office.answered(phone)
    # Behind NAT, the far end is given the public address for both the call and its audio.
    assert call.stream.peer[0] == "127.0.0.3"
    assert f"@127.0.0.3:{office.trunk.server[1]}" in answers[-1].get_header("Contact")

    drained = office.begin_draining()
    until(lambda: httpx.get(f"{office.carrier.tunnel.server_url}/readyz", trust_env=False).status_code == 503)
    assert office.ring("+14155550095").wait_for_answer() == 503
    assert office.say(call, "I'd like a haircut.") != "open" and not drained.done()
    call.hang_up()
    drained.result(15)


def keystream(key, salt, length):
    return Cipher(algorithms.AES(key), modes.CTR(salt.to_bytes(16))).encryptor().update(bytes(length))


def decrypted(packet, master):
    """RFC 3711's default cipher, early in a stream."""
    key, salt = master[:16], int.from_bytes(master[16:])
    session_key, session_salt = keystream(key, salt << 16, 16), keystream(key, (salt ^ 2 << 48) << 16, 14)
    start = int.from_bytes(session_salt) << 16 ^ int.from_bytes(packet[8:12]) << 64 ^ int.from_bytes(packet[2:4]) << 16
    return bytes(a ^ b for a, b in zip(packet[12:172], keystream(session_key, start, 160), strict=True))


def test_over_tls_the_audio_is_encrypted_and_a_plain_offer_is_refused(open_office, certificate, tmp_path):
    (both := tmp_path / "with its key.pem").write_bytes(
        certificate.read_bytes() + certificate.with_suffix(".key").read_bytes()
    )
    office = open_office(RECEPTIONIST_SIP_TRANSPORT="tls", RECEPTIONIST_SIP_CERTIFICATE=str(both))

    def answer_to(call_id, profile, crypto=""):
        offer = (
            f"v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio {port} {profile} 0\r\n"
        )
        send("INVITE", call_id, "<sip:desk@127.0.0.1>", offer + crypto)
        while (answer := line.recv(65535).decode()).startswith("SIP/2.0 1"):
            pass
        send("ACK", call_id, re.search(r"To: (.*)\r", answer)[1])
        return answer

    def send(method, call_id, to, body=""):
        here = "127.0.0.1:{1}".format(*line.getsockname())
        head = f"""{method} sip:desk@127.0.0.1;transport=tls SIP/2.0
Via: SIP/2.0/TLS {here};branch=z9hG4bK{call_id}{method}
From: <sip:+14155550094@127.0.0.1>;tag=1\nTo: {to}\nCall-ID: {call_id}\nCSeq: {1 + (method == "BYE")} {method}
Contact: <sip:{here};transport=tls>\nMax-Forwards: 70\nContent-Type: application/sdp\nContent-Length: {len(body)}\n\n"""
        line.sendall((head.replace("\n", "\r\n") + body).encode())

    context = ssl.create_default_context(cafile=certificate)
    with (
        context.wrap_socket(socket.create_connection(office.trunk.server, 15), server_hostname="127.0.0.1") as line,
        socket.socket(type=socket.SOCK_DGRAM) as audio,
    ):
        audio.bind(("127.0.0.1", 0))
        audio.settimeout(15)
        port = audio.getsockname()[1]
        ours = f"a=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:{base64.b64encode(bytes(range(30))).decode()}\r\n"
        answer = answer_to("secure", "RTP/SAVP", ours)
        master = base64.b64decode(re.search(r"inline:([\w+/]+)", answer)[1])
        packets = [audio.recv(2048) for _ in range(40)]
        silence = b"\xff" * 160
        assert silence not in b"".join(packets)
        assert {decrypted(packet, master) == silence for packet in packets} == {True, False}
        assert answer_to("plain", "RTP/AVP").startswith("SIP/2.0 488")
        send("BYE", "secure", re.search(r"To: (.*)\r", answer)[1])
        until(office.is_idle)
