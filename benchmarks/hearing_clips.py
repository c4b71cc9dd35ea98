"""How well recorded people are heard through the call path, on virtual time. Exits 1 if a target is missed.

Run: python -m benchmarks.hearing_clips FOLDER [--half tuning|held-out] [--kind KIND] [--misses]
FOLDER holds 8 kHz mono 16-bit WAV files and audio.jsonl, which has a line for each clip:

    {"id": "a", "file": "audio/a.wav", "kind": "digit", "transcript": "five", "expect": {"digits": "5"}}

A `digit` or a `phone_number` expects `digits`, a `yes_no` expects `answer`, and a `spelled_name` expects `letters`.
A `word` must not be taken as yes. What counts is the first turn that the floor hands over.
"""

import argparse
import json
import sys
import wave
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.calls.virtual import VirtualCall, context_at
from receptionist.agent.inputs import Said
from receptionist.language.meaning import Context
from receptionist.language.reader import read
from receptionist.settings import Settings
from receptionist.speech import load_speech
from receptionist.speech.codec import encode_mulaw, silence

ASKED = {
    "yes_no": "confirm",
    "word": "confirm",
    "phone_number": "phone",
    "digit": "phone",
    "spelled_name": "spell_name",
}
TARGETS = {"yes_no": 0.93, "word": 1.0, "phone_number": 0.98, "digit": 0.92, "spelled_name": 0.92}
HALVES = ("tuning", "held-out")


def read_clip(path: Path) -> bytes:
    with wave.open(str(path)) as clip:
        if (clip.getnchannels(), clip.getsampwidth(), clip.getframerate()) != (1, 2, 8000):
            sys.exit(f"{path} is not 8 kHz mono 16-bit audio")
        samples = np.frombuffer(clip.readframes(clip.getnframes()), "<i2") / np.float32(32768)
    return silence(1) + encode_mulaw(samples) + silence(3)


def is_right(row: dict[str, Any], text: str, context: Context) -> bool:
    meaning, expect = read(text, context), row["expect"]
    match row["kind"]:
        case "yes_no":
            return bool(meaning.answer == expect["answer"])
        case "word":
            return meaning.answer != "yes"
        case "spelled_name":
            return bool((meaning.details.name or "").replace(" ", "").lower() == expect["letters"].lower())
        case _:
            return bool(meaning.details.digits == expect["digits"])


def clips_in(folder: Path, kind: str, half: str) -> list[dict[str, Any]]:
    rows = map(json.loads, (folder / "audio.jsonl").read_text(encoding="utf-8").splitlines())
    return sorted((row for row in rows if row["kind"] == kind), key=lambda row: row["id"])[HALVES.index(half) :: 2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, action="append")
    parser.add_argument("--kind", choices=ASKED, action="append")
    parser.add_argument("--misses", action="store_true", help="print each clip that was misheard")
    options = parser.parse_args()
    if not (options.folder / "audio.jsonl").is_file():
        parser.error(f"{options.folder} has no audio.jsonl")
    speech = load_speech(Settings.model_construct())
    missed = False
    for kind in options.kind or ASKED:
        context = context_at(ASKED[kind])
        results: dict[str, list[bool]] = defaultdict(list)
        for half in options.half or HALVES:
            for row in clips_in(options.folder, kind, half):
                call = VirtualCall(speech, ASKED[kind])
                call.hear(read_clip(options.folder / row["file"]))
                text = next((turn.text for _, turn in call.turns if isinstance(turn, Said)), "")
                results[half].append(right := is_right(row, text, context))
                if kind == "yes_no" and not right and read(text, context).answer == "yes":
                    missed = True
                    print(f"  a no was taken as yes: {row['id']}")
                if options.misses and not right:
                    print(f"  {row['transcript']!r} was heard as {text!r}")
        everything = [right for rights in results.values() for right in rights]
        share = sum(everything) / max(len(everything), 1)
        missed |= share < TARGETS.get(kind, 0)
        halves = ", ".join(f"{half} {sum(rights)}/{len(rights)}" for half, rights in results.items())
        print(f"{kind}: {share:.1%} ({halves})", flush=True)
    speech.close()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
