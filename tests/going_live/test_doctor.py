import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI

from receptionist.cli.models import models
from receptionist.first_run.check_words import for_the_owner
from receptionist.going_live.examination import examine
from receptionist.going_live.identity import IDENTITY_PATH
from receptionist.going_live.local_checks import check_faq_model, check_speech_models
from receptionist.going_live.provider_checks import check_hosted_speech
from receptionist.settings import Settings
from tests.going_live.test_model_checks import FORM
from tests.llm.vendor import KEY, Vendor
from tests.speech.test_hosted import provider  # noqa: F401
from tests.support.calendars.published import salon_with
from tests.support.desk import salon
from tests.support.mailbox import running_mailbox


def failures(site):
    """Each as "topic: text". Every one must have a cure, and the exit code must agree."""
    result = site.run("doctor")
    found = re.findall(r"^FAILED +(.{16})(.*(?:\n +.*)*)", result.stdout, re.MULTILINE)
    assert all("Cure: " in text and "broke off" not in text for _, text in found), result.stdout
    assert result.exit_code == bool(found)
    assert site.carrier.account.auth_token not in result.stdout
    return [f"{topic.strip()}: {text}" for topic, text in found]


def assert_failures(site, *patterns):
    found = failures(site)
    assert len(found) == len(patterns) and all(map(re.match, patterns, found)), found


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and "-shm" not in path.name}


def test_a_sound_installation_passes_once_it_is_connected_and_nothing_is_changed(site, database_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", database_url)
    site.serve()
    before = files()
    assert_failures(site, "Number: Voice URL is not set", "Number: SMS URL", "Number: Status callback")
    assert files() == before and site.twilio.updates == []
    site.run("connect")
    assert_failures(site)
    assert httpx.post(site.url + IDENTITY_PATH, data={"Challenge": "unsigned"}).status_code == 403


def test_every_fault_is_reported_in_one_run(site, monkeypatch):
    site.run("connect", "--unchecked")
    monkeypatch.setenv("RECEPTIONIST_START_TIME", "2027-01-13T10:00:00Z")
    monkeypatch.setenv("RECEPTIONIST_VOICE_MODE", "stream")
    site.write_business(salon(transfer_to=site.carrier.account.phone_number))
    with closing(sqlite3.connect("test.db")) as database:
        database.execute("DROP TRIGGER span_no_overlap_insert")
    site.twilio.type, site.twilio.balance = "Trial", "-0.20000"
    site.twilio.number["trunk_sid"] = "TK" + "3" * 32
    assert_failures(
        site,
        "Settings: .*rehearsal",
        "Database: The guard",
        "Business: transfer_to is the Twilio number",
        "Models: .*not downloaded",
        "Public address: .*does not answer",
        "Twilio: .*trial",
        "Number: The SIP trunk",
        "Balance: -0.20 USD",
    )
    assert not Path("cache").exists()


def test_an_empty_folder_stays_empty(site, monkeypatch):
    for name in ("DATABASE_URL", "RECEPTIONIST_PUBLIC_URL", "TWILIO_AUTH_TOKEN"):
        monkeypatch.delenv(name)
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    assert_failures(site, "Business: .*receptionist init", "Public address: .*not set", "Twilio: .*TWILIO_AUTH_TOKEN")
    assert list(Path().iterdir()) == []


def test_wrong_settings_do_not_hide_a_wrong_database_or_business_file(site, monkeypatch):
    monkeypatch.setenv("TWILIO_PHONE_NUMBER", "555")
    monkeypatch.setenv("SMTP_PORT", "none")
    Path("test.db").write_text("not a database" * 100)
    Path("business.toml").write_text("name = ")
    assert_failures(site, "Settings: TWILIO_PHONE", "Settings: SMTP_PORT", "Database: .*cannot be opened", "Business: ")


@pytest.mark.parametrize(
    ("other", "fault"),
    [
        ({"database_url": "sqlite:///copy.db"}, "does not use the database"),
        ({"twilio_phone_number": "+12025550177"}, "another Twilio account or number"),
        ({"twilio_auth_token": "old"}, "refuses a request signed"),
        ({"app": FastAPI()}, "answers 404"),
    ],
)
def test_an_address_that_reaches_something_else_fails(site, other, fault):
    site.run("connect", "--unchecked")
    shutil.copy("test.db", "copy.db")
    site.serve(**other)
    assert_failures(site, f"Public address: .*{fault}")


def test_a_closed_audio_socket_and_an_untrusted_certificate_are_named(site, monkeypatch):
    site.run("connect", "--unchecked")
    site.serve()
    monkeypatch.setenv("RECEPTIONIST_VOICE_MODE", "stream")
    assert_failures(site, "Models", "Public address: The audio socket does not open")
    monkeypatch.delenv("SSL_CERT_FILE")
    assert_failures(site, "Models", "Public address: The certificate")


def test_each_provider_is_tried_and_no_mail_is_sent(site, monkeypatch):
    site.write_business(salon_with({"kind": "ics", "secret": "CALENDAR_UNSET"}))
    site.run("connect", "--unchecked")
    with closing(Vendor("compatible")) as vendor, running_mailbox() as mailbox:
        vendor.answers = [FORM]
        for name, value in mailbox.settings.items():
            monkeypatch.setenv(name.upper(), str(value))
        monkeypatch.setenv("RECEPTIONIST_LLM", "nobody:model,compatible:small")
        monkeypatch.setenv("RECEPTIONIST_COMPATIBLE_BASE_URL", vendor.url)
        monkeypatch.setenv("RECEPTIONIST_COMPATIBLE_API_KEY", KEY)
        assert_failures(site, "Public address", "Language model: .*no provider", "Calendar: .*CALENDAR_UNSET")
        vendor.key = "another"
        monkeypatch.setenv("SMTP_SECURITY", "starttls")
        found = failures(site)
    assert found[2].startswith("Language model: compatible:small") and found[3].startswith("E-mail: ")
    assert KEY not in "".join(found) and mailbox.messages == []


def test_hosted_speech_is_really_asked(provider):  # noqa: F811
    url = f"http://127.0.0.1:{provider.server_port}/v1"
    hearing = {"transcription_base_url": url, "transcription_model": "ears"}
    settings = Settings(**hearing, tts_base_url=url, tts_model="mouth", tts_voice="alto")
    assert [finding.verdict for finding in check_hosted_speech(settings)] == ["ok", "ok"]
    provider.fault = 401
    assert ["401" in finding.text for finding in check_hosted_speech(settings)] == [True, True]


@pytest.mark.speech
def test_the_models_command_cures_the_check_of_the_models():
    models()
    assert [finding.verdict for finding in (*check_speech_models(Settings()), *check_faq_model())] == ["ok", "ok"]


def test_the_owners_page_has_no_jargon_and_keeps_the_details_for_the_operator(site):
    site.write_business(salon(transfer_to=None))
    told = for_the_owner(examine())  # the server is not running, and the number is not connected
    shown = "\n".join(f"{each.title}. {each.text} {each.cure}" for each in told)
    assert re.findall(r"`|\w_\w|URL|[Ww]ebhook|TwiML|proxy|SQLite|Error|\.env|gather", shown) == []
    assert shown.count("Press “Connect the number”") == 1
    (unreachable,) = [each for each in told if each.title == "Reaching the receptionist"]
    assert unreachable.verdict == "FAILED" and "open port 443" in unreachable.for_the_operator
