"""`receptionist import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from receptionist.app import Core, build_core
from receptionist.business import Business
from receptionist.data_transfer.columns import IGNORED
from receptionist.data_transfer.files import MAX_FILE_BYTES, SheetError
from receptionist.data_transfer.importing import describe, past_imports, run_import, undo_import
from receptionist.data_transfer.matching import Choices
from receptionist.data_transfer.moments import DateOrder
from receptionist.data_transfer.planning import Line, Plan, plan_import
from receptionist.settings import load_settings

_PLAIN_ROWS_SHOWN = 20
_UNKNOWN_SHOWN = 30
_TARGETS = {
    "service": "one of your services, :new or :skip",
    "staff": "one of your staff, :new, :former or :skip",
    "status": "confirmed, requested, completed, no-show, cancelled or :skip",
}
_NOT_YET = "Nothing has changed yet. Run it again with --yes to import."
Pairs = list[str] | None


def import_file(
    file: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="A .csv, .xlsx, .vcf or .ics file.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do it. Without this, only a preview.")] = False,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date like 03/04/2027.")] = None,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of a workbook to read.")] = None,
    column: Annotated[Pairs, typer.Option(help='What a column holds: "Kunde=name", or "3=ignore".')] = None,
    service: Annotated[Pairs, typer.Option(help='Match a service: "Gents cut=haircut", or "*=:new".')] = None,
    staff: Annotated[Pairs, typer.Option(help='Match a person: "Mo=maria", or "Lee=:former".')] = None,
    status: Annotated[Pairs, typer.Option(help='Match a status: "Rescheduled=cancelled".')] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the latest import.")] = False,
) -> None:
    """Import customers or appointments. Nobody is texted, and a second run adds no duplicates."""
    if undo == (file is not None):
        raise typer.BadParameter("Give either a file or --undo.")
    values = {"service": _pairs(service), "staff": _pairs(staff), "status": _pairs(status)}
    choices, core = Choices(dates, sheet, _pairs(column), values), build_core(load_settings())
    if file is None:
        return _undo(core, yes)
    try:
        with file.open("rb") as opened:
            plan = plan_import(core.database, core.business(), opened.read(MAX_FILE_BYTES + 1), choices)
        _show_columns(plan)
        if plan.sheet.problem:
            raise SheetError(f'{plan.sheet.problem} Use --column "HEADING=name", or "NUMBER=ignore".')
        if yes:
            rows, hidden = len(plan.having("new")), not sys.stderr.isatty()
            with typer.progressbar(length=rows, file=sys.stderr, hidden=hidden) as bar:
                run_import(core.database, plan, bar.update)
    except SheetError as error:
        sys.exit(_printable(f"{file}: {error}"))
    _report(plan, yes)
    if len(plan.having("refused")) == len(plan.lines):
        raise typer.Exit(1)


def _pairs(given: Pairs) -> dict[str, str]:
    if wrong := [each for each in given or () if "=" not in each]:
        raise typer.BadParameter(f'"{wrong[0]}" needs an equals sign, as in "Gents cut=haircut".')
    return {theirs.strip(): ours.strip() for theirs, _, ours in (each.rpartition("=") for each in given or ())}


def _undo(core: Core, yes: bool) -> None:
    if not (latest := past_imports(core.database, 1)):
        sys.exit("There is no import to undo.")
    when = latest[0].created_at.astimezone(core.business().zone)
    _say(f"The import of {when.day} {when:%b %Y at %H:%M} added {latest[0].added}.")
    if yes:
        _say(undo_import(core.database, core.business(), latest[0].id))
    else:
        _say("Nothing has changed yet. Run it again with --yes to undo it.")


def _show_columns(plan: Plan) -> None:
    for column in plan.sheet.columns:
        if column.values and (column.field != IGNORED or column.remark or plan.sheet.problem):
            samples = " | ".join(value[:30] for value in column.values[:3])
            _say(f"Column {column.index + 1:<3}{column.heading[:24]:<25}{column.field:<11}{samples}")


def _report(plan: Plan, is_done: bool) -> None:
    new, refused, business = plan.having("new"), plan.having("refused"), plan.business
    plain = [line for line in new if not line.remark]
    for line in plain[:_PLAIN_ROWS_SHOWN]:
        _say(f"  {describe(line, business)}")
    if len(plain) > _PLAIN_ROWS_SHOWN:
        _say(f"  and {len(plain) - _PLAIN_ROWS_SHOWN:,} more")
    _list("accepted, but check it", [line for line in new if line.remark], business)
    _list("already there", [line for line in plan.having("duplicate") if line.remark], business)
    _list("refused", refused, business)
    for note in plan.notes:
        _say(note)
    for match in [match for match in plan.matches if match.problem][:_UNKNOWN_SHOWN]:
        _say(f'To match it, add --{match.kind} "{match.word}=X", where X is {_TARGETS[match.kind]}.')
    counts = f"{len(plan.having('duplicate')):,} already there, {len(refused):,} refused"
    if skipped := plan.having("skipped"):
        counts += f", {len(skipped):,} skipped"
    _say(f"{'Imported' if is_done else 'Would import'} {plan.additions}; {counts}.")
    if new:
        _say("To take it back, run: receptionist import --undo" if is_done else _NOT_YET)


def _list(verdict: str, lines: list[Line], business: Business) -> None:
    for line in lines:
        _say(f"Line {line.number} {verdict} ({describe(line, business) or 'no name'}): {line.remark}")


def _say(text: str) -> None:
    print(_printable(text))


def _printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
