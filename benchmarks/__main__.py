"""Runs every command of docs/figures.md, and keeps each one's output: python -m benchmarks FOLDER

It takes about three quarters of an hour on two cores that have nothing else to do.
A command whose input is not given is skipped.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).parents[1]
LONGEST_SECONDS = 720

# A word in capitals is an input, given by the option of that name. These run one at a time, before all others.
TIMED = {
    "voice": "python -m benchmarks.voice --quick --only --sentences SENTENCES",
    "voice_calls": "python -m benchmarks.voice --quick --only one full",
    "hearing_bookings": "python -m benchmarks.hearing_bookings --calls 24 --at-once 12",
    "sip_replies": "python -m benchmarks.sip --only replies --pairs 4",
    "sip_soak": "python -m benchmarks.sip --only soak",
    "text_turns": "python -m benchmarks.text_turns 10",
    "calendar_search": "python -m benchmarks.calendar_search",
    "dashboard": "python -m benchmarks.dashboard",
    "text_latency": "python -m benchmarks.text_delivery latency --bookings 60",
    "scale_out": "python -m benchmarks.scale_out --seconds 30",
    "calendar_feed": "python -m benchmarks.calendar_feed gather 2",
    "importing": "python -m benchmarks.importing",
    "backups": "python -m benchmarks.backups",
}
# These run two at a time. Calls in real time come first, so that heavy work does not starve them.
COUNTED = {
    "soak": "python -m benchmarks.soak",
    "public_data": "receptionist eval --data DATA",
    "text_chaos": "python -m benchmarks.text_delivery chaos",
    "simulation": "receptionist simulate --conversations 1000",
    "hearing_clips": "python -m benchmarks.hearing_clips DATA",
    "pauses": "python -m benchmarks.pauses PAUSES --trade-off --sentences SENTENCES",
    "noisy_room": "python -m benchmarks.noisy_room",
    "scale_out_faults": "python -m benchmarks.scale_out --seconds 30 --faults",
    "first_run": "python -m benchmarks.first_run",
    "drafting": "python -m benchmarks.drafting PRICES",
}
# These mostly wait for time-outs, so they run beside those.
WAITING = {"hanging_model": "python -m benchmarks.hanging_model"} | {
    f"calendar_faults_{kind}": f"python -m benchmarks.calendar_faults --kind {kind}"
    for kind in ("caldav", "google", "webcalendar")
}
COMMANDS = TIMED | COUNTED | WAITING
INPUTS = {
    "DATA": "the folder of public data and recordings",
    "SENTENCES": "the sentences whose replies are timed",
    "PAUSES": "the pauses within a turn",
    "PRICES": "the folder of price lists",
}


def run(options: argparse.Namespace, name: str) -> bool:
    words = shlex.split(COMMANDS[name])
    if missing := [word for word in words if word in INPUTS and getattr(options, word.lower()) is None]:
        note(options.folder, f"{name:28} skipped, for want of --{missing[0].lower()}")
        return True
    words = [str(getattr(options, word.lower()).resolve()) if word in INPUTS else word for word in words]
    words += shlex.split(options.voice) if name == "voice" else []
    command = [sys.executable, *(words[1:] if words[0] == "python" else ["-m", *words])]
    if (began := time.monotonic()) >= options.stop_at:
        note(options.folder, f"{name:28} NOT RUN, for want of time")
        return False
    with (options.folder / f"{name}.txt").open("w", encoding="utf-8") as output:
        print("$", shlex.join(words), file=output, flush=True)
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"}
        process = subprocess.Popen(
            command, cwd=options.folder, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        while (status := process.poll()) is None and time.monotonic() < min(options.stop_at, began + LONGEST_SECONDS):
            time.sleep(0.2)
        if status is None:
            stop(process)
    ending = {0: "passed", None: "STOPPED, as it took too long"}.get(status, "FAILED, or missed a target")
    note(options.folder, f"{name:28} {time.monotonic() - began:4.0f} s  {ending}")
    return status == 0


def stop(process: subprocess.Popen[bytes]) -> None:
    os.killpg(process.pid, signal.SIGINT)  # first, so that it stops the servers that it started
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)


def note(folder: Path, line: str) -> None:
    print(line, flush=True)
    with (folder / "summary.txt").open("a", encoding="utf-8") as summary:
        print(line, file=summary)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folder", type=Path)
    for word, meaning in INPUTS.items():
        parser.add_argument(f"--{word.lower()}", type=Path, help=meaning)
    parser.add_argument("--voice", default="", help="more options for benchmarks.voice, as in --voice='--peers PYTHON'")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=COMMANDS, metavar="NAME")
    parser.add_argument("--minutes", type=float, default=60, help="after which whatever is left is stopped")
    options = parser.parse_args()
    for path in filter(None, (getattr(options, word.lower()) for word in INPUTS)):
        if not path.exists():
            parser.error(f"{path} does not exist")
    options.folder.mkdir(parents=True, exist_ok=True)
    timed, counted, waiting = ([name for name in each if name in options.only] for each in (TIMED, COUNTED, WAITING))
    began, run_one = time.monotonic(), partial(run, options)
    options.stop_at = began + 60 * options.minutes
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: setattr(options, "stop_at", 0))
    passed = list(map(run_one, timed))
    with ThreadPoolExecutor(2) as two, ThreadPoolExecutor(len(WAITING)) as beside:
        for results in (beside.map(run_one, waiting), two.map(run_one, counted)):
            passed += results
    note(options.folder, f"{'in all':28} {time.monotonic() - began:4.0f} s")
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
