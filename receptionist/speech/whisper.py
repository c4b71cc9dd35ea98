"""Speech to text on this machine in any of Whisper's languages."""

import math
from pathlib import Path

import ctranslate2
import numpy as np
import soxr
from tokenizers import Tokenizer

from receptionist.speech.codec import SAMPLE_RATE, Samples
from receptionist.speech.engines import Hint, Transcript, repeats_prompt, tidy
from receptionist.speech.lone_digits import DIGIT_WORDS, DIGITS_PROMPT, with_lone_digit
from receptionist.speech.whisper_endings import JOINING_WORDS, is_a_bare_day, with_trailing_off

_MODEL_RATE = 16000
_FFT_SAMPLES = 400
_HOP_SAMPLES = 160
# Whisper was trained on 30 s windows. Ten are as accurate at a fifth of the cost; fewer make it repeat itself.
_SHORTEST_WINDOW_SECONDS = 10
_LONGEST_WINDOW_SECONDS = 30
_LONGEST_LONE_WORD_SECONDS = 2
_LONGEST_BARE_DAY_SECONDS = 2.5
_MOST_PROMPT_TOKENS = 60  # each one costs time on every turn


class Whisper:
    uses_drafts = False

    def __init__(self, folder: Path, language: str = "en", *, workers: int = 1, threads: int = 2) -> None:
        self._is_english = language == "en"  # the help with digits and endings is made of English words
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", inter_threads=workers, intra_threads=threads
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._filters = _mel_filters(self._model.n_mels)
        choice = [f"<|{language}|>", "<|transcribe|>"] if self._model.is_multilingual else []
        self._task = self._tokens("".join(["<|startoftranscript|>", *choice, "<|notimestamps|>"]))
        self._digit_tokens = [
            [self._tokens(f" {form}")[0] for form in (word, word.title(), value)]
            for value, word in enumerate(DIGIT_WORDS)
        ]
        self._joining_tokens = [self._tokens(f" {word}")[0] for word in JOINING_WORDS]

    def transcribe(self, samples: Samples, hint: Hint) -> Transcript:
        text = self._words(samples, hint if self._is_english else Hint(hint.vocabulary))
        is_prompt = text.lower().startswith("digits") or repeats_prompt(text, ", ".join(hint.vocabulary))
        return Transcript("" if is_prompt or text == DIGITS_PROMPT.partition(" ")[2] else text)

    def language_odds(self, samples: Samples) -> dict[str, float]:
        (odds,) = self._model.detect_language(ctranslate2.StorageView.from_array(self._features(samples)))
        return {token.strip("<|>"): chance for token, chance in odds}

    def _words(self, samples: Samples, hint: Hint) -> str:
        if not samples.any():
            return ""
        seconds = len(samples) / SAMPLE_RATE
        prompt = [*self._prompt(hint), *self._task]
        most_tokens = 12 + math.ceil(8 * seconds)
        may_be_one_digit = hint.expects == "digits" and seconds <= _LONGEST_LONE_WORD_SECONDS
        may_trail_off = hint.expects == "day_and_time" and seconds <= _LONGEST_BARE_DAY_SECONDS
        (result,) = self._model.generate(
            ctranslate2.StorageView.from_array(self._features(samples)),
            [prompt],
            beam_size=1,
            max_length=min(448, 2 * max(most_tokens, len(prompt))),  # CTranslate2 generates half of this at most
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=may_be_one_digit or may_trail_off,
        )
        # Noise yields invented sentences, but real digits also score high as "no speech": both signs must agree.
        if result.no_speech_prob > 0.6 and result.scores[0] < -1.0:
            return ""
        text = tidy(self._tokenizer.decode(result.sequences_ids[0], skip_special_tokens=True))
        if may_trail_off and is_a_bare_day(text):
            return with_trailing_off(text, self._joining_chances(result.sequences_ids[0], result.logits[0]))
        if not (may_be_one_digit and text):
            return text
        logits = np.array(result.logits[0][0]).ravel()
        return with_lone_digit(text, np.exp(logits[self._digit_tokens] - logits.max()).sum(axis=1).tolist())

    def _joining_chances(self, tokens: list[int], logits: list[ctranslate2.StorageView]) -> list[float]:
        """For each step from the last word on."""
        pieces = [self._tokenizer.decode([token], skip_special_tokens=True) for token in tokens]
        last_word = max(step for step, piece in enumerate(pieces) if any(map(str.isalnum, piece)))
        steps = (np.array(step).ravel() for step in logits[last_word:])
        weights = (np.exp(step - step.max()) for step in steps)
        return [float(each[self._joining_tokens].sum() / each.sum()) for each in weights]

    def _prompt(self, hint: Hint) -> list[int]:
        """No example of a day or a time: it would leak into transcripts."""
        if hint.expects == "digits":
            return self._tokens(f"<|startofprev|> {DIGITS_PROMPT}")
        if not hint.vocabulary:
            return []
        return self._tokens(f"<|startofprev|> {', '.join(hint.vocabulary)}.")[:_MOST_PROMPT_TOKENS]

    def _tokens(self, text: str) -> list[int]:
        return [int(token) for token in self._tokenizer.encode(text, add_special_tokens=False).ids]

    def _features(self, samples: Samples) -> Samples:
        """The log-mel spectrogram. The padding is silent, so it is filled in and not computed."""
        audio = soxr.resample(samples[: _LONGEST_WINDOW_SECONDS * SAMPLE_RATE], SAMPLE_RATE, _MODEL_RATE)
        seconds = min(max(math.ceil(len(audio) / _MODEL_RATE) + 1, _SHORTEST_WINDOW_SECONDS), _LONGEST_WINDOW_SECONDS)
        columns = seconds * _MODEL_RATE // _HOP_SAMPLES
        padded = np.pad(audio, (_FFT_SAMPLES // 2, _FFT_SAMPLES))
        frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT_SAMPLES)[::_HOP_SAMPLES][:columns]
        power = np.abs(np.fft.rfft(frames * np.hanning(_FFT_SAMPLES + 1)[:-1])).astype(np.float32) ** 2
        # einsum keeps clear of BLAS, whose threads would go on spinning while the model needs the cores.
        levels = np.log10(np.einsum("mf,tf->mt", self._filters, power).clip(min=1e-10))
        floor = levels.max() - 8
        features = np.full((1, len(levels), columns), floor, np.float32)
        features[0, :, : len(frames)] = levels.clip(min=floor)
        return features / np.float32(4) + np.float32(1)


def _mel_filters(bands: int) -> Samples:
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz (15 mel), then 27 mel for each factor of 6.4."""
    mels = np.linspace(0, 15 + 27 * math.log(_MODEL_RATE / 2000, 6.4), bands + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))[:, None]
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = np.fft.rfftfreq(_FFT_SAMPLES, 1 / _MODEL_RATE)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clip(min=0)
    return np.asarray(triangles * 2 / (high - low), np.float32)
