"""`receptionist eval`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from receptionist.evals.data import DataError, score_folder
from receptionist.evals.report import Report
from receptionist.evals.scripts import ScriptError, run_scripts


def evaluate(
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of labelled .jsonl files.")
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where to write the report.")] = Path("eval-results"),
    conversations: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Your own scripts, instead of the shipped ones.")
    ] = None,
) -> None:
    """Score labelled data and scripted conversations. Fails if a conversation does, or a target is missed."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        scores = score_folder(data) if data else []
        report = Report(scores, run_scripts(conversations))
        (out / "report.json").write_text(report.as_json(), encoding="utf-8")
        (out / "report.md").write_text(report.as_markdown(), encoding="utf-8")
    except (DataError, ScriptError, OSError) as error:
        sys.exit(str(error))
    print(f"{report.as_markdown()}\nWrote report.json and report.md in {out}.")
    if not report.passed:
        raise typer.Exit(1)
