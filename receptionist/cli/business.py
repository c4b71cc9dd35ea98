"""`receptionist business`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import tomli_w
import typer

from receptionist.business import Business, BusinessError, load_business
from receptionist.clock import clock_starting_at, system_clock
from receptionist.settings import load_settings
from receptionist.store.business_versions import Source, add_version, stored_business
from receptionist.store.database import Database
from receptionist.store.schema import migrate
from receptionist.tools.business import SaveBusiness, Stranded, save_business
from receptionist.tools.business_zone import Keep, ZoneQuestion
from receptionist.tools.context import Actor, Refused, ToolContext


class Action(StrEnum):
    EXPORT = "export"
    IMPORT = "import"


def business(
    action: Action,
    file: Annotated[
        Path | None,
        typer.Argument(help="By default, export prints and import reads the business file. Give - to pipe."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Overwrite the file, or strand bookings, without asking.")] = False,
    keep: Annotated[
        Keep | None, typer.Option(help="With a new time zone: whether bookings keep their clock time or their moment.")
    ] = None,
) -> None:
    """Write the stored business as TOML, or replace it with a file. A running server follows at once."""
    settings = load_settings()
    clock = clock_starting_at(settings.start_time) if settings.start_time else system_clock
    database = Database(settings.database_url, clock)
    migrate(database, settings.backup_folder)
    is_own_file = (file or settings.business).resolve() == settings.business.resolve()
    with database.read() as work:
        stored = stored_business(work)
    if action == Action.IMPORT:
        new = load_business(file or settings.business)
        _import(database, stored, new, "file" if is_own_file else "import", yes, keep)
        return
    stored = stored or load_business(settings.business)
    text = tomli_w.dumps(stored.as_document())
    if file is None:
        typer.echo(text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal is
        return
    if file.exists() and not yes:
        typer.confirm(f"Overwrite {file}, comments included?", abort=True)
    try:
        file.touch(0o600)  # the address of a calendar in it is a password
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BusinessError(f"{file} cannot be written: {error.strerror}") from None
    if is_own_file:  # the two agree again, so the next edit to the file is applied
        _import(database, stored, stored, "file", yes)
    print(f"Wrote {file}.")


def _import(
    database: Database, stored: Business | None, new: Business, source: Source, yes: bool, keep: Keep | None = None
) -> None:
    before, accepted = stored or new, ""
    while True:
        arguments = SaveBusiness(
            document=new.as_document(),
            based_on=before.version,
            accepted=accepted,
            keep=keep,
            source=source,
        )
        with database.write() as work:
            result = save_business(ToolContext(work, before, Actor("staff", "import")), arguments)
            if stored is None and source != "file":
                add_version(work, new, source)
            work.commit()
        if isinstance(result, Refused):
            raise BusinessError(result.message)
        if isinstance(result, ZoneQuestion):
            keep = _ask_which_times(result, yes)
            continue
        if not isinstance(result, Stranded):
            for (key, _), name in new.namesakes().items():
                print(f'Two of the {key} are called "{name}". Callers cannot tell them apart, so rename one.')
            print(f"{new.name} is up to date.")
            return
        print("These bookings would no longer fit. They stay on the calendar, and nobody is texted:")
        for booking, reason in result.bookings:
            print(f"  {booking.start_at.astimezone(before.zone):%Y-%m-%d %H:%M}  {booking.name}: {reason}")
        if not yes:
            typer.confirm("Import anyway?", abort=True)
        accepted = result.mark


def _ask_which_times(question: ZoneQuestion, yes: bool) -> Keep:
    old, new = f"{question.old_time:%H:%M}", f"{question.new_time:%H:%M}"
    print(f"The time zone changes. Coming bookings: {question.bookings}. Coming blocks: {question.blocks}.")
    if yes:
        print(f"They keep their moment, so {old} is now {new}. With --keep clock, it would have stayed {old}.")
        return "moment"
    keeps_clock = typer.confirm(f"Is one at {old} to stay at {old}? If not, it becomes {new}", default=None)
    return "clock" if keeps_clock else "moment"
