"""Many spoken calls on one server: does it give back its memory, tasks, threads and descriptors?

python -m benchmarks.soak [--calls 200] [--at-once 12]
"""

import argparse
import asyncio
import gc
import multiprocessing
import os
import socket
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from receptionist.cli.serve import serve
from receptionist.simulator import Carrier
from receptionist.simulator.carrier import caller_speech

ROUNDS = 5  # the first warms the server, and the rest are compared with it
MOST_GROWTH = 1.05
WAIT_SECONDS = 40
ENDINGS = ("goodbye", "hang-up in mid-reply", "dropped socket", "hang-up before the reply")
GOODBYE = "That is all, thank you, goodbye."
REQUESTS = [f"A haircut on {day} at {hour}." for day in ("Tuesday", "Wednesday", "Friday") for hour in (10, 11, 2)]
# Pools start threads and connections on demand, up to a bound, and keep them.
POOL_THREADS = ("asyncio_", "AnyIO")
DATABASE_FILE = "receptionist.db"


@dataclass(frozen=True)
class Census:
    megabytes: float
    objects: int
    calls: int  # objects that belong to one call
    tasks: int
    threads: int
    pool_threads: int
    descriptors: int
    database_descriptors: int


def take_census() -> Census:
    gc.unfreeze()  # the server freezes what it loads at the start, which would hide that from the count
    gc.collect()
    process, objects = psutil.Process(), gc.get_objects()
    pool_threads = sum(thread.name.startswith(POOL_THREADS) for thread in threading.enumerate())
    database_descriptors = sum(DATABASE_FILE in file.path for file in process.open_files())
    return Census(
        megabytes=process.memory_info().rss / 1e6,
        objects=len(objects),
        calls=sum(type(each).__name__ in ("Floor", "TwilioTransport", "Detector") for each in objects),
        tasks=sum(type(each) is asyncio.Task and not each.done() for each in objects),
        threads=process.num_threads() - pool_threads,
        pool_threads=pool_threads,
        descriptors=process.num_fds() - database_descriptors,
        database_descriptors=database_descriptors,
    )


def run_server(folder: str, settings: dict[str, str], port: int, pipe: Connection) -> None:
    """`receptionist serve`, beside one thread that counts what cannot be seen from outside."""

    def answer() -> None:
        while pipe.recv():
            pipe.send(take_census())

    for name in [name for name in os.environ if name.startswith(("RECEPTIONIST_", "TWILIO_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ.update(settings, RECEPTIONIST_LOG_LEVEL="warning")
    os.chdir(folder)
    threading.Thread(target=answer, daemon=True).start()
    serve("127.0.0.1", port)


def wait_until_ready(url: str, server: multiprocessing.process.BaseProcess) -> None:
    while server.is_alive():
        with suppress(httpx.TransportError):
            if httpx.get(url + "/readyz", trust_env=False).is_success:
                return
        time.sleep(0.2)
    sys.exit("The server did not start.")


def make_call(carrier: Carrier, number: int) -> str:
    """How it ended. To keep calls short, the caller talks over the greeting."""
    ending = ENDINGS[number % len(ENDINGS)]
    with carrier.dial(f"+1415555{number:04}", listen=False) as call:
        if not (stream := call.stream):
            return "FAILED: no stream"
        stream.wait_until(lambda: stream.reply_seconds > 0.3, WAIT_SECONDS)
        call.speak(GOODBYE if ending == "goodbye" else REQUESTS[number % len(REQUESTS)])
        if ending == "goodbye":
            stream.wait_until(lambda: False, WAIT_SECONDS)
            if not (stream.closed and call.listen().ended):
                return "FAILED: the server did not hang up"
        elif ending == "hang-up before the reply":
            call.hang_up()
        elif not stream.wait_until(lambda: stream.reply_seconds > 0.5, WAIT_SECONDS) or stream.closed:
            return "FAILED: no reply"
        elif ending == "dropped socket" and call.lose_stream().ended:
            return "FAILED: not carried on by Gather"
    turns = carrier.tunnel.api(f"/api/calls/{call.sid}")["turns"]
    if not any(turn["speaker"] != "receptionist" and turn["text"] for turn in turns):
        return f"{ending} (no words recorded)"
    return ending


def settled_census(pipe: Connection) -> Census:
    time.sleep(6)  # the server keeps an idle HTTP connection for five seconds
    pipe.send(True)
    census: Census = pipe.recv()
    return census


def soak(calls: int, at_once: int) -> tuple[list[Census], Counter[str]]:
    for line in (GOODBYE, *REQUESTS):
        caller_speech(line)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    context = multiprocessing.get_context("spawn")
    pipe, servers_end = context.Pipe()
    censuses: list[Census] = []
    endings: Counter[str] = Counter()
    with TemporaryDirectory() as folder, Carrier() as carrier, ThreadPoolExecutor(at_once) as callers:
        Path(folder, "business.toml").write_bytes((files("receptionist") / "templates" / "sample.toml").read_bytes())
        settings = carrier.environment | {
            "RECEPTIONIST_START_TIME": "2027-03-01T10:00:00-05:00",
            "RECEPTIONIST_MOST_STREAM_CALLS": str(2 * at_once),  # places that leaked would soon show as "no stream"
        }
        server = context.Process(target=run_server, args=(folder, settings, port, servers_end), daemon=True)
        server.start()
        try:
            carrier.connect(f"http://127.0.0.1:{port}")
            wait_until_ready(f"http://127.0.0.1:{port}", server)
            for index in range(ROUNDS):
                numbers = range(calls * index // ROUNDS, calls * (index + 1) // ROUNDS)
                endings.update(callers.map(lambda number: make_call(carrier, number), numbers))
                censuses.append(settled_census(pipe))
                print(f"after {numbers.stop:>3} calls: {censuses[-1]}", flush=True)
        finally:
            server.terminate()
            server.join()
    return censuses, endings


def faults(censuses: list[Census], endings: Counter[str]) -> list[str]:
    first, last = censuses[0], censuses[-1]
    found = [f"{count} calls {ending}" for ending, count in endings.items() if ending.startswith("FAILED")]
    if last.calls:
        found.append(f"{last.calls} objects of ended calls are still alive")
    for name in ("tasks", "threads", "descriptors"):
        if getattr(last, name) > getattr(first, name):
            found.append(f"{name} grew from {getattr(first, name)} to {getattr(last, name)}")
    for name in ("megabytes", "objects"):
        if getattr(last, name) > MOST_GROWTH * getattr(first, name):
            found.append(f"{name} grew from {getattr(first, name):.0f} to {getattr(last, name):.0f}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument("--at-once", type=int, default=12)
    options = parser.parse_args()
    if options.calls < ROUNDS or options.at_once < 1:
        parser.error(f"--calls must be at least {ROUNDS}, and --at-once at least 1")
    began = time.monotonic()
    censuses, endings = soak(options.calls, options.at_once)
    megabytes = [census.megabytes for census in censuses]
    slope = statistics.linear_regression(range(ROUNDS), megabytes).slope / (options.calls / ROUNDS)
    print(f"{dict(endings)} in {time.monotonic() - began:.0f} s")
    print(f"memory: {megabytes[-1] / megabytes[0]:.3f} of the first round's, {slope * 1000:+.0f} kB a call")
    print(*(found := faults(censuses, endings)) or ["Nothing was left behind."], sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
