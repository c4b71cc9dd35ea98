"""`receptionist import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from receptionist.app import build_core
from receptionist.business import Business
from receptionist.data_transfer.importing import describe, run_import
from receptionist.data_transfer.moments import DateOrder
from receptionist.data_transfer.planning import Line, plan_import
from receptionist.data_transfer.sheet import MAX_FILE_BYTES, SheetError
from receptionist.settings import load_settings

_PLAIN_ROWS_SHOWN = 20


def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV file with a line of headings.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import it. Without this, only a preview.")] = False,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date like 03/04/2027.")] = None,
) -> None:
    """Import customers or appointments from CSV. Nobody is texted, and a second run adds no duplicates."""
    core = build_core(load_settings())
    business = core.business()
    try:
        with file.open("rb") as opened:
            plan = plan_import(core.database, business, opened.read(MAX_FILE_BYTES + 1), dates)
    except SheetError as error:
        sys.exit(f"{file}: {error}")
    if yes:
        with typer.progressbar(length=len(plan.having("new")), file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            run_import(core.database, business, plan, bar.update)
    new, refused = plan.having("new"), plan.having("refused")
    plain = [line for line in new if not line.remark]
    for line in plain[:_PLAIN_ROWS_SHOWN]:
        _say(f"  {describe(line, business)}")
    if len(plain) > _PLAIN_ROWS_SHOWN:
        _say(f"  and {len(plain) - _PLAIN_ROWS_SHOWN:,} more")
    _list("accepted, but check it", [line for line in new if line.remark], business)
    _list("refused", refused, business)
    for note in plan.notes:
        _say(note)
    counts = f"{len(plan.having('duplicate')):,} already there, {len(refused):,} refused"
    _say(f"{'Imported' if yes else 'Would import'} {plan.additions}; {counts}.")
    if new and not yes:
        _say("Nothing has changed yet. Run it again with --yes to import.")
    if len(refused) == len(plan.lines):
        raise typer.Exit(1)


def _list(verdict: str, lines: list[Line], business: Business) -> None:
    for line in lines:
        _say(f"Line {line.number} {verdict} ({describe(line, business) or 'no name'}): {line.remark}")


def _say(text: str) -> None:
    """A cell's control characters must not reach the terminal."""
    print("".join(character if character.isprintable() else " " for character in text))
