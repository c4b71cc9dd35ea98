"""Trains the head that tells a whole turn from the beginning of one. Every example gives both."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from receptionist.language.model.endings import HASHED_ENDINGS, ending_features, hashed_endings, spoken_words
from receptionist.language.model.sentences import SentenceModel
from training.examples import Clause, Example, Varier, Word, split_examples

_PASSES, _HIDDEN, _BATCH = 10, 128, 256
_TIMES_A_PLAIN_TURN, _TIMES_ANY_OTHER = 8, 2
_TIMES_BY_PROMPT = {"when": 3, "name": 3, "service": 3}  # these have few examples, and many of a call's turns
_NEVER_TIMED = ("message", "number", "confirm")  # their silence is fixed

Row = tuple[list[str], str, bool]  # the words, the prompt, and whether more follows


def train(examples_folder: Path, out: Path, held_out: float, model: SentenceModel) -> None:
    chance = random.Random(0)
    examples, unseen = split_examples(examples_folder, held_out, chance)
    varier = Varier(examples, examples_folder / "swaps.list", chance)
    plain = list(_plain_turns(examples_folder / "plain_turns.list"))
    again = [each for each in examples for _ in range(_TIMES_BY_PROMPT.get(each.prompt, _TIMES_ANY_OTHER) - 1)]
    varied = [varier.vary(each) for each in again + plain * (_TIMES_A_PLAIN_TURN - 1)]
    features, endings, goes_on = _tensors([*examples, *plain, *varied], model, chance)
    weights = _evening_weights(features, goes_on)
    torch.manual_seed(0)
    first, second = nn.Linear(features.shape[1], _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
    by_ending = nn.Embedding.from_pretrained(torch.zeros(HASHED_ENDINGS, 1), freeze=False)
    head = nn.Sequential(nn.Dropout(0.4), first, nn.ReLU(), nn.Dropout(0.3), second)

    def odds(features: Tensor, endings: Tensor) -> Tensor:
        return (head(features) + by_ending(endings).sum(1))[:, 0]

    optimiser = torch.optim.AdamW([*head.parameters(), by_ending.weight], weight_decay=0.5, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, _PASSES * -(-len(goes_on) // _BATCH))
    for _ in range(_PASSES):
        for batch in torch.randperm(len(goes_on)).split(_BATCH):
            guesses = odds(features[batch], endings[batch])
            nn.functional.binary_cross_entropy_with_logits(guesses, goes_on[batch], weights[batch]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    head.eval()
    if unseen:
        features, endings, goes_on = _tensors(unseen, model, chance)
        print(f"Held-out endings judged right: {((odds(features, endings) > 0) == goes_on.bool()).float().mean():.1%}")
    stored = {"hidden": first.weight.T, "hidden_bias": first.bias, "out": second.weight[0]}
    stored["by_ending"] = by_ending.weight[:, 0]
    np.savez(out, **{name: weight.detach().half().numpy() for name, weight in stored.items()})


def _evening_weights(features: Tensor, goes_on: Tensor) -> Tensor:
    """Beginnings are shorter than wholes, so the head would learn to wait after every short turn."""
    lengths = (2 * features[:, -1]).round()  # that feature is a logarithm
    weights = torch.ones_like(goes_on)
    for length in lengths.unique():
        for label in (0, 1):
            alike = (lengths == length) & (goes_on == label)
            weights[alike] = (lengths == length).sum() / (2 * alike.sum().clamp(min=1))
    return weights


def _plain_turns(path: Path) -> Iterator[Example]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            prompt, _, text = line.partition(" | ")
            yield Example(prompt, (Clause("give", tuple(map(Word, text.split()))),))


def _rows(example: Example, chance: random.Random) -> Iterator[Row]:
    """The whole, a beginning that stops anywhere, and often one that stops between clauses, where people pause most."""
    clauses = [spoken_words(" ".join(word.text for word in clause.words)) for clause in example.clauses]
    words = [word for clause in clauses for word in clause]
    if not words or example.prompt in _NEVER_TIMED or example.clauses[0].label == "foreign":
        return
    yield words, example.prompt, False
    stops = set(chance.sample(range(1, len(words)), min(len(words) - 1, 1 + (len(words) > 9))))
    stops |= {stop for stop in accumulate(map(len, clauses)) if 0 < stop < len(words) and chance.random() < 0.3}
    for stop in sorted(stops):
        yield words[:stop], example.prompt, True


def _tensors(examples: Sequence[Example], model: SentenceModel, chance: random.Random) -> list[Tensor]:
    rows = [row for example in examples for row in _rows(example, chance)]
    features = np.stack([ending_features(words, prompt, model) for words, prompt, _ in rows])
    endings = [hashed_endings(words) for words, _, _ in rows]
    return [torch.tensor(features), torch.tensor(endings), torch.tensor([float(more) for *_, more in rows])]
