"""Runs Moonshine over one stretch of audio: the likeliest tokens, and the chances of rivals to them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from receptionist.speech.codec import SAMPLE_RATE, Samples
from receptionist.speech.model_files import open_onnx

START, END = 1, 2

_MODEL_RATE = 16000
_SHORTEST_SAMPLES = SAMPLE_RATE // 5  # the convolutions need some length
_MOST_TOKENS_A_SECOND = 9
_HIDDEN = np.float32(-1e9)

Tokens = tuple[int, ...]
LogChances = NDArray[np.float32]  # a row for each token given, a column for each that could follow it


class Model:
    vocabulary_size = 32768

    def __init__(self, folder: Path) -> None:
        self.encoder, self.decoder = open_onnx(folder / "encoder.onnx"), open_onnx(folder / "decoder.onnx")
        self.audio_names = [output.name for output in self.encoder.get_outputs()]
        self.past_names = [name.replace("audio", "past") for name in self.audio_names]


class Decoding:
    """`tokens` ends with END unless the model ran on and on. `log_chances` has one entry for each."""

    def __init__(self, model: Model, samples: Samples, draft: Tokens = (), leaning: Samples | None = None) -> None:
        """`leaning` is added to every token's log chance when the best is chosen."""
        self.tokens: list[int] = []
        self.log_chances: list[float] = []
        self.silence_chance = 0.0  # the log chance of no words at all
        self.passes = 0
        self._model = model
        self._leaning = leaning
        padded = np.pad(samples, (0, max(_SHORTEST_SAMPLES - len(samples), 0)))
        audio = model.encoder.run(None, {"samples": soxr.resample(padded, SAMPLE_RATE, _MODEL_RATE)[None, None]})
        self._audio = dict(zip(model.audio_names, audio, strict=True))
        self._past = [each[:, :, :0] for each in audio]
        self._decode(draft, most_tokens=8 + _MOST_TOKENS_A_SECOND * len(samples) // SAMPLE_RATE)

    def score(self, rivals: Sequence[Tokens]) -> list[float]:
        """The log chance of each beginning. They are checked in one pass, as a tree whose branches see no other."""
        shared = 0
        while shared < len(self.tokens) - 1 and all(each[shared:-1][:1] == (self.tokens[shared],) for each in rivals):
            shared += 1
        stems = list(dict.fromkeys(each[:length] for each in rivals for length in range(shared, len(each))))
        sees = np.array([[stem[: len(other)] == other for other in stems] for stem in stems])
        rows, _ = self._run([(START, *stem)[-1] for stem in stems], [len(stem) for stem in stems], sees, shared)
        row_of = dict(zip(stems, rows, strict=True))
        before = sum(self.log_chances[:shared])
        return [before + sum(float(row_of[each[:at]][each[at]]) for at in range(shared, len(each))) for each in rivals]

    def _decode(self, draft: Tokens, most_tokens: int) -> None:
        """A draft only saves passes: each of its tokens is kept if it is the one that would have been chosen."""
        guess = draft
        while len(self.tokens) < most_tokens and self.tokens[-1:] != [END]:
            done, given = len(self.tokens), [(START, *self.tokens)[-1], *guess]
            rows, self._past = self._run(given, range(done, done + len(given)), np.tri(len(given), dtype=bool), done)
            for row, guessed in zip(rows, (*guess, None), strict=True):
                if not self.tokens:  # it would often end before the first word, above all of a phone number
                    self.silence_chance, row[END] = float(row[END]), _HIDDEN
                best = int((row if self._leaning is None else row + self._leaning).argmax())
                self.tokens.append(best)
                self.log_chances.append(float(row[best]))
                if best != guessed:
                    break
            guess = _rest_of(draft, self.tokens)

    def _run(
        self, tokens: Sequence[int], positions: Sequence[int], sees: NDArray[np.bool_], past_steps: int
    ) -> tuple[LogChances, list[Samples]]:
        self.passes += 1
        mask = np.zeros((len(tokens), past_steps + len(tokens)), np.float32)
        mask[:, past_steps:][~sees] = _HIDDEN
        past = {name: each[:, :, :past_steps] for name, each in zip(self._model.past_names, self._past, strict=True)}
        given = {"tokens": np.array([tokens], np.int64), "positions": np.array([positions], np.int64), "mask": mask}
        *present, log_chances = self._model.decoder.run(None, self._audio | past | given)
        return log_chances[0], present


def _rest_of(draft: Tokens, tokens: Sequence[int]) -> Tokens:
    """How the draft goes on from the last token, if it has that token at about the same place."""
    nearby = range(max(len(tokens) - 3, 0), min(len(tokens) + 3, len(draft)))
    places = [place for place in nearby if draft[place] == tokens[-1]]
    return draft[places[-1] + 1 :] if places else ()
