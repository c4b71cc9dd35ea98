"""Trains the head that judges a clause by its vector from the sentence model."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from receptionist.language.model.sentences import SentenceModel
from receptionist.language.model.tagger import LABELS, clause_features
from training.businesses import read_businesses
from training.examples import Example, Varier, borrowed_examples, foreign_examples, needs_as_examples, split_examples

_PASSES, _HIDDEN = 24, 512


def train(examples_folder: Path, out: Path, held_out: float, model: SentenceModel) -> None:
    torch.manual_seed(0)
    examples, unseen = split_examples(examples_folder, held_out, random.Random(0))
    if borrowed := borrowed_examples(examples_folder):
        # Its own count twice beside the many borrowed, the second time as a recogniser or a hurried thumb gives them.
        examples = [*examples, *map(Varier(examples, examples_folder / "swaps.list", random.Random(0)).vary, examples)]
        examples += borrowed
    else:
        examples += foreign_examples(examples_folder, random.Random(0))
    examples += needs_as_examples(examples_folder, random.Random(0))
    examples += [turn for each in read_businesses(examples_folder / "businesses") for turn in each.turns]
    features, labels = _tensors(examples, model)
    first, second = nn.Linear(features.shape[1], _HIDDEN), nn.Linear(_HIDDEN, len(LABELS))
    head = nn.Sequential(nn.Dropout(0.15), first, nn.ReLU(), nn.Dropout(0.3), second)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, _PASSES * -(-len(labels) // 256))
    for _ in range(_PASSES):
        for batch in torch.randperm(len(labels)).split(256):
            nn.functional.cross_entropy(head(features[batch]), labels[batch], label_smoothing=0.02).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    if unseen:
        features, labels = _tensors(unseen, model)
        print(f"Held-out clauses judged right: {(head.eval()(features).argmax(1) == labels).float().mean():.1%}")
    weights = {"hidden": first.weight.T, "hidden_bias": first.bias, "out": second.weight.T, "out_bias": second.bias}
    np.savez(out, **{name: weight.detach().half().numpy() for name, weight in weights.items()})


def _tensors(examples: Sequence[Example], model: SentenceModel) -> tuple[Tensor, Tensor]:
    features, labels = [], []
    for example in examples:
        for place, clause in enumerate(example.clauses):
            vector = model.embed(" ".join(word.text for word in clause.words).lower())
            features.append(clause_features(vector, example.prompt, place, len(example.clauses)))
            labels.append(LABELS.index(clause.label))
    return torch.tensor(np.stack(features)), torch.tensor(labels)
