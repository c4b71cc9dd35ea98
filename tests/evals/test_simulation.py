import os
import re
import subprocess
import sys
from collections import Counter

import pytest
from typer.testing import CliRunner

from calendar_core.availability import Availability
from calendar_core.rules import Shape
from calendar_core.slots import Slot
from receptionist.cli import app
from receptionist.evals.simulation.guards import GUARDS
from receptionist.evals.simulation.promises import Promise
from receptionist.evals.simulation.reply_reader import in_digits
from receptionist.evals.simulation.runner import simulation
from receptionist.evals.simulation.stage import TEMPLATES

# Where seed 0 does not catch a missing guard. A change to the dialogue may shift them, so the next ones are tried too.
CATCHING_SEEDS = {
    "calendar-result": 9,
    "polite-stop": 9,
    "last-resort": 5,
    "facts-heard": 9,
    "proposal-recheck": 28,
    "failure-cap": 14,
    "outbox-retry": 1,
    "look-up": 9,
    "failure-note": 24,
}
SPARE_SEEDS = 40


@pytest.fixture(scope="module")
def worlds():
    with simulation() as opened:
        yield opened


def first_break(worlds, first_seed, without):
    results = (worlds.play(seed, without) for seed in range(first_seed, first_seed + SPARE_SEEDS))
    return next((result for result in results if result.broken), None)


def test_a_few_hundred_conversations_break_no_promise(worlds):
    totals, seed = Counter(), 0
    while totals["conversations"] < 250:
        result = worlds.play(seed)
        assert result.broken is None, "\n".join([f"Seed {seed}", *result.trace[-40:]])
        totals, seed = totals + result.counts, seed + 1
    happened = {"change: book", "change: move", "change: cancel", "texts", "fault: webhook repeated"}
    happened |= {"fault: crash before a commit", "fault: crash after a commit", "fault: others get in before a write"}
    happened |= {"fault: reaction", "fault: credentials refused", "fault: unread calendar"}
    assert happened <= set(totals)


@pytest.mark.parametrize("guard", [name for name, guard in GUARDS.items() if not guard.backed_by])
def test_a_missing_guard_breaks_its_promise(worlds, guard):
    assert first_break(worlds, CATCHING_SEEDS.get(guard, 0), [guard]).broken.promise == GUARDS[guard].promise


def test_either_guard_against_overlaps_holds_alone_where_the_lack_of_both_does_not(worlds):
    both = ["overlap-check", GUARDS["overlap-check"].backed_by]
    result = first_break(worlds, 0, both)
    assert result.broken.promise == Promise.NO_DOUBLE_BOOKING
    assert [worlds.play(result.seed, [guard]).broken for guard in both] == [None, None]


def test_either_guard_against_a_seat_too_many_holds_alone_where_the_lack_of_both_does_not(worlds):
    both = ["seat-count", "seat-trigger"]
    studios = [seed for seed in range(200) if TEMPLATES[seed % len(TEMPLATES)] == "studio"]
    result = next(result for seed in studios if (result := worlds.play(seed, both)).broken)
    assert "people have 3 seats" in str(result.broken)
    assert [worlds.play(result.seed, without).broken for without in ([both[0]], [])] == [None, None]


def test_every_promise_has_a_guard_to_switch_off():
    assert {guard.promise for guard in GUARDS.values()} == set(Promise)


def test_a_seed_replays_exactly_in_another_process_whatever_ran_before(worlds):
    command = [sys.executable, "-m", "receptionist", "simulate", "--seed", "4", "--verbose"]
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    worlds.play(0, ["overlap-check", "overlap-trigger"])
    trace = "\n".join(worlds.play(4).trace)
    assert "Ref " in trace and "/b/" in trace
    assert printed.startswith(f"Seed 4\n{trace}\n")


def test_an_unknown_guard_is_refused_with_the_choices():
    result = CliRunner().invoke(app, ["simulate", "--without", "luck"])
    assert result.exit_code == 1
    assert "no guard called luck" in result.output and "facts-heard" in result.output


def test_spoken_dates_and_references_are_read_back_into_digits():
    heard = (
        "It's on Tuesday, March twenty-third, at nine forty-five A-M. Your reference is one two zero, four five six."
    )
    assert in_digits(heard) == "It's on Tuesday, March 23 at 9:45 AM. Your reference is 120456."


@pytest.mark.parametrize(
    ("template", "owner", "name", "stand_in", "complaint"),
    [
        ("plumber", Slot, "sets_out", property(lambda slot: slot.start), "two appointments at once|not free|blocked"),
        ("groomer", Availability, "shape_for", lambda *_: Shape(60, 15), "was not given"),
    ],
)
def test_lost_travel_time_or_a_wrong_length_is_caught(worlds, monkeypatch, template, owner, name, stand_in, complaint):
    seeds = [seed for seed in range(200) if TEMPLATES[seed % len(TEMPLATES)] == template]
    assert worlds.play(seeds[0]).broken is None
    monkeypatch.setattr(owner, name, stand_in)
    result = next(result for seed in seeds if (result := worlds.play(seed)).broken)
    assert re.search(complaint, str(result.broken))
