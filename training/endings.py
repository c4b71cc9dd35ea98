"""Trains the head that tells a whole turn from the beginning of one. Most examples give both."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from receptionist.language.model.endings import HASHED_PHRASES, ending_features, hashed_phrases, spoken_words
from receptionist.language.model.sentences import SentenceModel
from training.examples import Example, split_examples

_PASSES, _HIDDEN, _BATCH = 8, 128, 256
_TIMES_A_PAUSED_TURN = 8  # they are few, but only they show where people really stop
_NEVER_TIMED = ("message", "number")  # their silence is fixed
_ASKS_FOR_NOTHING = {"hello", "story", "chat", "new", "returning", "wait", "maybe"}
_TELLS_A_TROUBLE = {"need", "complain"}


class Row(NamedTuple):
    words: list[str]
    prompt: str
    goes_on: bool
    weight: float = 1.0


def train(examples_folder: Path, out: Path, held_out: float, model: SentenceModel) -> None:
    chance = random.Random(0)
    examples, unseen = split_examples(examples_folder, held_out, chance)
    paused = list(_paused_turns(examples_folder / "paused_turns.list"))
    rows = [*paused, *(row for example in examples for row in _rows(example, chance))]
    features, phrases, goes_on, weights = _tensors(rows, model)
    lessons = torch.tensor([*range(len(rows)), *list(range(len(paused))) * (_TIMES_A_PAUSED_TURN - 1)])
    torch.manual_seed(0)
    first, second = nn.Linear(features.shape[1], _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
    by_phrase = nn.Embedding.from_pretrained(torch.zeros(HASHED_PHRASES + 1, 1), False, padding_idx=HASHED_PHRASES)
    head = nn.Sequential(nn.Dropout(0.4), first, nn.ReLU(), nn.Dropout(0.3), second)

    def odds(features: Tensor, phrases: Tensor) -> Tensor:
        return (head(features) + by_phrase(phrases).sum(1))[:, 0]

    optimiser = torch.optim.AdamW([*head.parameters(), by_phrase.weight], weight_decay=0.4, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, _PASSES * -(-len(lessons) // _BATCH))
    for _ in range(_PASSES):
        for batch in lessons[torch.randperm(len(lessons))].split(_BATCH):
            guesses = odds(features[batch], phrases[batch])
            nn.functional.binary_cross_entropy_with_logits(guesses, goes_on[batch], weights[batch]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    head.eval()
    if unseen:
        features, phrases, goes_on, _ = _tensors([row for each in unseen for row in _rows(each, chance)], model)
        print(f"Held-out endings judged right: {((odds(features, phrases) > 0) == goes_on.bool()).float().mean():.1%}")
    stored = {"hidden": first.weight.T, "hidden_bias": first.bias, "out": second.weight[0]}
    stored["by_phrase"] = by_phrase.weight[:HASHED_PHRASES, 0]
    np.savez(out, **{name: weight.detach().half().numpy() for name, weight in stored.items()})


def _paused_turns(path: Path) -> Iterator[Row]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            prompt, _, text = line.partition(" | ")
            stretches = list(accumulate(map(spoken_words, text.split("/"))))
            yield from (Row(words, prompt, words is not stretches[-1]) for words in stretches)


def _rows(example: Example, chance: random.Random) -> Iterator[Row]:
    """A turn is over once it has come to its point.

    So a story that was written as a whole turn is not learned as one, nor a request that a further clause happens to
    follow as a beginning. Either would blur the two cases that the head is there to tell apart.
    """
    clauses = [spoken_words(" ".join(word.text for word in clause.words)) for clause in example.clauses]
    words, prompt = list(chain(*clauses)), example.prompt
    if not words or prompt in _NEVER_TIMED or example.danger or example.clauses[0].label == "foreign":
        return
    stops, acts = list(accumulate(map(len, clauses))), set[str]()
    idle = _ASKS_FOR_NOTHING | ({"give"} if prompt == "open" else set())  # "this is Ann"
    for clause, stop in zip(example.clauses, stops, strict=True):
        acts.add(clause.label)
        has_a_point = not acts <= idle | _TELLS_A_TROUBLE
        if 0 < stop < len(words) and not has_a_point:
            yield Row(words[:stop], prompt, True)
    if not acts <= idle:
        yield Row(words, prompt, False, 1 if has_a_point else 0.1)  # a trouble may be all that they say
    if within_a_clause := [stop for stop in range(1, len(words)) if stop not in stops]:
        yield Row(words[: chance.choice(within_a_clause)], prompt, True, 0.5)  # some of these sound whole


def _tensors(rows: Sequence[Row], model: SentenceModel) -> list[Tensor]:
    features = np.stack([ending_features(row.words, row.prompt, model) for row in rows])
    phrases = [torch.tensor(hashed_phrases(row.words)) for row in rows]
    return [
        torch.from_numpy(features),
        nn.utils.rnn.pad_sequence(phrases, batch_first=True, padding_value=HASHED_PHRASES),
        torch.tensor([float(row.goes_on) for row in rows]),
        torch.tensor([float(row.weight) for row in rows]),
    ]
