import os
import pty
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from receptionist.business import BusinessError, load_business, parse_business
from receptionist.business.examples import KINDS, examples_in, template
from receptionist.cli import app


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options):
        CliRunner().invoke(app, ["init", *options], catch_exceptions=False)
        return load_business(tmp_path / "business.toml")

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_file_holds_no_number_or_address_that_the_owner_did_not_give(init, kind):
    business = init("--kind", kind)
    assert (business.transfer_to, *business.on_call_numbers, business.answering.ring, business.address) == (None,) * 3
    assert not any([*(member.phone for member in business.staff), *(each.transfer_to for each in business.urgent)])


@pytest.mark.parametrize("kind", KINDS)
def test_a_templates_prices_people_and_answers_are_in_force_only_once_accepted(init, kind, tmp_path):
    business = init("--kind", kind, "--name", "Ours", "--hours", "Mon, Thu 9-12 and 1pm-6pm")
    assert examples_in(business) == {} and list(business.hours) == ["monday", "thursday"]
    assert not business.faq and not any(service.price for service in business.services)
    assert [member.name for member in business.staff] == ["our team"]
    text = (tmp_path / "business.toml").read_text()
    accepted = parse_business(re.sub(r"(?m)^# (?=price =|\[\[faq|question =|answer =)", "", text))
    ours, theirs = ([each.model_dump(exclude={"sessions"}) for each in b.services] for b in (accepted, template(kind)))
    assert (accepted.faq, ours) == (template(kind).faq, theirs)  # a timetable follows the owner's hours and team


@pytest.mark.parametrize("name", ['Bob\'s "Best" \\1 \\n Café 💈', 'x" on_call = "+12025550111" #', "[hours]"])
def test_an_answer_stays_text(init, name):
    business = init("--kind", "clinic", "--name", name, "--address", "1 High St\nLeeds")
    assert (business.name, business.address, business.on_call_numbers) == (name, "1 High St Leeds", ())


@pytest.mark.parametrize("hours", ["Mon-Fri 9am-5pm", "Sun 8am-1pm"])
def test_a_studios_example_classes_fit_the_hours_that_are_given(init, hours):
    assert [len(each.timetable) for each in init("--kind", "studio", "--hours", hours).rules.classes] == [1, 1]


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--kind", "zoo", "salon, clinic, repair"),
        ("--timezone", "Chicago", "America/Chicago"),
        ("--country", "Narnia", "country code"),
        ("--transfer-to", "555", "whole phone number"),
        ("--name", "a\x1b[D", "control character"),
        ("--on-call", "+12025550111", "no use"),
    ],
)
def test_a_bad_option_is_explained_and_nothing_is_written(init, tmp_path, option, value, cause):
    with pytest.raises(BusinessError, match=cause):
        init(option, value)
    assert not list(tmp_path.iterdir())


def test_a_terminal_is_asked_for_what_the_options_leave_out_and_again_after_a_mistake(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(
        keyboard,
        b"zoo\nRepair shop\nLondon, UK\neurope/london\ngb\n\n020 7946 0000\n020 7946 0111\nsoon\nTue-Wed 8-4\n",
    )
    command = [sys.executable, "-m", "receptionist", "init", "--name", "Ace Motors"]
    try:
        result = subprocess.run(command, cwd=tmp_path, stdin=terminal, capture_output=True, check=True, timeout=60)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert b"is not a time zone" in result.stdout
    business = load_business(tmp_path / "business.toml")
    assert (business.name, business.timezone, business.address) == ("Ace Motors", "Europe/London", None)
    assert (business.transfer_to, *business.on_call_numbers) == ("+442079460000", "+442079460111")
    assert business.service("oil_change") and list(business.hours) == ["tuesday", "wednesday"]
