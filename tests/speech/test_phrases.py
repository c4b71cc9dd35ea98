import numpy as np
import pytest

from receptionist.speech import Speech
from receptionist.speech.clauses import split_clauses
from receptionist.speech.phrase_cache import PhraseCache
from receptionist.speech.pool import Priority


class CountingVoice:
    identity = "counting"

    def __init__(self):
        self.spoken = []

    def speak(self, text, pace="normal"):
        self.spoken.append(text)
        return np.full(80, 0.1, np.float32)


def run(folder, identity, fixed, said):
    voice = CountingVoice()
    speech = Speech(None, voice, None, PhraseCache(folder, identity))
    speech.warm(fixed).result()
    for clause in said:
        speech.synthesise(clause, "normal", "call", Priority.WAITED_FOR).result()
    speech.close()
    return voice.spoken


def test_fixed_phrases_outlive_a_restart_and_names_do_not(tmp_path):
    script = (["Hello there. What day?"], ["What day?", "Jane Doe.", "Jane Doe."])
    assert run(tmp_path, "one voice", *script) == ["Hello there.", "What day?", "Jane Doe."]
    assert run(tmp_path, "one voice", *script) == ["Jane Doe."]
    assert len(run(tmp_path, "another voice", *script)) == 3


def test_the_phrase_unused_for_longest_makes_room(tmp_path):
    cache = PhraseCache(tmp_path, "voice", most_bytes=20)
    cache.put("a", "normal", b"a" * 10)
    cache.put("b", "normal", b"b" * 10)
    cache.get("a", "normal")
    cache.put("c", "normal", b"c" * 10)
    assert [text for text in "abc" if cache.get(text, "normal")] == ["a", "c"]
    assert cache.get("a", "slow") is None


@pytest.mark.parametrize(
    "clauses",
    [
        ["That's a haircut,", "on Tuesday.", "Shall I book it?"],
        ["With Dr. Lee,", "at noon."],
        ["S, M, I, T, H."],
        ["At three p.m.", "Shall I book it?"],
        [],
    ],
)
def test_a_reply_is_cut_where_a_speaker_would_breathe(clauses):
    assert split_clauses(" ".join(clauses)) == clauses
