"""The results of an evaluation, for programs and for people."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from receptionist.evals.data.scores import Score, Tally
from receptionist.evals.scripts import ScriptResult
from receptionist.evals.staff import StaffScore


@dataclass(frozen=True)
class Report:
    scores: list[Score]
    conversations: list[ScriptResult]
    staff_requests: list[StaffScore] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        targets = [*(score.met is not False for score in self.scores), *(score.met for score in self.staff_requests)]
        return all(targets) and all(each.passed for each in self.conversations)

    def as_json(self) -> str:
        document = {
            "passed": self.passed,
            "scores": [_describe(score) for score in self.scores],
            "conversations": [asdict(each) for each in self.conversations],
            "staff_requests": [asdict(score) | {"met": score.met} for score in self.staff_requests],
        }
        return json.dumps(document, indent=2) + "\n"

    def as_markdown(self) -> str:
        lines = ["# Evaluation", "", "Passed." if self.passed else "**Failed.**", ""]
        if self.scores:
            lines += ["## Labelled data", "", "| Set | Measure | All rows | Held-out quarter | Target | Met |"]
            lines += ["| --- | --- | --- | --- | --- | --- |", *map(_table_row, self.scores), ""]
        failed = [each for each in self.conversations if not each.passed]
        total = len(self.conversations)
        lines += ["## Scripted conversations", "", f"{total - len(failed)} of {total} passed.", ""]
        for each in failed:
            lines += [f"### {each.name}", "", *(f"- {problem}" for problem in each.problems), ""]
            lines += [*(f"    {line}" for turn in each.transcript for line in turn.splitlines()), ""]
        return "\n".join(lines + _staff_section(self.staff_requests))


def _staff_section(scores: list[StaffScore]) -> list[str]:
    if not scores:
        return []
    lines = [
        "## Staff requests",
        "",
        "| Set | Right | Asked instead | Wrong | Met |",
        "| --- | --- | --- | --- | --- |",
    ]
    for score in scores:
        right = _share(Tally(count=score.count("right"), rows=len(score.results)))
        met = "yes" if score.met else "**no**"
        lines.append(f"| {score.name} | {right} | {score.count('asked')} | {score.count('wrong')} | {met} |")
    if failures := sum(score.model_failures for score in scores):
        lines += ["", f"The model failed to answer {failures} times. The rules read those requests instead."]
    for missed in (each for score in scores for each in score.results if each.verdict != "right"):
        lines += ["", f"### {' / '.join(missed.said)}", "", *(f"- {problem}" for problem in missed.problems), ""]
        lines += [f"    {line}" for line in missed.reply.splitlines()]
    return [*lines, ""]


def _describe(score: Score) -> dict[str, Any]:
    return {
        "set": score.measure.dataset,
        "measure": score.measure.name,
        **asdict(score.overall),
        "rate": score.overall.rate,
        "held_out": asdict(score.held_out),
        "target": score.measure.target,
        "target_is_ceiling": score.measure.counts_faults,
        "met": score.met,
        "failures": score.failures,
    }


def _table_row(score: Score) -> str:
    measure = score.measure
    target = (
        ""
        if measure.target is None
        else f"{'at most' if measure.counts_faults else 'at least'} {measure.target * 100:g}%"
    )
    cells = (measure.dataset, measure.name, _share(score.overall), _share(score.held_out), target)
    met = {True: "yes", False: "**no**", None: ""}[score.met]
    return f"| {' | '.join(cells)} | {met} |"


def _share(tally: Tally) -> str:
    return f"{tally.rate:.1%} ({tally.count}/{tally.rows})" if tally.rows else "no rows"
