"""`receptionist doctor`."""

from collections import Counter
from typing import Annotated

import typer

from receptionist.going_live.examination import examine

_INDENT = "\n" + " " * 25


def doctor(
    call: Annotated[str | None, typer.Option(metavar="NUMBER", help="Also make one real call to this phone.")] = None,
    text: Annotated[str | None, typer.Option(metavar="NUMBER", help="Also send one real text to this phone.")] = None,
) -> None:
    """Check everything that a call depends on, and give the cure for each fault. Changes nothing.

    Exits with 1 if a check failed. Warnings leave the exit code 0.
    """
    verdicts: Counter[str] = Counter()
    for topic, finding in examine(call, text):
        verdicts[finding.verdict] += 1
        lines = finding.text.splitlines() + ([f"Cure: {finding.cure}"] if finding.cure else [])
        print(f"{finding.verdict:<9}{topic:<16}{_INDENT.join(lines)}", flush=True)
    print(f"\nFailures: {verdicts['FAILED']}. Warnings: {verdicts['warning']}.")
    if verdicts["FAILED"]:
        raise typer.Exit(1)
    print("Ring the number to hear it for yourself.")
