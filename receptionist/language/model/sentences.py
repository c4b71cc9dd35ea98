"""Whole phrases as vectors, for matching needs to services and questions to answers."""

import logging
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer

from receptionist.language.meaning import Need, Term

log = logging.getLogger(__name__)

Vector = NDArray[np.float32]
KeyWords = Callable[[str], Iterable[str]]

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the thresholds belong to these weights
_WAIT_IN_A_TURN_SECONDS = 3.0
_FITS, _FITS_IF_CLEARLY_BEST, _MAY_FIT = 0.44, 0.36, 0.29
_FITS_AS_WELL, _CLEARLY_BEST = 0.035, 0.08  # how far behind the best another service is
_LIKE_NEEDS, _SHARPNESS = 20, 15
_DIRECT, _BY_KIND = 1.22, 0.8
_HASHED_WORDS = 2048


def open_session(path: Path | str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class SentenceModel:
    stricter_by = 0.0  # how much more alike than this model another finds unrelated phrases

    def __init__(self, fetch: bool = True) -> None:
        self._session = open_session(hub_file("onnx/model_quantized.onnx", fetch))
        tokenizer = Tokenizer.from_file(hub_file("tokenizer.json", fetch))
        tokenizer.padding = None  # it would count in the mean; the file's cut at 128 tokens stays
        self._tokenizer = tokenizer.compile()
        self.embed = lru_cache(maxsize=8192)(self._embed)  # the business's own words come up in every turn

    def states(self, text: str) -> Vector:
        """A row for each piece. One text a run: in a batch, quantisation would let its neighbours change it."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self._session.run(None, inputs)[0][0], dtype=np.float32)

    def _embed(self, text: str) -> Vector:
        """A unit vector."""
        mean = self.states(text).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def hub_file(name: str, fetch: bool, repository: str = _REPOSITORY, revision: str = _REVISION) -> str:
    with suppress(LocalEntryNotFoundError, ValueError):
        return str(hf_hub_download(repository, name, revision=revision, local_files_only=True))
    return str(hf_hub_download(repository, name, revision=revision, local_files_only=not fetch))


class LazyModel:
    """Loads in the background from the first request on, so that a slow download holds no caller for long."""

    def __init__(self, load: Callable[[], SentenceModel] = SentenceModel, name: str = _REPOSITORY) -> None:
        self._load, self._name = load, name
        self._model: SentenceModel | None = None
        self._lock = threading.Lock()
        self._started: float | None = None
        self._settled = threading.Event()

    def get(self, wait_seconds: float = _WAIT_IN_A_TURN_SECONDS) -> SentenceModel | None:
        """The wait counts from the start of loading, so later callers do not each pay it again."""
        with self._lock:
            if self._started is None:
                self._started = time.monotonic()
                threading.Thread(target=self._run, name="sentence-model", daemon=True).start()
            remaining = self._started + wait_seconds - time.monotonic()
        self._settled.wait(max(0.0, remaining))
        return self._model

    def _run(self) -> None:
        try:
            self._model = self._load()
        except Exception as error:  # the hub's client, its HTTP library and the runtime share no base
            log.warning(
                "Could not load %s (%s). Until a restart, needs and questions are matched by their words alone.",
                self._name,
                type(error).__name__,
            )
        finally:
            self._settled.set()


SHARED_MODEL = LazyModel()


class KnownNeeds:
    """The examples' needs, each with the names of services that meet it. `training/needs.py` writes the file."""

    def __init__(self, path: Path, model: LazyModel, key_words: KeyWords | None) -> None:
        self._model, self._key_words = model, key_words
        with np.load(path) as stored:
            self._needs, self._names = (stored[key].astype(np.float32) for key in ("needs", "names"))
            self._met_by = stored["met_by"]  # each row holds indexes of names, the most fitting first
        self._needs /= np.linalg.norm(self._needs, axis=1, keepdims=True)
        self._names /= np.linalg.norm(self._names, axis=1, keepdims=True)

    def fitting(self, wordings: list[str], services: list[Term]) -> Need:
        """The service that meets a need, or two that are too close to call.

        A service fits if it is like the need itself, or if it is like the services that meet needs of that kind.
        """
        model = self._model.get()
        if model is None or not services:
            return Need()
        said = need_vectors([words.lower() for words in wordings], model, self._key_words)
        likeness = np.einsum("nd,sd->ns", self._needs, said).max(axis=1)
        nearest = likeness.argsort()[::-1][:_LIKE_NEEDS]
        weights = np.exp(_SHARPNESS * likeness[nearest])
        weights *= likeness[nearest[0]] / weights.sum()
        # "Teeth cleaned" is like anything that is said of a tooth, so the closer an example is, the less that counts.
        direct = _DIRECT - float(likeness[nearest[0]])
        rank = 0.95 ** np.arange(self._met_by.shape[1])
        scores = {}
        for service in services:
            own = need_vectors([*map(str.lower, service.names), *described(service)], model, self._key_words)
            votes = ((self._names[self._met_by[nearest]] @ own.T).max(axis=2) * rank).max(axis=1)
            scores[service.id] = direct * float((said @ own.T).max()) + _BY_KIND * float(weights @ votes)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        is_clear = scores[best[0]] - scores[best[-1]] >= _CLEARLY_BEST
        is_a_guess = scores[best[0]] < (_FITS_IF_CLEARLY_BEST if is_clear else _FITS)
        enough = max(_MAY_FIT, scores[best[0]] - _FITS_AS_WELL)
        fitting = tuple(each for each in best if scores[each] >= enough)
        return Need(fitting, is_a_guess and bool(fitting))


def need_vectors(texts: list[str], model: SentenceModel, key_words: KeyWords | None) -> Vector:
    """With `key_words`, half of a likeness is by shared words, for a model that takes "tinte" to be like "corte"."""
    vectors = np.stack([*map(model.embed, texts)])
    if key_words is None:
        return vectors
    hashed = np.zeros((len(texts), _HASHED_WORDS), np.float32)
    for row, text in zip(hashed, texts, strict=True):
        places = list({zlib.crc32(word.encode()) % _HASHED_WORDS for word in key_words(text)})
        row[places] = max(1, len(places)) ** -0.5
    return np.concatenate([vectors, hashed], axis=1) * np.float32(0.5**0.5)


def described(service: Term) -> list[str]:
    """A description is often a list, and a need is like one thing on it."""
    parts = [service.description, *service.description.replace(";", ",").replace(".", ",").split(",")]
    return [part.strip().lower() for part in dict.fromkeys(parts) if part.strip()]
