"""The figures, as lines of text."""

import json
import math
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

from benchmarks.calls.bookings import Reply
from benchmarks.calls.turn_taking import BargeIn, Pause


def percentile(values: Iterable[float], share: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    ordered = sorted(values)
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else math.nan


def spread(label: str, seconds: Iterable[float]) -> None:
    values = list(seconds)
    p50, p95, most = (1000 * percentile(values, share) for share in (0.5, 0.95, 1))
    print(f"  {label:<44} n={len(values):<4} p50 {p50:5.0f}  p95 {p95:5.0f}  max {most:5.0f} ms")


def target(label: str, value: float, most: float) -> None:
    print(f"  {label:<44} {value:.3g} (at most {most:g}: {'met' if value <= most else 'MISSED'})")


def replies(timed: Sequence[Reply], verbose: bool) -> None:
    plain = [reply for reply in timed if not reply.is_consent]
    spread("reply", (reply.seconds for reply in plain))
    spread("first audio after a read-back's answer", (reply.seconds for reply in timed if reply.is_consent))
    over, nodded = sum(reply.cut_in for reply in timed), sum(reply.only_nodded for reply in timed)
    print(f"  callers spoken over: {over} of {len(timed)}, of whom {nodded} only by a nod during a long turn")
    target("longest stall inside a reply, ms", 1000 * max(reply.stall_seconds for reply in timed), 150)
    for reply in sorted(timed, key=lambda reply: (reply.call_sid, reply.began)) if verbose else ():
        print(f"    {reply.seconds:.3f} {reply.stall_seconds:.2f} {reply.line}: {reply.heard} -> {reply.text}")


def stages(database: Path, timed: Sequence[Reply]) -> None:
    """The server's own timing of the turns that were not a consent."""
    wanted = {(reply.call_sid, reply.heard): reply.seconds for reply in timed if not reply.is_consent}
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute(
            "SELECT external_id, caller_text, timing FROM turn JOIN conversation c ON conversation_id = c.id"
        ).fetchall()
    timings = [
        timing | {"measured": wanted[sid, text]}
        for sid, text, stored in rows
        if (sid, text) in wanted and (timing := json.loads(stored or "0"))
    ]
    for stage in ("end_of_turn", "recognition", "agent", "voice"):
        spread(f"stage: {stage}", (timing[stage] for timing in timings))
    _where_the_time_goes([timing for timing in timings if "silence_needed" in timing])


def _where_the_time_goes(timings: Sequence[dict[str, float]]) -> None:
    """Means, since they add up as medians do not. The middle fifth explains the median."""
    ordered, count = sorted(timings, key=lambda timing: timing["measured"]), len(timings)
    if count < 5:
        return
    print("  mean ms of replies    whole = silence needed + words not ready + agent + voice + detector and socket")
    for label, fifth in (("quickest fifth", 0), ("middle fifth", 2), ("slowest fifth", 4)):
        group = ordered[fifth * count // 5 : (fifth + 1) * count // 5]
        mean = {stage: 1000 * fmean(timing[stage] for timing in group) for stage in group[0]}
        print(
            f"    {label:<19} {mean['measured']:5.0f} {mean['silence_needed']:16.0f}"
            f" {mean['end_of_turn'] - mean['silence_needed']:17.0f} {mean['agent']:7.0f} {mean['voice']:7.0f}"
            f" {mean['measured'] - mean['reply']:21.0f}"
        )


def pauses(results: Sequence[Pause], verbose: bool) -> None:
    cut = [pause for pause in results if pause.cut_in]
    target(f"cut in on {len(cut)} of {len(results)}, %", 100 * len(cut) / len(results), 3)
    for pause in results if verbose else cut:
        print(f"    {pause}")


def barge_ins(results: Sequence[BargeIn], verbose: bool) -> None:
    spread("our audio stops", (result.stop_seconds for result in results))
    target("p95, ms", 1000 * percentile((result.stop_seconds for result in results), 0.95), 300)
    words = sum(len(result.said.split()) for result in results)
    target(f"words lost or misheard, of {words}", sum(len(result.words_lost) for result in results), 0)
    for result in results:
        if verbose or result.words_lost:
            print(f"    {result}")
