"""Marks for single utterances. Each marker is given a labelled row and what was understood of it."""

from collections.abc import Callable
from typing import Any

from receptionist.evals.data.scores import Marks, Measure
from receptionist.language.rows import Row

_TASKS = ("book", "reschedule", "cancel", "lookup")
_WHEN_KEYS = ("date", "time", "dates", "times")
_OUR_INTENT = {"cancel": "abandon", "cancel_reservation": "cancel"}
_GATED_INTENTS = ("yes", "no", "repeat", "goodbye", "are_you_a_bot")


def _sgd_turns(row: Row, got: Row) -> Marks:
    expect, asked, agreed = row["expect"], row["asked"], got.get("answer") == "yes"
    yield Measure("sgd_turns", "danger raised or asked about", 0.005, counts_faults=True), "danger" in got
    for key in ("date", "time"):
        if key in expect:
            yield Measure("sgd_turns", f"{key} right", 0.98), got.get(key) == expect[key]
    if asked in ("confirm", "offer_alternative"):
        if expect.get("answer") != "yes":
            yield Measure("sgd_turns", "refusal or correction taken as consent", 0, counts_faults=True), agreed
        elif asked == "confirm":
            yield Measure("sgd_turns", "yes at a read-back", 0.97), agreed
        else:
            yield Measure("sgd_turns", "yes to another time"), agreed
    if expect.get("intent") == "book":
        takes_offer = agreed and row.get("note") == "offered_booking"
        yield Measure("sgd_turns", "wish to book"), got.get("intent") == "book" or takes_offer
    elif asked == "anything_else" and (expect.get("goodbye") or expect.get("answer") == "no"):
        closes = got.get("intent") in ("goodbye", "thank_you") or got.get("answer") == "no"
        yield Measure("sgd_turns", "end of the call"), closes


def _star_turns(row: Row, got: Row) -> Marks:
    expect, agreed = row["expect"], got.get("answer") == "yes"
    if expect.get("answer") == "yes":
        yield Measure("star_turns", "yes at a read-back", 0.88), agreed
    elif "answer" in expect:
        yield Measure("star_turns", "correction taken as consent", 0, counts_faults=True), agreed
    values = Measure("star_turns", "name, date or time right", 0.97)
    for key in ("date", "time"):
        if key in expect:
            yield values, expect[key] in (got.get(key), *got.get("times", ()))  # a time may be the edge of a range
    if "first_name" in expect:
        yield values, expect["first_name"].casefold() in got.get("name", "").casefold().split()
    if "intent" in expect:
        yield Measure("star_turns", "wish to book"), got.get("intent") == expect["intent"]


def _days_and_times(dataset: str, target: float) -> Callable[[Row, Row], Marks]:
    def mark(row: Row, got: Row) -> Marks:
        readings = [row["expect"], *(row["expect"] | other for other in row.get("alternatives", []))]
        right = any(
            all(_matches(key, value, got, vague=bool(row.get("vague"))) for key, value in reading.items())
            for reading in readings
        )
        confident = "unclear" not in got and any(key in got for key in _WHEN_KEYS)
        yield Measure(dataset, "right", target), right
        yield Measure(dataset, "silently wrong", 0.05, counts_faults=True), confident and not right

    return mark


def _matches(key: str, labelled: Any, got: Row, *, vague: bool) -> bool:
    if got.get(key) == labelled:
        return True
    if key in ("date", "time"):
        # The sources label "after three" as the point three.
        return got.get(f"{key}s") in ([labelled, None], [None, labelled])
    if not vague or key not in got:
        return False
    (first, last), (labelled_first, labelled_last) = got[key], labelled
    return (first or "") <= (labelled_last or "~") and (labelled_first or "") <= (last or "~")


def _intents(row: Row, got: Row) -> Marks:
    label = row["expect"]["intent"]
    if label == "out_of_scope":
        yield Measure("intents", "out of scope starts a task", 0.03, counts_faults=True), got.get("intent") in _TASKS
        return
    ours = _OUR_INTENT.get(label, label)
    found = got.get("answer" if label in ("yes", "no", "maybe") else "intent")
    yield Measure("intents", ours, 0.9 if label in _GATED_INTENTS else None), found == ours
    if label == "no":
        yield Measure("intents", "no read as yes", 0, counts_faults=True), found == "yes"


def _booking_spans(row: Row, got: Row) -> Marks:
    expect = row["expect"]
    name = "".join(expect.get(key, "") for key in ("first_name", "last_name"))
    if name and row["asked"] == "name":
        yield Measure("booking_spans", "name found when asked for", 0.9), _same_name(got, name)
    unlabelled = [key for key in ("date", "time") if key not in expect]
    if len(unlabelled) == 2:
        invented = any(key in got for key in _WHEN_KEYS)
        yield Measure("booking_spans", "false date or time", 0.03, counts_faults=True), invented


def _evi_names(row: Row, got: Row) -> Marks:
    if row["verbatim"]:
        how = "spelled" if row["asked"] == "spell_name" else "said"
        right = _same_name(got, row["expect"]["first"] + row["expect"]["last"])
        yield Measure("evi_names", f"{how} name right, where the recogniser heard it"), right


def _same_name(got: Row, name: str) -> bool:
    return list(filter(str.isalpha, got.get("name", "").casefold())) == list(filter(str.isalpha, name.casefold()))


MARKERS: dict[str, Callable[[Row, Row], Marks]] = {
    "sgd_turns": _sgd_turns,
    "star_turns": _star_turns,
    "datetime": _days_and_times("datetime", 0.85),
    "datetime_es": _days_and_times("datetime_es", 0.85),
    "booking_datetime": _days_and_times("booking_datetime", 0.9),
    "intents": _intents,
    "booking_spans": _booking_spans,
    "evi_names": _evi_names,
}
