"""Each thing that stops a new Twilio account, as `doctor` names it."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from receptionist.going_live import local_checks, trials
from receptionist.going_live.examination import examine
from receptionist.going_live.twilio_account import TwilioAccount
from receptionist.settings import Settings
from tests.support.desk import salon

OWNER, LONDON = "+12025550123", "+442079460123"
TOPICS = ("Profile", "Transfers", "Registration", "Replies", "Recent errors", "Trial call", "Trial text")


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(trials, "LOOK_EVERY_SECONDS", 0.01)
    monkeypatch.setattr(local_checks, "check_faq_model", list)


@pytest.fixture
def twilio(site):
    return site.carrier.restrictions


def assert_found(*patterns, **trial):
    """All that is not ok under these topics, each as "verdict topic: text cure"."""
    found = [(topic, each) for topic, each in examine(**trial) if topic in TOPICS and each.verdict != "ok"]
    lines = [f"{each.verdict} {topic}: {each.text} {each.cure}" for topic, each in found]
    assert len(lines) == len(patterns) and all(map(re.match, patterns, lines)), lines
    assert all(each.cure for _, each in found if each.verdict != "skipped")


def test_a_sound_account_is_neither_rung_nor_texted(site, twilio):
    assert_found()
    assert twilio.calls == site.carrier.texts.messages == []


def test_a_stand_in_gets_the_requests_for_all_of_twilios_hosts(site):
    client = TwilioAccount(Settings()).client
    products = (client.api, client.trusthub, client.voice, client.messaging, client.monitor)
    assert {product.base_url for product in products} == {site.carrier.texts.url}


@pytest.mark.parametrize(
    ("profiles", "fault"),
    [
        ([], "no approved.*21608.*Trust Hub"),
        (["draft", "in-review"], "under review"),
        (["twilio-rejected"], "rejected"),
    ],
)
def test_an_upgraded_account_without_an_approved_profile(twilio, profiles, fault):
    twilio.profiles = profiles
    assert_found(f"FAILED Profile: .*{fault}")
    twilio.profiles = [*profiles, "draft", "draft", "twilio-approved"]
    assert_found()


def test_each_phone_that_the_account_may_not_call(site, twilio):
    staff = salon().as_document()["staff"]
    staff[0]["phone"] = "+18765550123"  # Jamaica shares the code +1
    site.write_business(salon(transfer_to=LONDON, on_call=[OWNER, "+19002345678"], staff=staff))
    assert_found(
        r"FAILED Transfers: .*transfer_to, \+44.*13227.*low-risk numbers in GB",
        r"FAILED Transfers: .*on_call, \+1900.*high-risk special",
        "FAILED Transfers: .*Maria's phone.*JM",
    )


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"numbers": []}, "in no Messaging Service"),
        ({"campaigns": []}, "has no A2P"),
        ({"campaigns": [{"campaign_status": "VERIFIED", "mock": True}]}, "has no A2P"),
        ({"campaigns": [{"campaign_status": "IN_PROGRESS"}]}, "under review"),
        (
            {"campaigns": [{"campaign_status": "FAILED", "errors": [{"description": "No\x1b opt-in"}]}]},
            "FAILED.*No opt",
        ),
    ],
)
def test_the_state_of_the_campaign(site, twilio, change, fault):
    for name in "abc":
        twilio.add_service(name, "PN" + name * 32)
    twilio.service.update(change)
    assert_found(f"FAILED Registration: .*{fault}")


def test_a_business_that_texts_no_us_number_needs_no_campaign(site, twilio):
    twilio.service["campaigns"] = []
    site.write_business(salon(country="CA"))
    assert_found()


@pytest.mark.parametrize(
    ("status", "fault"),
    [(None, "not verified"), ("IN_REVIEW", "under review"), ("TWILIO_REJECTED", "No website"), ("TWILIO_APPROVED", "")],
)
def test_the_state_of_toll_free_verification(site, twilio, monkeypatch, status, fault):
    monkeypatch.setenv("TWILIO_PHONE_NUMBER", "+18885550199")
    sid = site.twilio.add_number("+18885550199")["sid"]
    twilio.toll_free_verifications = [{"tollfree_phone_number_sid": "PN" + "0" * 32, "status": "TWILIO_APPROVED"}]
    if status:
        ours = {"tollfree_phone_number_sid": sid, "status": status, "rejection_reason": "No website"}
        twilio.toll_free_verifications.append(ours)
    assert_found(*[f"FAILED Registration: (?=.*30032).*{fault}"] * bool(fault))


def test_a_messaging_service_that_keeps_replies_from_us_is_mended_after_a_yes(site, twilio):
    site.run("connect", "--unchecked")
    twilio.service["use_inbound_webhook_on_number"] = False
    assert_found("FAILED Replies: .*Salon texts.*use_inbound_webhook_on_number.*connect")
    declined = site.run("connect", "--unchecked", typed="n\n")
    assert "Salon texts" in declined.stdout and not twilio.service["use_inbound_webhook_on_number"]
    assert site.run("connect", "--unchecked", typed="y\n").exit_code == 0
    assert_found()
    twilio.service.update(use_inbound_webhook_on_number=False, inbound_request_url=f"{site.url}/twilio/sms")
    assert_found()


def test_recent_alerts_for_this_number_only(site, twilio):
    twilio.calls.append({"sid": "CA1", "to": site.carrier.account.phone_number, "from": OWNER})
    twilio.add_alert(13227, "CA1", at=datetime.now(UTC) - timedelta(hours=1))
    twilio.add_alert(12100, "CA1", at=datetime.now(UTC) - timedelta(days=9))
    twilio.add_alert(12200, "CA2", "https://another.example/voice")
    for _ in range(3):
        twilio.add_alert(11200, "CA3", f"{site.url}/twilio/gather?turn=1")
    assert_found("warning Recent errors: .*11200 3 times", "warning Recent errors: .*13227 once(?!.*Private).*Geo")


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_check_that_is_forbidden_to_the_account_costs_no_other(site, twilio, status):
    twilio.forbidden = dict.fromkeys(("/v1/CustomerProfiles", "/v1/Alerts", "/v1/Services"), status)
    twilio.callable_countries = set()
    assert_found(
        "skipped Profile: .*does not show",
        "FAILED Transfers",
        *(f"skipped {topic}" for topic in ("Registration", "Replies", "Recent errors")),
    )
    connected = site.run("connect", "--unchecked")
    assert connected.exit_code == 0 and "Messaging Services" in connected.stderr


def test_one_real_call_and_one_real_text(site, twilio):
    result = site.run("doctor", "--call", "(202) 555-0123", "--text", OWNER)
    assert re.search(r"ok +Trial call .*answered", result.stdout) and re.search(
        "ok +Trial text .*delivered", result.stdout
    )
    assert [call["to"] for call in twilio.calls] == [text.to for text in site.carrier.texts.messages] == [OWNER]


def test_what_became_of_a_trial_that_failed(site, twilio, monkeypatch):
    twilio.service["campaigns"], twilio.call_ending = [], "no-answer"
    campaign = "FAILED Registration"
    assert_found(
        campaign, "warning Trial call: .*nobody", "FAILED Trial text: .*30034.*Register", call=OWNER, text=OWNER
    )
    assert_found(
        campaign, "FAILED Trial call: .*21215.*Geo", "FAILED Trial text: .*not a phone", call=LONDON, text="me"
    )
    site.carrier.texts.reports_by_itself = False
    monkeypatch.setattr(trials, "WAIT_SECONDS", 0.05)
    assert_found(campaign, "warning Trial text: .*queued", text=OWNER)
    twilio.profiles = []
    refused = ("FAILED Trial call: .*21216.*Trust Hub", "FAILED Trial text: .*21608.*Trust Hub")
    assert_found("FAILED Profile", campaign, *refused, call=OWNER, text=OWNER)
