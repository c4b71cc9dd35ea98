"""`receptionist calendars`."""

from contextlib import closing
from enum import StrEnum

import typer

from receptionist.app import Core, build_core
from receptionist.clock import clock_starting_at, system_clock
from receptionist.jobs.calendars.mirror_queue import end_back_off
from receptionist.jobs.calendars.refreshing import refresh_now
from receptionist.jobs.calendars.sync_worker import CalendarSyncWorker
from receptionist.notifications.wording import written_when
from receptionist.outside_calendars.connecting import check_calendars
from receptionist.settings import Settings, load_settings
from receptionist.store.database import Database
from receptionist.store.outside_calendars import CalendarState, states, stored_grants
from receptionist.tools.business_file import business_at_next_start

Line = tuple[bool, str]  # whether all is well, and what to say


class Action(StrEnum):
    CHECK = "check"
    SYNC = "sync"


def calendars(action: Action) -> None:
    """`check` tries each outside calendar and changes nothing. `sync` stores their busy times and copies bookings."""
    settings = load_settings()
    if action == Action.CHECK:
        lines = _check(settings)
    else:
        core = build_core(settings)
        with closing(core.database):
            lines = _sync(core)
    if not lines:
        print("No outside calendar is set up. Add one on the dashboard, or to a staff member in the business file.")
    for is_well, text in lines:
        print(f"{'ok' if is_well else 'FAILED':<7}{text}")
    if not all(is_well for is_well, _ in lines):
        raise typer.Exit(1)


def _check(settings: Settings) -> list[Line]:
    clock = clock_starting_at(settings.start_time) if settings.start_time else system_clock
    with closing(Database(settings.database_url, clock)) as database:
        business = business_at_next_start(database, settings.business)
        grants = stored_grants(database)
    return [
        (check.fault is None, " ".join([f"{check.name}:", check.fault or _busy_times(check.busy_count), *check.doubts]))
        for check in check_calendars(business, settings, clock(), grants)
    ]


def _sync(core: Core) -> list[Line]:
    """The worker that sends texts is never started."""
    business = core.business()
    for calendar_id in business.outside_calendars:
        refresh_now(core.database, business, core.settings, calendar_id)
        with core.database.write() as work:
            end_back_off(work, calendar_id)
            work.commit()
    CalendarSyncWorker(core.database, core.business, core.settings).drain()
    with core.database.read() as work:
        return [_describe(core, state) for state in states(work, business)]


def _describe(core: Core, state: CalendarState) -> Line:
    business = core.business()
    said = [state.last_error or _busy_times(state.busy_count)]
    if state.last_error and state.last_good_read:
        said.append(f"The busy times read on {written_when(business, state.last_good_read)} still count.")
    said += state.doubts
    if state.mirrors_waiting:
        said.append(f"Bookings not copied yet: {state.mirrors_waiting}. {state.mirror_error or ''}".strip())
    if state.mirrors_in_dispute:
        said.append(f"Bookings changed there: {state.mirrors_in_dispute}. See the inbox.")
    is_well = not (state.last_error or state.mirror_error)
    return is_well, f"{business.staff_name(state.staff_id)}, {state.label}: {' '.join(said)}"


def _busy_times(count: int) -> str:
    return f"{count} busy time{'' if count == 1 else 's'} ahead."
