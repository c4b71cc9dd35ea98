import json
from contextlib import closing

import pytest

from receptionist.going_live import model_checks
from receptionist.settings import Settings
from tests.llm.vendor import KEY, Raw, Says, Vendor, filled_in
from tests.support.desk import salon

FORM = Says(filled_in(model_checks._callers_request("Hello", salon()).output))
AGENDA = Says(days=("2027-01-14",))


def check(*answers):
    with closing(Vendor("compatible")) as vendor:
        vendor.answers = answers
        settings = Settings(_env_file=None, llm="compatible:m", compatible_base_url=vendor.url, compatible_api_key=KEY)
        findings = list(model_checks.check_language_models(settings, salon()))
    return [(finding.verdict, finding.text) for finding in findings], vendor.bodies


def test_a_model_gets_a_calls_own_request_and_the_assistants_tools(monkeypatch):
    monkeypatch.setattr(model_checks, "ON_CALL_SECONDS", 20)
    (speed, tools), bodies = check(*[FORM] * 4, AGENDA)
    assert speed[0] == tools[0] == "ok" and "quick enough for a phone" in speed[1]
    assert all("haircut" in json.dumps(body) and "response_format" in body for body in bodies[:4])
    assert "agenda" in json.dumps(bodies[4]["tools"])


def test_a_model_that_misses_a_calls_deadline_is_too_slow_for_a_phone(monkeypatch):
    monkeypatch.setattr(model_checks, "ON_CALL_SECONDS", 0.3)
    (verdict, text), _ = check(FORM, "hang", "hang", "hang", AGENDA)[0]
    assert verdict == "warning" and "too slow for a phone: 3 of 3" in text


def test_a_model_that_can_only_say_a_word_fails():
    assert check(Says("Ready"))[0] == [("FAILED", "compatible:m: the answer does not fit the schema.")]


@pytest.mark.parametrize("answer", [Says("Nothing."), Says(days=("soon",)), Raw(400, {"error": "no tools"})])
def test_a_model_that_cannot_call_a_tool_is_named(answer):
    verdict, text = check(*[FORM] * 4, answer)[0][-1]
    assert verdict == "warning" and "tool" in text
