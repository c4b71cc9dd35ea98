"""Stores the vectors of callers' needs or questions, and of the owner's words for what meets each."""

from pathlib import Path

import numpy as np

from receptionist.language.model.known_pairs import KeyWords, vectors_of
from receptionist.language.model.sentences import SentenceModel
from training.examples import read_pairs

_NAMES_A_NEED = 4


def train(examples: Path, out: Path, model: SentenceModel, key_words: KeyWords | None) -> None:
    rows = read_pairs(examples)
    wanted = [names for _, names in rows]
    names = sorted({name for each in wanted for name in each})
    met_by = [[names.index(name) for name in (each * _NAMES_A_NEED)[:_NAMES_A_NEED]] for each in wanted]

    def vectors(texts: list[str]) -> np.ndarray:
        whole = vectors_of(texts, model, key_words)
        # Fifteen levels lose nothing that matters, and compress to a third. Beside key words the rest would round to 0.
        largest = 127 if key_words else 7
        return (whole / np.abs(whole).max(axis=1, keepdims=True) * largest).round().astype(np.int8)

    np.savez_compressed(
        out, needs=vectors([need for need, _ in rows]), names=vectors(names), met_by=np.array(met_by, np.int16)
    )
