"""How often a caller who pauses is cut in on, on virtual time: python -m benchmarks.pauses [FILE]

FILE has a line for each pause, as calls/pauses.jsonl has. Exits 1 if more than 3% are cut in on.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.calls.clips import VOICES, fluent_clip
from benchmarks.calls.report import spread
from benchmarks.calls.virtual import VirtualCall
from receptionist.settings import Settings
from receptionist.speech import load_speech
from receptionist.speech.codec import SAMPLE_RATE, silence


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path(__file__).parent / "calls" / "pauses.jsonl")
    parser.add_argument("--misses", action="store_true", help="print each pause that was cut in on")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text(encoding="utf-8").splitlines()]
    speech, cut, waits = load_speech(Settings.model_construct()), 0, []
    for number, row in enumerate(rows):
        # The comma keeps the voice from falling as it does at the end of a sentence.
        halves = (row["before"] + "," * row["before"][-1].isalnum(), row["after"])
        before, after = (fluent_clip(half, VOICES[number % len(VOICES)]) for half in halves)
        said = silence(1) + before + silence(row["pause_seconds"]) + after
        call = VirtualCall(speech, row["asked"])
        call.hear(said + silence(9))
        at_seconds, turn = call.turns[0]
        if (wait := at_seconds - len(said) / SAMPLE_RATE) >= 0:
            waits.append(wait)
            continue
        cut += 1
        if options.misses:
            print(f"  {row['asked']}: {row['before']!r}, {row['pause_seconds']} s, {row['after']!r}: {turn.text!r}")
    speech.close()
    print(f"Cut in on {cut} of {len(rows)} pauses")
    spread("the others' turns ended after", waits)
    return int(cut > 0.03 * len(rows))


if __name__ == "__main__":
    sys.exit(main())
