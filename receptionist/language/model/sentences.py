"""The untouched sentence model, which gives a second opinion on each clause and on whether a turn has ended."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer

log = logging.getLogger(__name__)

Vector = NDArray[np.float32]

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the thresholds belong to these weights
_WAIT_IN_A_TURN_SECONDS = 3.0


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
                "Could not load %s (%s). Until a restart, callers are understood less well.",
                self._name,
                type(error).__name__,
            )
        finally:
            self._settled.set()


SHARED_MODEL = LazyModel()
