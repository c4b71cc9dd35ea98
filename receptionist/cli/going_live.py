"""`receptionist connect` and `doctor`."""

import sys
from collections import Counter
from typing import Annotated

import typer

from receptionist.going_live.connecting import apply_connection, plan_connection, require_that_we_answer
from receptionist.going_live.examination import examine
from receptionist.going_live.findings import Finding, GoingLiveError
from receptionist.settings import load_settings

_INDENT = "\n" + " " * 25


def connect(
    fallback_url: Annotated[
        str | None, typer.Option(help="A TwiML Bin that rings the front desk while this server is down.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Replace the number's settings without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    unchecked: Annotated[
        bool, typer.Option("--unchecked", help="Do not first try the public address from this machine.")
    ] = False,
) -> None:
    """Point the Twilio number at this server."""
    settings = load_settings()
    plan = plan_connection(settings, fallback_url)
    for change in plan.changes:
        print(f"{change.label}\n  from  {change.old or '(none)'}\n  to    {change.new or '(none)'}")
    if dry_run:
        print("Nothing was changed.")
        return
    try:
        _show([] if unchecked else require_that_we_answer(settings))
    except GoingLiveError as error:
        raise GoingLiveError(str(error), "Nothing was changed; --unchecked goes on regardless.") from None
    if plan.replaces_something and not yes:
        typer.confirm("Replace these settings? Keep the lines above if you may want them back.", abort=True)
    _show(apply_connection(plan))


def _show(findings: list[Finding]) -> None:
    for finding in findings:
        if finding.cure:
            print(f"Warning: {finding.text} {finding.cure}", file=sys.stderr)
        else:
            print(finding.text)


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
