"""Pipecat's Whisper service with our recogniser's settings: int8, greedy, a 10 s window and two threads."""

import math
import os
from types import SimpleNamespace
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray
from pipecat.services.whisper.stt import WhisperSTTService

_MODEL_RATE = 16000
_COLUMNS_A_SECOND = 100


class _ShortWindowModel(WhisperModel):
    """faster-whisper pads to 30 s whatever it is told, so this calls the model underneath."""

    def transcribe(self, audio: NDArray[np.float32], **_: Any) -> tuple[list[SimpleNamespace], None]:
        seconds = len(audio) / _MODEL_RATE
        columns = min(max(math.ceil(seconds) + 1, 10), 30) * _COLUMNS_A_SECOND
        heard = self.feature_extractor(audio)[:, :columns]
        features = np.full((len(heard), columns), heard.max() - 2, np.float32)  # the level of silence
        features[:, : heard.shape[1]] = heard
        tokenizer = Tokenizer(self.hf_tokenizer, self.model.is_multilingual, task="transcribe", language="en")
        (result,) = self.model.generate(
            self.encode(features),
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=1,
            max_length=min(448, 2 * (12 + math.ceil(8 * seconds))),
            return_scores=True,
            return_no_speech_prob=True,
        )
        # Our rule for noise. Pipecat's own, on no_speech_prob alone, would drop turns that we answer.
        is_noise = result.no_speech_prob > 0.6 and result.scores[0] < -1.0
        return [SimpleNamespace(text=tokenizer.decode(result.sequences_ids[0]), no_speech_prob=float(is_noise))], None


class TunedWhisperService(WhisperSTTService):
    def _load(self) -> None:
        threads = min(os.cpu_count() or 1, 2)
        self._model = _ShortWindowModel(self._settings.model, device="cpu", compute_type="int8", cpu_threads=threads)
