"""Dead air and invented turns behind talk, music and tones, on virtual time: python -m benchmarks.noisy_room"""

import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.calls.clips import VOICES, clip, fluent_clip
from benchmarks.calls.virtual import VirtualCall, context_at
from receptionist.agent.inputs import Said
from receptionist.language.reader import read
from receptionist.settings import Settings
from receptionist.speech import Speech, load_speech
from receptionist.speech.codec import SAMPLE_RATE, Samples, decode_mulaw, encode_mulaw, silence

SECONDS, CALLER_AT_SECONDS = 24, 10
MOST_DEAD_SECONDS = 8
REQUEST = "I would like to book a haircut on Tuesday."
CHATTER = (
    "and then they moved the whole thing to the other side of town without telling anybody about it",
    "the weather should stay dry for most of the region although a few showers are likely near the coast",
    "he passes to the left and the crowd is on its feet but the keeper gets there first",
)
STORY = (
    "so my sister rang me last night and told me that the wedding has been moved up by three weeks because the hall "
    "was double booked and now everybody is in a panic and my mother keeps saying that I cannot possibly turn up "
    "looking like this and the woman I used to go to has moved to Arizona and a neighbor of mine said that you were "
    "very good with her daughter who has the same sort of curls that I have and who never lets anybody near them as a "
    "rule and came home delighted so I was hoping that I could book a haircut on Friday."
)
_TIME = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE


def talk(talkers: int, first_voice: int = 0) -> Samples:
    tracks = (
        np.roll(
            np.resize(
                decode_mulaw(b"".join(fluent_clip(line, VOICES[(each + first_voice) % 2]) for line in CHATTER)),
                len(_TIME),
            ),
            each * 27001,
        )
        for each in range(talkers)
    )
    return sum(tracks)


def music() -> Samples:
    """A tune in a tone with vibrato, which the detector takes for a voice now and then."""
    steps = np.random.default_rng(1).choice([0, 2, 4, 7, 9, 12, 14], SECONDS * 3)[(_TIME * 3).astype(int)]
    phase = 2 * np.pi * np.cumsum(147 * 2 ** (steps / 12) * (1 + 0.02 * np.sin(35 * _TIME))) / SAMPLE_RATE
    within = _TIME * 3 % 1
    return sum(np.sin(each * phase) / each for each in range(1, 9)) * np.exp(-within) * np.sin(np.pi * within) ** 0.3


def rooms() -> Iterator[tuple[str, Samples]]:
    """Levels are against the caller's."""
    sounds = {"one talker": talk(1), "two talkers": talk(2), "six talkers": talk(6), "music": music()}
    sounds["beeps"] = np.sin(2 * np.pi * 1000 * _TIME) * (_TIME % 1.5 < 0.5)
    cases = [(name, sound, below) for name, sound in sounds.items() for below in (18, 12, 6)]
    cases += [("another voice", talk(1, 1), below) for below in (3, 0)]
    cases += [("the caller's own voice", talk(1), 0)]
    for name, sound, below in cases:
        yield f"{name}, {below} dB below", sound / np.sqrt(np.mean(sound**2)) * 0.1 * 10 ** (-below / 20)


def longest_gap(ours: list[tuple[float, float]], theirs: tuple[float, float]) -> float:
    alive = sorted([(0, 0), *(span for span in ours if span[1] - span[0] > 0.5), theirs, (SECONDS, SECONDS)])
    return max(alive[at][0] - max(end for _, end in alive[:at]) for at in range(1, len(alive)))


def hears_a_story_out(speech: Speech, voice: str) -> bool:
    """Told in one breath, it is what the worst of the rooms sounds like."""
    story = fluent_clip(STORY, voice)
    call = VirtualCall(speech, "open")
    call.hear(silence(1) + story + silence(3))
    seconds, wait = len(story) / SAMPLE_RATE, call.turns[0][0] - 1 - len(story) / SAMPLE_RATE
    print(f"  a story of {seconds:.0f} s was {'heard out' if wait >= 0 else 'CUT OFF'}, with {len(call.nods)} nods")
    return wait >= 0


def main() -> int:
    speech, failed = load_speech(Settings.model_construct()), False
    request = decode_mulaw(clip(REQUEST, VOICES[0]))
    start = CALLER_AT_SECONDS * SAMPLE_RATE
    print("Seconds of dead air, for a room that sounds from the start and for one that joins the caller's words")
    for name, room in rooms():
        cells = []
        for begins in (0, CALLER_AT_SECONDS + 1):
            line = room * (begins <= _TIME)
            line[start : start + len(request)] += request
            call = VirtualCall(speech, "open", question_seconds=2)
            call.hear(encode_mulaw(line), most_turns=99)
            theirs = (CALLER_AT_SECONDS, (start + len(request)) / SAMPLE_RATE)
            dead = longest_gap([*call.spoken, *call.nods], theirs)
            words = [turn.text for _, turn in call.turns if isinstance(turn, Said) and turn.text]
            heard = any("haircut" in text.lower() for text in words)
            invented = sum(bool(read(text, context_at("open")).task) for text in words if "hair" not in text.lower())
            failed |= dead > MOST_DEAD_SECONDS or invented > 0
            cells.append(
                f"{dead:4.1f} s, {'heard' if heard else 'not heard':9}, {invented} invented, {len(call.nods)} nods"
            )
        print(f"  {name:<36}", "   ".join(cells), flush=True)
    for voice in VOICES:
        failed |= not hears_a_story_out(speech, voice)
    speech.close()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
