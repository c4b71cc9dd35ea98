"""How much a large import slows a caller's turns. Exits 1 if it stalls one.

Run: python -m benchmarks.importing [ROWS] [thread|process] [past|coming]

A thread stands for the dashboard's import, and a process for `receptionist import` beside a running server. Coming
appointments also have their reminders planned by the worker, and the turns are timed until it has finished.
"""

import multiprocessing
import statistics
import sys
import threading
import time
import tomllib
from collections.abc import Callable
from datetime import date, datetime, timedelta
from importlib.resources import files
from itertools import count
from tempfile import TemporaryDirectory

from sqlalchemy import func
from sqlmodel import select

from calendar_core.tables import Booking, new_id
from receptionist.agent.inputs import Said
from receptionist.app import Core, build_core
from receptionist.business import validate_business
from receptionist.clock import ManualClock
from receptionist.data_transfer.importing import run_import
from receptionist.data_transfer.planning import plan_import
from receptionist.settings import Settings

STALL_MS = 500
CALLS = [
    ["I'd like a haircut on Tuesday at three", "Jane Doe", "Yes"],
    ["I need to cancel my appointment", "Yes, cancel it"],
]
_callers = count(100)


def open_core(folder: str) -> Core:
    business = validate_business(tomllib.loads(files("receptionist").joinpath("templates/sample.toml").read_text()))
    settings = Settings.model_construct(database_url=f"sqlite:///{folder}/benchmark.db", voice_mode="gather")
    return build_core(settings, ManualClock(datetime(2027, 1, 13, 10, tzinfo=business.zone)), business)


def import_rows(core: Core, rows: int, when: str) -> None:
    lines = ["name,phone,service,staff,date,time"]
    for row in range(rows):
        day = (
            date(2027, 1, 12) - timedelta(days=row // 16) if when == "past" else date(2027, 2, 1) + timedelta(row // 16)
        )
        staff = ("Maria", "James")[row % 2]
        lines.append(f"Customer {row},+1301555{row % 10_000:04},Haircut,{staff},{day:%m/%d/%Y},{9 + row % 16 // 2}:00")
    began = time.perf_counter()
    run_import(core.database, plan_import(core.database, core.business(), "\n".join(lines).encode()))
    print(f"The import took {time.perf_counter() - began:.1f} s", flush=True)
    if when == "coming":
        core.worker.drain()


def import_elsewhere(folder: str, rows: int, when: str) -> None:
    import_rows(open_core(folder), rows, when)


def time_turns(core: Core, go_on: Callable[[int], bool]) -> list[float]:
    milliseconds: list[float] = []
    while go_on(len(milliseconds)):
        phone, writes = f"+1202555{next(_callers):04}", 0
        for lines in CALLS:
            turn = core.conversations.start("voice", phone=phone, vouched=True)
            for line in lines:
                time.sleep(0.1)
                began = time.perf_counter()
                turn = core.conversations.take_turn(turn.conversation_id, Said(line), new_id())
                milliseconds.append((time.perf_counter() - began) * 1000)
                writes += turn.wrote
        if writes != len(CALLS):
            sys.exit("A call did not change the calendar, so the times would mislead.")
    return milliseconds


def report(name: str, milliseconds: list[float]) -> float:
    median, high = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    print(
        f"{name}: p50 {median:.0f} ms, p95 {high:.0f} ms, worst {max(milliseconds):.0f} ms, {len(milliseconds)} turns"
    )
    return high


def main(rows: int, where: str, when: str) -> bool:
    with TemporaryDirectory() as folder:
        core = open_core(folder)
        alone = report("Alone", time_turns(core, lambda turns: turns < 45)[5:])  # the first caller warms up
        importer = (
            threading.Thread(target=import_rows, args=(core, rows, when))
            if where == "thread"
            else multiprocessing.get_context("spawn").Process(target=import_elsewhere, args=(folder, rows, when))
        )
        began = time.perf_counter()
        importer.start()
        beside = time_turns(core, lambda _: importer.is_alive())
        ratio = report(f"Beside an import in another {where}", beside) / alone
        with core.database.read() as work:
            done = work.session.exec(select(func.count()).where(Booking.source == "import")).one()
        core.database.close()
    met = done == rows and max(beside) < STALL_MS
    print(f"{done} of {rows} rows in {time.perf_counter() - began:.0f} s; p95 is {ratio:.1f} times as long")
    print(f"No turn over {STALL_MS} ms: {'met' if met else 'MISSED'}")
    return met


if __name__ == "__main__":
    rows, where, when = [*sys.argv[1:], *("10000", "thread", "past")[len(sys.argv) - 1 :]]
    sys.exit(not main(int(rows), where, when))
