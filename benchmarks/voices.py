"""How well each voice is understood, and how its clauses join: python -m benchmarks.voices [VOICE ...]

The listener is Whisper, which is not the recogniser that calls use. It hears the reply through G.711.
"""

import random
import re
import sys
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import pairwise

import numpy as np

from benchmarks.calls.report import percentile
from receptionist.business.voice import PIPER_VOICES
from receptionist.language.en import spoken
from receptionist.speech.clauses import pause_after, split_clauses
from receptionist.speech.codec import SAMPLE_RATE, Samples, decode_mulaw, encode_mulaw, silence
from receptionist.speech.engines import Hint
from receptionist.speech.lone_digits import DIGIT_WORDS
from receptionist.speech.model_files import default_cache_folder
from receptionist.speech.piper_voice import PiperVoice
from receptionist.speech.recogniser_files import converted_whisper
from receptionist.speech.whisper import Whisper

EACH = 8
_FRAME = 320


def samples() -> Iterator[tuple[str, str, dict[str, str]]]:
    """A date and time, a reference, and a pattern for each as it should be heard."""
    chance = random.Random(19)
    for _ in range(EACH):
        day = date(2027, 1, 1) + timedelta(chance.randrange(365))
        start, reference = (
            time(chance.randrange(8, 20), chance.choice((0, 15, 30, 45))),
            str(chance.randrange(10**5, 10**6)),
        )
        minutes = f"{start.minute:02}" if start.minute else "(00)?"
        patterns = {
            "dates": rf"{day:%A}{day:%B}({day.day}(?!\d)|{re.sub('[ -]', '', spoken.ordinal(day.day))})",
            "times": rf"at{start.hour % 12 or 12}{minutes}{start:%p}" + "|noon" * (start == time(12)),
            "references": rf"(?<!\d){reference}(?!\d)",
        }
        when = f"That's on {spoken.spoken_day(day, 'US')}, at {spoken.spoken_time(start)}."
        yield when, f"Your reference is {spoken.spoken_digits(reference)}.", patterns


def level_and_pitch(audio: Samples) -> tuple[float, float]:
    """In decibels and semitones, of the voiced frames."""
    frames = audio[: len(audio) // _FRAME * _FRAME].reshape(-1, _FRAME)
    power = np.mean(frames**2, axis=1)
    loud = power > 0.05 * power.max()
    echoes = np.fft.irfft(np.abs(np.fft.rfft(frames[loud], 2 * _FRAME)) ** 2)
    periods = 22 + echoes[:, 22:115].argmax(axis=1)  # 70 to 360 Hz
    return 10 * np.log10(power[loud].mean()), 12 * np.log2(SAMPLE_RATE / np.median(periods))


def main() -> None:
    listener = Whisper(converted_whisper("openai/whisper-base", default_cache_folder()), threads=1)
    for name in [PIPER_VOICES.get(each, each) for each in sys.argv[1:] or PIPER_VOICES]:
        voice, right, jumps = PiperVoice(name), dict.fromkeys(("dates", "times", "references"), 0), []
        for when, reference, patterns in samples():
            clauses = split_clauses(f"{when} {reference}")
            audio = [voice.speak(clause) for clause in clauses]
            line = b"".join(
                encode_mulaw(each) + silence(pause_after(text)) for text, each in zip(clauses, audio, strict=True)
            )
            heard = listener.transcribe(decode_mulaw(line), Hint()).text.lower()
            for value, word in enumerate(DIGIT_WORDS):
                heard = re.sub(rf"\b{word}\b", str(value), heard)
            for kind, pattern in patterns.items():
                right[kind] += bool(re.search(pattern.lower(), re.sub(r"\W", "", heard)))
            jumps += [np.abs(np.subtract(*pair)) for pair in pairwise(map(level_and_pitch, audio))]
        level, pitch = (
            " / ".join(f"{percentile((jump[at] for jump in jumps), share):.1f}" for share in (0.5, 0.95))
            for at in (0, 1)
        )
        scores = ", ".join(f"{kind} {count} of {EACH}" for kind, count in right.items())
        print(f"{name}: {scores}; steps between clauses, p50 / p95: {level} dB, {pitch} semitones", flush=True)


if __name__ == "__main__":
    main()
