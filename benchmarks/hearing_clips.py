"""How well recorded people are heard through the call path, on virtual time. Exits 1 if a target is missed.

Run: python benchmarks/hearing_clips.py FOLDER [--half tuning|held-out] [--kind KIND] [--misses]
FOLDER holds audio.jsonl and the 8 kHz clips that it lists; docs/hearing.md gives the format.
"""

import argparse
import json
import sys
import wave
from collections import defaultdict, deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from receptionist.agent.inputs import Said
from receptionist.call import events
from receptionist.call.floor import Floor, Phrases
from receptionist.call.hints import hint_for
from receptionist.call.transport import Played
from receptionist.call.tuning import Tuning
from receptionist.conversations.turn import Turn
from receptionist.language.meaning import Context
from receptionist.language.reader import read
from receptionist.settings import Settings
from receptionist.speech import load_speech
from receptionist.speech.codec import decode_mulaw, encode_mulaw, silence
from receptionist.speech.detector import Detector
from receptionist.speech.engines import Transcript

ASKED = {
    "yes_no": "confirm",
    "word": "confirm",
    "phone_number": "phone",
    "digit": "phone",
    "spelled_name": "spell_name",
}
TARGETS = {"yes_no": 0.93, "word": 1.0, "phone_number": 0.98, "digit": 0.92, "spelled_name": 0.92}
HALVES = ("tuning", "held-out")


def hear(mulaw: bytes, context: Context, detector: Detector, transcribe: Callable[[bytes], Transcript]) -> str:
    """The words that the floor first hands to the agent, when `mulaw` follows the question."""
    floor = Floor(Turn("call", 0, ("Go ahead.",), context.asked), Phrases("Wait.", "Sorry.", "Goodbye."), Tuning())
    frames = deque(detector.feed(mulaw))
    actions = deque(floor.start())
    recognitions: list[events.Recognise] = []
    while actions or frames:
        if not actions:
            # A transcript that more speech is about to outdate would be abandoned, so it is not worked out.
            if recognitions and not any(frames[n].speech >= 0.5 for n in range(min(len(frames), 6))):
                job = recognitions.pop(0)
                actions += floor.handle(events.Transcribed(job.job, transcribe(job.mulaw)))
            else:
                actions += floor.handle(frames.popleft())
            continue
        match action := actions.popleft():
            case events.Synthesise():
                for index in range(len(action.clauses)):
                    actions += floor.handle(events.Synthesised(action.reply, index, silence(0.02)))
            case events.Mark():
                actions += floor.handle(Played(action.name))
            case events.Recognise():
                recognitions.append(action)
            case events.Abandon():
                recognitions = [job for job in recognitions if job.job != action.job]
            case events.Understand():
                actions += floor.handle(events.Understood(action.text, read(action.text, context)))
            case events.TakeTurn():
                return action.input.text if isinstance(action.input, Said) else ""
    return ""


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
        context, hint = Context(datetime.fromisoformat("2027-03-01T10:00"), ASKED[kind]), hint_for(ASKED[kind], ())
        results: dict[str, list[bool]] = defaultdict(list)
        for half in options.half or HALVES:
            for row in clips_in(options.folder, kind, half):
                text = hear(
                    read_clip(options.folder / row["file"]),
                    context,
                    speech.new_detector(),
                    lambda mulaw, hint=hint: speech.recogniser.transcribe(decode_mulaw(mulaw), hint),
                )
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
