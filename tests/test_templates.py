import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib.resources import files

import pytest

from receptionist.business.examples import KINDS
from receptionist.evals.scripts import load_scripts
from receptionist.simulator import Carrier, ServerProcess, converse
from receptionist.simulator.carrier import caller_speech

CALLER = "+12025550134"
EVERY_CALL = {
    "date_time": ["On Friday at ten in the morning."],
    "name": ["My name is David Miller."],
    "confirm": ["Yes, that is right."],
}
CALLS = {
    "salon": {"open": ["I would like a haircut and a hair color on Friday at ten in the morning."]},
    "clinic": {
        "open": ["I would like a new patient exam on Friday at ten in the morning."],
        "returning": ["No, I have not."],
        "intake": ["Yes, I do."],
    },
    "studio": {"open": ["I would like two spots in the gentle class on Thursday."]},
    "groomer": {"open": ["I would like a full groom for my labrador on Friday at ten in the morning."]},
    "plumber": {
        "open": ["I would like a repair visit on Friday at ten in the morning."],
        "address": ["It is twelve Oak Street."],
        "postcode": ["Two zero zero zero one."],
    },
    "repair": {
        "open": ["I need an oil change on Friday at ten in the morning."],
        "intake": ["It is a green pickup truck."],
    },
}


def test_each_template_has_at_least_ten_conversations():
    counts = Counter(script.template for script in load_scripts().values())
    assert min(counts[kind] for kind in KINDS) >= 10


def spoken_call(kind, folder):
    (folder / "business.toml").write_bytes((files("receptionist") / "templates" / f"{kind}.toml").read_bytes())
    lines = []
    with Carrier() as carrier:
        settings = carrier.environment | {"RECEPTIONIST_START_TIME": "2027-03-01T10:00:00-05:00"}
        with ServerProcess(folder, settings) as server:
            carrier.connect(server.url)
            with carrier.dial(CALLER) as call:
                converse(
                    call, EVERY_CALL | CALLS[kind], until="anything_else", on_line=lambda *line: lines.append(line)
                )
                assert call.stream is not None and not call.stream.closed, "the call fell back from audio"
            print(*(f"{speaker}: {words}" for speaker, words in lines), sep="\n")
            bookings = carrier.tunnel.api("/api/bookings")["bookings"]
            (text,) = carrier.texts.wait_for(CALLER)
    assert {(each["status"], each["customer"]["name"]) for each in bookings} == {("confirmed", "David Miller")}
    day = "04" if kind == "studio" else "05"
    assert datetime.fromisoformat(bookings[0]["start"]) == datetime.fromisoformat(f"2027-03-{day}T10:00:00-05:00")
    return bookings, text.body


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """A call takes real time, so they all run at once."""
    for script in (EVERY_CALL, *CALLS.values()):
        for answers in script.values():
            caller_speech(answers[0])
    with ThreadPoolExecutor(len(KINDS)) as threads:
        return {kind: threads.submit(spoken_call, kind, tmp_path_factory.mktemp(kind)) for kind in KINDS}


@pytest.mark.speech
def test_a_spoken_call_to_the_salon_books_two_services_back_to_back(calls):
    (cut, color), _ = calls["salon"].result()
    assert (cut["service"], color["service"], color["start"]) == ("haircut", "color", cut["end"])


@pytest.mark.speech
def test_a_spoken_call_to_the_clinic_gets_a_text_that_names_no_service(calls):
    (exam,), text = calls["clinic"].result()
    assert exam["service"] == "new_patient" and exam["answers"]["Insurance"].lower() == "yes"
    assert exam["reference"] in text and not re.search(r"\bexam\b", text.lower())


@pytest.mark.speech
def test_a_spoken_call_to_the_studio_books_two_seats(calls):
    (seats,), text = calls["studio"].result()
    assert (seats["service"], seats["seats"]) == ("gentle", 2) and "2 seats" in text


@pytest.mark.speech
def test_a_spoken_call_to_the_repair_shop_keeps_the_vehicle(calls):
    (job,), _ = calls["repair"].result()
    assert job["service"] == "oil_change" and "truck" in job["answers"]["Vehicle"].lower()


@pytest.mark.speech
def test_a_spoken_call_to_the_groomer_takes_the_size_from_the_breed(calls):
    (groom,), _ = calls["groomer"].result()
    assert (groom["service"], groom["variant"], groom["price"]) == ("full_groom", "large", "$100")


@pytest.mark.speech
def test_a_spoken_call_to_the_plumber_keeps_the_address(calls):
    (job,), _ = calls["plumber"].result()
    assert job["service"] == "repair_visit" and "12 oak street" in job["address"].lower()
