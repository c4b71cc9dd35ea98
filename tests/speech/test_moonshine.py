from dataclasses import replace

import numpy as np
import pytest

from receptionist.call.hints import by_sound
from receptionist.settings import Settings
from receptionist.speech.codec import decode_mulaw, encode_mulaw, silence
from receptionist.speech.engines import Hint, repeats_prompt, said_once, tidy
from receptionist.speech.local_models import local_models
from receptionist.speech.moonshine_decoder import END, Decoding, Model

SENTENCE = "I would like a haircut on Tuesday morning."
NAMES = Hint(("Haircut", "cut", "trim", "Maria"))
TIME = np.arange(16000) / 8000


@pytest.mark.speech
class TestRealModel:
    @pytest.fixture
    def said(self, real_speech):
        return lambda text: decode_mulaw(silence(0.3) + encode_mulaw(real_speech.voice.speak(text)) + silence(0.1))

    @pytest.mark.parametrize("draft", ["I would like a hair.", "Yes, book it, that is right, thank you very much."])
    def test_a_draft_right_or_wrong_changes_no_word(self, real_speech, said, draft):
        assert real_speech.recogniser.transcribe(said(SENTENCE), Hint(draft=draft)).text == SENTENCE

    def test_a_right_draft_takes_one_pass_and_rivals_are_scored_as_decoding_scores(self, said):
        model = Model(local_models(Settings(_env_file=None)).recogniser_folder())
        plain = Decoding(model, said(SENTENCE))
        assert Decoding(model, said(SENTENCE), tuple(plain.tokens[:-1])).passes == 1 < plain.passes
        own, cut_short = plain.score([tuple(plain.tokens), (*plain.tokens[:2], END)])
        assert own == pytest.approx(sum(plain.log_chances), abs=0.5) and cut_short < own - 3

    @pytest.mark.parametrize("hint", [NAMES, Hint(expects="digits")])
    @pytest.mark.parametrize(
        "sound",
        [
            np.sin(2 * np.pi * 1000 * TIME[:4000]),
            np.random.default_rng(1).normal(0, 0.4, 8000),
            sum(np.sin(2 * np.pi * each * 220 * 2 ** (TIME * 4 // 1 % 5 / 6) * TIME) / each for each in range(1, 6)),
        ],
        ids=["beep", "hiss", "tune"],
    )
    def test_a_sound_without_words_is_no_transcript(self, real_speech, sound, hint):
        assert real_speech.recogniser.transcribe(decode_mulaw(encode_mulaw(0.2 * sound)), hint).text == ""

    def test_a_known_name_wins_only_where_it_was_said(self, real_speech, said):
        hear = real_speech.recogniser.transcribe
        audio = said("I would like a balayage please.")
        assert "balayage" not in hear(audio, Hint()).text.lower()
        assert "balayage" in hear(audio, replace(NAMES, vocabulary=("Balayage",))).text.lower()
        others = Hint(("Jess",), customer_names=by_sound(["Tomasz Nowak", "Sara Johns"]))
        assert hear(said("My name is David Miller."), others).text == "My name is David Miller."

    def test_an_everyday_word_that_was_said_is_not_made_a_service(self, real_speech, said):
        assert "hacker" in real_speech.recogniser.transcribe(said("A hacker got into my email."), NAMES).text

    def test_a_chosen_voice_takes_over_and_one_that_cannot_be_had_does_not(self, real_speech):
        def greeting():
            return real_speech.synthesise("Hello.", "normal", "call", 0).result()

        usual = greeting()
        real_speech.choose_voice("missing.onnx").result()
        assert greeting() == usual
        real_speech.choose_voice("en_US-john-medium").result()
        assert greeting() != usual
        real_speech.choose_voice(None).result()
        assert greeting() == usual


@pytest.mark.parametrize(
    ("text", "is_prompt"), [("Haircut, cut, trim.", True), ("Cut, trim", True), ("Haircut.", False)]
)
def test_a_prompt_read_back_even_in_part_is_not_the_caller(text, is_prompt):
    assert repeats_prompt(text, ", ".join(NAMES.vocabulary)) == is_prompt


@pytest.mark.parametrize(
    ("text", "seconds", "kept"),
    [
        ("March 17 March 17 March 17 March 17 March", 1.2, "March 17."),
        ("How about the 12th? How about the 12th?", 1.3, "How about the 12th."),
        ("Eight, eight, eight, eight, eight", 0.6, "Eight."),
        ("Five, five, five.", 1.0, "Five, five, five."),
        ("Oh one, oh one.", 0.9, "Oh one, oh one."),
        ("Yes, yes, yes, no wait.", 0.9, "Yes, yes, yes, no wait."),
    ],
)
def test_words_that_repeat_more_often_than_would_fit_were_said_once(text, seconds, kept):
    assert said_once(text, seconds) == kept


def test_old_spellings_of_days_are_made_modern():
    assert tidy("To-day, or the day after to-morrow.") == "Today, or the day after tomorrow."


def test_the_whisper_setting_replaces_moonshine():
    assert "moonshine" in local_models(Settings(_env_file=None)).recogniser
    assert (
        local_models(Settings(_env_file=None, whisper_model="openai/whisper-tiny")).recogniser == "openai/whisper-tiny"
    )
