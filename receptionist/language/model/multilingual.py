"""A frozen encoder that knows some fifty languages, and a tagger that is only a small head on it.

A language that uses them adds about a megabyte to the package, and learns from every language's examples.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from receptionist.language.model.sentences import LazyModel, SentenceModel, Vector, hub_file, open_session
from receptionist.language.model.tagger import PROMPTS, Chances, Tagger
from receptionist.language.patterns import unaccented

_REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # the heads belong to these weights
_TABLE = "embeddings.word_embeddings.weight"
WIDTH, SPELLINGS = 384, 4096
_LAYERS, _HEADS = 12, 12
_EARLY_LAYER = 4  # the last layer blurs each word into the sentence; this one still tells them apart
_EARLY_SHARE = 0.35  # which makes its states as long as the last layer's
_MOST_WORDS, _MOST_PIECES_A_WORD = 80, 6
_WAIT_SECONDS = 60.0


class MultilingualModel(SentenceModel):
    """BERT in NumPy, which reads the published weights as they are and needs no PyTorch."""

    stricter_by = 0.1

    def __init__(self, fetch: bool = True) -> None:
        # safetensors gives its methods no types.
        stored: Any = safe_open(hub_file("model.safetensors", fetch, _REPOSITORY, _REVISION), "numpy")
        # The table of words is four fifths of the file. It stays on disk, and only the rows in use are read.
        self._table = stored.get_slice(_TABLE)
        self._weights = {
            name: np.ascontiguousarray(stored.get_tensor(name).T if "encoder" in name else stored.get_tensor(name))
            for name in stored.keys()  # noqa: SIM118 - not a dict
            if name != _TABLE
        }
        tokenizer = Tokenizer.from_file(hub_file("tokenizer.json", fetch, _REPOSITORY, _REVISION))
        tokenizer.padding = None
        encode = tokenizer.compile().encode
        self._start, self._end = encode("").ids
        self._pieces = lru_cache(maxsize=8192)(lambda word: list(encode(word[:40]).ids[1:-1]) or [self._end])
        self.of_words = lru_cache(maxsize=128)(lambda words: self.encode([words])[0])
        self.embed = lru_cache(maxsize=8192)(self._embed)

    def _embed(self, text: str) -> Vector:
        return self.of_words(tuple(text.lower().split()[:_MOST_WORDS]))[1]

    def encode(self, turns: Sequence[Sequence[str]]) -> list[tuple[Vector, Vector]]:
        """For each turn, its words' early and last states side by side, and its sentence vector."""
        weights = self._weights
        by_word = [[self._pieces(word)[:_MOST_PIECES_A_WORD] for word in words] for words in turns]
        ids = [[self._start, *(piece for word in words for piece in word), self._end] for words in by_word]
        spans = list(pairwise(np.cumsum([0, *map(len, ids)])))
        states = np.concatenate([self._table[piece : piece + 1] for each in ids for piece in each])
        states += np.concatenate([weights["embeddings.position_embeddings.weight"][: len(each)] for each in ids])
        early = states = self._normed(states + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for layer in range(_LAYERS):
            states = self._layer(states, f"encoder.layer.{layer}", spans)
            early = states if layer < _EARLY_LAYER else early
        both, encoded = np.concatenate([early, states], axis=1), []
        for words, (start, end) in zip(by_word, spans, strict=True):
            edges = pairwise(start + np.cumsum([1, *map(len, words)]))
            rows = np.array([both[a:b].mean(axis=0) for a, b in edges], np.float32).reshape(-1, 2 * WIDTH)
            mean = states[start:end].mean(axis=0)
            encoded.append((rows, mean / np.linalg.norm(mean)))
        return encoded

    def _layer(self, states: Vector, name: str, spans: list[tuple[int, int]]) -> Vector:
        query, key, value = (
            self._linear(states, f"{name}.attention.self.{part}").reshape(len(states), _HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        mixed = []
        for start, end in spans:
            scores = query[:, start:end] @ key[:, start:end].swapaxes(1, 2) / (WIDTH // _HEADS) ** 0.5
            odds = np.exp(scores - scores.max(axis=2, keepdims=True))
            mixed.append(odds / odds.sum(axis=2, keepdims=True) @ value[:, start:end])
        joined = np.concatenate(mixed, axis=1).swapaxes(0, 1).reshape(-1, WIDTH)
        states = states + self._linear(joined, f"{name}.attention.output.dense")
        states = self._normed(states, f"{name}.attention.output")
        wide = self._linear(states, f"{name}.intermediate.dense")
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        return self._normed(states + self._linear(wide, f"{name}.output.dense"), f"{name}.output")

    def _linear(self, states: Vector, name: str) -> Vector:
        return np.asarray(states @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])

    def _normed(self, states: Vector, name: str) -> Vector:
        states = states - states.mean(axis=1, keepdims=True)
        states /= np.sqrt((states * states).mean(axis=1, keepdims=True) + 1e-12)
        return np.asarray(states * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"])


MULTILINGUAL_MODEL = LazyModel(MultilingualModel, _REPOSITORY)


class HeadTagger(Tagger):
    """The head also sees how each word is spelled, so it reads plain turns even if the encoder cannot be fetched."""

    trust = 0.6

    def _load(self, folder: Path) -> None:
        self._session = open_session(folder / "head.onnx")

    def _sentences(self) -> SentenceModel | None:
        return MULTILINGUAL_MODEL.get(_WAIT_SECONDS)

    def _run(self, prompt: str, words: Sequence[str]) -> list[Chances]:
        words = tuple(word.lower() for word in words) or ("",)
        states, sentence = self._encoded(words)
        inputs = {
            "states": states,
            "sentence": sentence,
            "spellings": spellings(words),
            "prompt": PROMPTS.index(prompt),
        }
        *by_word, danger = self._session.run(None, {name: np.array([each]) for name, each in inputs.items()})
        return [*(each[0] for each in by_word), danger, for_matching(states)]

    def states(self, prompt: str, words: Sequence[str]) -> Vector:
        return for_matching(self._encoded(tuple(word.lower() for word in words))[0])

    def _encoded(self, words: tuple[str, ...]) -> tuple[Vector, Vector]:
        if isinstance(model := self._sentences(), MultilingualModel):
            return model.of_words(words)
        return np.zeros((len(words), 2 * WIDTH), np.float32), np.zeros(WIDTH, np.float32)


def for_matching(states: Vector) -> Vector:
    return states[:, WIDTH:] + _EARLY_SHARE * states[:, :WIDTH]


def spellings(words: Sequence[str]) -> list[list[int]]:
    """Each word, its beginning and its ending with any mark after it, hashed."""
    rows = []
    for word in words:
        bare = "".join(filter(str.isalnum, unaccented(word)))
        parts = (bare, f"{bare[:5]}-", f"-{bare[-2:]}" if word[-1:].isalnum() else word[-1:])
        rows.append([zlib.crc32(part.encode()) % SPELLINGS for part in parts])
    return rows
