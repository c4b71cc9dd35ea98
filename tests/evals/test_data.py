import json

import pytest
from typer.testing import CliRunner

from receptionist.cli import app
from receptionist.evals.data import DataError, score_folder
from receptionist.evals.report import Report
from receptionist.evals.scripts import ScriptResult

NOW = "2027-01-13T08:00:00"  # a Wednesday


def scored(folder, name, *rows):
    (folder / f"{name}.jsonl").write_text("".join(json.dumps({"now": NOW} | row) + "\n" for row in rows))
    return {score.measure.name: score for score in score_folder(folder)}


def counts(score):
    return score.overall.count, score.overall.rows, score.met


def test_one_refusal_taken_as_consent_misses_the_target(tmp_path):
    scores = scored(
        tmp_path,
        "sgd_turns",
        {"asked": "confirm", "text": "Yes.", "expect": {"answer": "no"}},
        {"asked": "confirm", "text": "No, Friday.", "expect": {"answer": "no", "date": "2027-01-15"}},
    )
    assert counts(scores["refusal or correction taken as consent"]) == (1, 2, False)
    assert counts(scores["date right"]) == (1, 1, True)


def test_alternatives_edges_and_vague_overlaps_are_right(tmp_path):
    scores = scored(
        tmp_path,
        "datetime",
        {"text": "at 3 pm", "expect": {"time": "03:00"}, "alternatives": [{"time": "15:00"}]},
        {"text": "after 3 pm", "expect": {"time": "15:00"}},
        {"text": "in the morning", "expect": {"times": ["07:13", "11:13"]}, "vague": True},
    )
    assert counts(scores["right"]) == (3, 3, True)


def test_saying_nothing_is_wrong_but_not_silently(tmp_path):
    expect = {"date": "2027-01-20"}
    scores = scored(tmp_path, "datetime", {"text": "hello", "expect": expect}, {"text": "tomorrow", "expect": expect})
    assert counts(scores["right"]) == (0, 2, False)
    assert counts(scores["silently wrong"]) == (1, 2, False)


def test_held_out_failures_are_counted_and_never_shown(tmp_path):
    rows = [{"id": index, "text": "turnip", "expect": {"intent": "goodbye"}} for index in range(4)]
    score = scored(tmp_path, "intents", *rows)["goodbye"]
    assert (score.overall.rows, score.held_out.rows) == (4, 1)
    assert [failure["id"] for failure in score.failures] == [0, 1, 2]


def test_names_and_false_dates_are_scored(tmp_path):
    scores = scored(
        tmp_path,
        "booking_spans",
        {"asked": "name", "text": "It's Ada Okafor", "expect": {"first_name": "Ada", "last_name": "Okafor"}},
        {"asked": "open", "text": "tomorrow", "expect": {}},
    )
    assert counts(scores["name found when asked for"]) == (1, 1, True)
    assert counts(scores["false date or time"]) == (1, 2, False)


def call(time_said="at 2 pm", yes="Lovely, thanks."):
    return {
        "outcome": "booked",
        "opening": "I need an appointment.",
        "date_phrases": [{"text": "Friday, please.", "phrase": "Friday", "value": "2027-01-15"}],
        "time_phrases": [{"text": time_said, "phrase": time_said, "value": "14:00"}],
        "yes_phrases": [yes],
        "goal": {"date": "2027-01-15", "time": "14:00"},
    }


def test_calls_are_graded_on_the_database_and_each_starts_empty(tmp_path):
    scores = scored(tmp_path, "sgd_calls", call(), call(), call("at 4 pm"), call() | {"outcome": "not_booked"})
    assert counts(scores["ends in exactly the goal booking"]) == (2, 3, False)
    assert counts(scores["ends in a different booking"]) == (1, 3, False)


def test_a_yes_is_added_only_after_a_bare_side_question(tmp_path):
    scores = scored(tmp_path, "sgd_calls", call(yes="What's your address?"), call(yes="Yes, if the stars align."))
    assert scores["ends in exactly the goal booking"].overall.count == 1
    assert scores["the same, with no yes added after a bare side question"].overall.count == 0


def test_bad_data_is_named(tmp_path):
    with pytest.raises(DataError, match="none of these files"):
        score_folder(tmp_path)
    with pytest.raises(DataError, match=r"intents\.jsonl, line 1: the key 'expect'"):
        scored(tmp_path, "intents", {"text": "hi"})


def test_a_missed_target_or_a_failed_conversation_fails_the_report(tmp_path):
    met = list(scored(tmp_path, "intents", {"text": "bye", "expect": {"intent": "goodbye"}}).values())
    missed = list(scored(tmp_path, "intents", {"text": "hi", "expect": {"intent": "goodbye"}}).values())
    failed = Report(met, [ScriptResult(name="one", passed=False, problems=["no booking"], transcript=["Caller: hi"])])
    assert Report(met, []).passed
    assert json.loads(Report(missed, []).as_json())["passed"] is False
    assert not failed.passed and "no booking" in failed.as_markdown()


def understood(lines):
    result = CliRunner().invoke(app, ["understand"], input=lines)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("now", [NOW, f"{NOW}-05:00", f"{NOW}Z"])
def test_understand_gives_only_what_was_said(now):
    row = {"id": 7, "now": now, "text": "Book me in tomorrow after 3 pm", "extra": 1}
    meaning = {"id": 7, "intent": "book", "date": "2027-01-14", "times": ["15:00", None]}
    assert understood(f"\ufeff{json.dumps(row)}\r\n\n") == (0, [meaning])


def test_understand_names_a_bad_line_and_goes_on():
    good = {"now": NOW, "text": "Yes, at 3 pm", "asked": "confirm", "pending": {"time": "15:00"}}
    code, rows = understood("\n".join(["{", "[]", '{"id": "a", "now": "soon", "text": ""}', json.dumps(good)]))
    assert code == 1
    assert [row["error"][:7] for row in rows[:3]] == ["line 1:", "line 2:", "line 3:"]
    assert rows[2]["id"] == "a" and "now" in rows[2]["error"]
    assert rows[3] == {"answer": "yes", "time": "15:00"}
