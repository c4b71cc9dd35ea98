"""Text to speech on this machine, with Piper."""

import json
import re
from pathlib import Path

import numpy as np
import piper
import soxr

from receptionist.speech.codec import SAMPLE_RATE, Samples
from receptionist.speech.engines import Pace
from receptionist.speech.model_files import SpeechError, hub_file, open_onnx

_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)")
_LENGTH_SCALES: dict[Pace, float] = {"normal": 1.0, "slow": 1.3}
_SENTENCE_GAP = np.zeros(SAMPLE_RATE // 4, np.float32)
_LOUDNESS = 0.1  # RMS of -20 dB, the usual level of speech on a phone line
_EDGE_SAMPLES = SAMPLE_RATE // 100


class PiperVoice:
    def __init__(self, name: str) -> None:
        """`name` is a voice of rhasspy/piper-voices, such as en_US-john-medium, or the path of an .onnx file."""
        self.name = ""
        self.become(name)

    def become(self, name: str) -> None:
        """If the other voice cannot be had, this one stays."""
        if name == self.name:
            return
        model, config = voice_files(name)
        self._piper = piper.PiperVoice(
            session=open_onnx(model), config=piper.PiperConfig.from_dict(json.loads(config.read_bytes()))
        )
        self.name, self.identity = name, f"piper {name} {model.stat().st_size}"

    def speak(self, text: str, pace: Pace = "normal") -> Samples:
        # Without noise the same words always sound the same, so cached and fresh clauses match.
        style = piper.SynthesisConfig(
            length_scale=_LENGTH_SCALES[pace] * self._piper.config.length_scale, noise_scale=0.0, noise_w_scale=0.0
        )
        pieces: list[Samples] = []
        # Piper reads what stands in double brackets as phonemes.
        for sentence in self._piper.synthesize(text.replace("[", " ").replace("]", " "), style):
            samples = soxr.resample(sentence.audio_float_array, sentence.sample_rate, SAMPLE_RATE)
            pieces += [_SENTENCE_GAP, levelled(trimmed(samples))]
        return np.concatenate(pieces[1:]) if pieces else np.zeros(0, np.float32)


def voice_files(name: str, fetch: bool = True) -> tuple[Path, Path]:
    if name.endswith(".onnx"):
        model, config = Path(name).expanduser(), Path(f"{name}.json").expanduser()
        if not (model.is_file() and config.is_file()):
            raise SpeechError(f"The voice needs both {model} and {config}.")
        return model, config
    if not (match := _VOICE_NAME.fullmatch(name)):
        raise SpeechError(f"{name!r} is not a Piper voice. Give a name such as en_US-john-medium, or an .onnx file.")
    stem = "{language}/{locale}/{speaker}/{quality}/".format_map(match.groupdict()) + name
    repository = "rhasspy/piper-voices"
    return hub_file(repository, f"{stem}.onnx", fetch), hub_file(repository, f"{stem}.onnx.json", fetch)


def trimmed(samples: Samples) -> Samples:
    """Without the silence at its edges, and faded there so that joins do not click."""
    audible = np.flatnonzero(np.abs(samples) > 0.01)
    if not audible.size:
        return samples[:0]
    kept = samples[max(audible[0] - 2 * _EDGE_SAMPLES, 0) : audible[-1] + 3 * _EDGE_SAMPLES]
    ramp = np.minimum(np.arange(len(kept), dtype=np.float32) / _EDGE_SAMPLES, 1)
    return np.asarray(kept * ramp * ramp[::-1], np.float32)


def levelled(samples: Samples) -> Samples:
    if not samples.any():
        return samples
    gain = min(_LOUDNESS / float(np.sqrt(np.mean(samples**2))), 0.95 / float(np.abs(samples).max()))
    return samples * np.float32(gain)
