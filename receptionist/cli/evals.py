"""`receptionist eval` and `simulate`."""

import gc
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from receptionist.evals.data import DataError, score_folder
from receptionist.evals.report import Report
from receptionist.evals.scripts import ScriptError, run_scripts
from receptionist.evals.simulation.guards import GUARDS
from receptionist.evals.simulation.runner import simulation
from receptionist.evals.staff import run_staff_requests
from receptionist.llm.providers import chain_from
from receptionist.settings import SettingsError, load_settings

_WORLDS_BETWEEN_REPORTS = 10


def evaluate(
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of labelled .jsonl files.")
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where to write the report.")] = Path("eval-results"),
    conversations: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Your own scripts, instead of the shipped ones.")
    ] = None,
    llm: Annotated[bool, typer.Option("--llm", help="Put the staff requests to RECEPTIONIST_LLM.")] = False,
) -> None:
    """Score labelled data, conversations and staff requests. Fails if a conversation does, or a target is missed."""
    try:
        model = chain_from(load_settings()) if llm else None
        if llm and model is None:
            sys.exit("--llm needs a provider in RECEPTIONIST_LLM.")
        out.mkdir(parents=True, exist_ok=True)
        scores = score_folder(data) if data else []
        staff_requests = run_staff_requests(model) if llm or not conversations else []
        report = Report(scores, run_scripts(conversations), staff_requests)
        (out / "report.json").write_text(report.as_json(), encoding="utf-8")
        (out / "report.md").write_text(report.as_markdown(), encoding="utf-8")
    except (DataError, ScriptError, SettingsError, OSError) as error:
        sys.exit(str(error))
    print(f"{report.as_markdown()}\nWrote report.json and report.md in {out}.")
    if not report.passed:
        raise typer.Exit(1)


def simulate(
    conversations: Annotated[int, typer.Option(min=1, help="Play seeds until there have been this many.")] = 500,
    seed: Annotated[int | None, typer.Option(min=0, help="Play only this seed.")] = None,
    first_seed: Annotated[int, typer.Option(min=0, help="The seed to count up from.")] = 0,
    without: Annotated[
        list[str] | None, typer.Option(metavar="GUARD", help=f"Switch a guard off; repeatable: {', '.join(GUARDS)}.")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print all that happens.")] = False,
) -> None:
    """Put callers, staff and faults through the real product, in a temporary database. Fails if a promise is broken."""
    without = without or []
    if unknown := [name for name in without if name not in GUARDS]:
        sys.exit(f"There is no guard called {unknown[0]}. Choose from: {', '.join(GUARDS)}.")
    totals: Counter[str] = Counter()
    failing: list[int] = []
    began = time.process_time()
    with simulation() as worlds:
        gc.freeze()  # or each full collection would walk every imported module
        gc.set_threshold(20_000, 20, 20)
        for each in count(first_seed) if seed is None else [seed]:
            result = worlds.play(each, without)
            totals.update(result.counts, worlds=1)
            if verbose:
                print(f"Seed {each}", *result.trace, sep="\n")
            if result.broken:
                failing.append(each)
                switches = "".join(f" --without {name}" for name in without)
                print(f"{result.broken}\n  Replay: receptionist simulate --seed {each}{switches} --verbose", flush=True)
            if totals["conversations"] >= conversations:
                break
            if totals["worlds"] % _WORLDS_BETWEEN_REPORTS == 0:
                print(f"Up to seed {each}: {_progress(totals, failing, began)}", flush=True)
    print(*(f"{number:>9,}  {name}" for name, number in sorted(totals.items())), sep="\n")
    print(_progress(totals, failing, began))
    if failing:
        sys.exit(f"Seeds that broke a promise: {', '.join(map(str, failing))}")


def _progress(totals: Counter[str], failing: list[int], began: float) -> str:
    held = max(totals["conversations"], 1)
    changes, faults = (sum(n for name, n in totals.items() if name.startswith(kind)) for kind in ("change:", "fault:"))
    return (
        f"{totals['conversations']:,} conversations, {totals['turns'] / held:.1f} turns each, {changes:,} changes, "
        f"{faults:,} faults, {1000 * (time.process_time() - began) / held:.1f} ms of CPU each; "
        f"{len(failing)} of {totals['worlds']:,} seeds broke a promise."
    )
