"""How often a caller who pauses is cut in on, on virtual time: python -m benchmarks.pauses [FILE]

FILE has a line for each pause, as calls/pauses.jsonl has. Exits 1 if more than 3% are cut in on.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.calls.clips import VOICES, fluent_clip
from benchmarks.calls.report import percentile, spread
from benchmarks.calls.virtual import VirtualCall
from receptionist.agent.inputs import Said
from receptionist.call.tuning import Tuning, Wait
from receptionist.settings import Settings
from receptionist.speech import Speech, load_speech
from receptionist.speech.codec import SAMPLE_RATE, silence

DEFAULT = "as shipped"


def scaled(factor: float) -> Tuning:
    """The second after a yes is a promise, and stays."""
    usual = Tuning()
    waits = {
        name: Wait(
            wait.least_seconds * factor, wait.most_seconds * factor, wait.grows_from_odds, wait.usual_seconds * factor
        )
        for name, wait in vars(usual).items()
        if isinstance(wait, Wait)
    }
    fixed = ("complete_seconds", "unfinished_seconds")
    return replace(usual, **waits, **{name: getattr(usual, name) * factor for name in fixed})


def other_tunings() -> dict[str, Tuning]:
    return {f"all waits times {factor:g}": scaled(factor) for factor in (0.5, 0.75, 1.5, 2, 3, 4)} | {
        f"no wait under {least:g} s": Tuning(complete_seconds=least) for least in (0.4, 0.6, 0.8, 1.0)
    }


def first_wait(speech: Speech, asked: str, said: bytes, tuning: Tuning) -> float:
    """From their last word to the end of their first turn. Below zero, it is a cut-in."""
    call = VirtualCall(speech, asked, tuning=tuning)
    call.hear(said + silence(9))
    return call.turns[0][0] - len(said) / SAMPLE_RATE


def cost_of_cutting_in(speech: Speech, asked: str, said: bytes, resumes_at_seconds: float) -> tuple[float, bool]:
    """For how long we spoke over the second half, and whether both halves then became one turn."""
    call = VirtualCall(speech, asked, reply_seconds=4)
    call.hear(said + silence(3), most_turns=9)
    ended = len(said) / SAMPLE_RATE
    over = sum(max(min(end, ended) - max(start, resumes_at_seconds), 0) for start, end in call.spoken)
    return over, len(call.turns) > 1 and all(isinstance(turn, Said) and turn.continues for _, turn in call.turns[1:])


def rows_of(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path(__file__).parent / "calls" / "pauses.jsonl")
    parser.add_argument("--misses", action="store_true", help="print each pause that was cut in on")
    parser.add_argument("--trade-off", action="store_true", help="also try longer and shorter waits")
    parser.add_argument("--sentences", type=Path, metavar="FILE", help="whole turns to time, as for benchmarks.voice")
    options = parser.parse_args()
    rows, speech = rows_of(options.file), load_speech(Settings.model_construct())
    tunings = {DEFAULT: Tuning()} | (other_tunings() if options.trade_off else {})
    cut, waits, costs = Counter[str](), defaultdict[str, list[float]](list), []
    for number, row in enumerate(rows):
        # The comma keeps the voice from falling as it does at the end of a sentence.
        halves = (row["before"] + "," * row["before"][-1].isalnum(), row["after"])
        before, after = (fluent_clip(half, VOICES[number % len(VOICES)]) for half in halves)
        said = silence(1) + before + silence(row["pause_seconds"]) + after
        for name, tuning in tunings.items():
            if (wait := first_wait(speech, row["asked"], said, tuning)) >= 0:
                waits[name] += [] if options.sentences else [wait]
                continue
            cut[name] += 1
            if name == DEFAULT:
                costs.append(cost_of_cutting_in(speech, row["asked"], said, (len(said) - len(after)) / SAMPLE_RATE))
                if options.misses:
                    print(f"  {row['asked']}: {row['before']!r}, {row['pause_seconds']} s, {row['after']!r}")
    whole_turns = rows_of(options.sentences) if options.sentences else []
    for number, row in enumerate(whole_turns):
        if row["asked"] != "confirm":  # as in the reply time
            said = silence(1) + fluent_clip(row["text"], VOICES[number % len(VOICES)])
            for name, tuning in tunings.items():
                waits[name].append(first_wait(speech, row["asked"], said, tuning))
    speech.close()

    print(f"Cut in on {cut[DEFAULT]} of {len(rows)} pauses")
    if costs:
        print(f"  both halves were then read as one turn in {sum(is_joined for _, is_joined in costs)}")
        spread("we spoke over the second half for", (seconds for seconds, _ in costs))
    spread("whole turns ended after", (wait for wait in waits[DEFAULT] if wait >= 0))
    if options.sentences:
        print(f"  whole turns that were cut in on: {sum(wait < 0 for wait in waits[DEFAULT])}")
    if options.trade_off:
        print("  The trade-off           cut in on   wait after whole turns: p50   mean    p95 ms")
        for name in tunings:
            after_the_end = [1000 * wait for wait in waits[name] if wait >= 0]
            p50, p95 = (percentile(after_the_end, share) for share in (0.5, 0.95))
            print(f"    {name:<22} {cut[name]:8} {p50:29.0f} {fmean(after_the_end):6.0f} {p95:6.0f}")
    return int(cut[DEFAULT] > 0.03 * len(rows))


if __name__ == "__main__":
    sys.exit(main())
