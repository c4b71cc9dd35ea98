"""The head that picks a service or an answer for a caller's words, and what it is asked on an example business."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from receptionist.language.model.matching import KINDS, hashed_stems, words_of
from receptionist.language.model.multilingual import MultilingualModel, for_matching
from receptionist.language.model.tagger import PLEASANTRIES, QUESTIONS
from training.businesses import Business, pairs_as_businesses, read_businesses
from training.examples import Example
from training.network import WIDTH

_RANK, _STEMS, _STEM_WIDTH = 32, 8192, 64
_PASSES_ALONE, _BORROWED = 5, 30
_SCALE = 10  # likenesses lie between 0 and 1, and the scores need a wider range

Read = Callable[[str, list[tuple[str, ...]]], list[Tensor]]  # the states of each text's words, given a prompt
Judged = tuple[Tensor, Tensor]  # for each stretch, the scores and the right shares: nothing, unlisted, then the entries


class _Head(nn.Module):
    def __init__(self, may_be_unlisted: bool) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(WIDTH, _RANK) / WIDTH**0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, WIDTH))
        self.marks = nn.Parameter(torch.zeros(WIDTH, 3))  # a word's weight, and its votes for nothing and for unlisted
        self.mix = nn.Parameter(torch.tensor([1.1, 0.6, 0.3, 0.3]))
        self.neither = nn.Parameter(torch.tensor([0.6, 0.6 if may_be_unlisted else -100]))

    def forward(self, said: list[tuple[Tensor, Tensor]], entries: list[tuple[Tensor, Tensor]]) -> Tensor:
        words, weights, whole, stems, neither = self._side(said)
        their_words, their_weights, their_whole, their_stems, _ = self._side(entries)
        # Only real words are compared, since most of a padded batch is padding.
        filled, theirs_filled = stems >= 0, their_stems >= 0
        whose, whose_theirs = filled.nonzero()[:, 0], theirs_filled.nonzero()[:, 0]
        alike = words[filled] @ their_words[theirs_filled].T
        shared = _best(stems[filled][:, None] == their_stems[theirs_filled], whose_theirs)
        by_word = functional.one_hot(whose).T * weights[filled]
        by_their_word = functional.one_hot(whose_theirs).T * their_weights[theirs_filled]
        features = (
            whole @ their_whole.T,
            by_word @ _best(alike, whose_theirs),
            (by_their_word @ _best(alike.T, whose)).T,
            by_word @ (shared / shared.sum(1, keepdim=True).clamp(min=1)),
        )
        return torch.cat([neither, _SCALE * torch.stack(features, 2) @ self.mix], 1)

    def _side(self, texts: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, ...]:
        states = pad_sequence([each for each, _ in texts], batch_first=True)
        stems = pad_sequence([each for _, each in texts], batch_first=True, padding_value=-1)
        vectors, marks = states + states @ self.down @ self.up, states @ self.marks
        weights = marks[..., 0].masked_fill(stems < 0, -1e4).softmax(1)
        whole = functional.normalize((weights[..., None] * vectors).sum(1), dim=1)
        neither = (weights[..., None] * marks[..., 1:]).sum(1) + _SCALE * self.neither
        return functional.normalize(vectors, dim=2), weights, whole, stems, neither


def _best(alike: Tensor, whose: Tensor) -> Tensor:
    """Each row's highest value among the columns of each text."""
    lowest = torch.full((len(alike), int(whose[-1]) + 1), -1.0)
    return lowest.scatter_reduce(1, whose.expand_as(alike), alike.float(), "amax")


class MatchingHeads(nn.Module):
    def __init__(self, learns_stems: bool = False) -> None:
        super().__init__()
        self.stems = nn.Parameter(torch.zeros(_STEMS, _STEM_WIDTH)) if learns_stems else None
        self.heads = nn.ModuleDict({kind: _Head(may_be_unlisted=kind == "work") for kind in KINDS})

    def groups(self) -> list[dict[str, object]]:
        """For the optimiser."""
        rates = {"down": 5e-4, "up": 5e-4, "marks": 2e-3, "mix": 1e-2, "neither": 1e-2}
        groups = [{"params": [getattr(each, key) for each in self.heads.values()], "lr": rates[key]} for key in rates]
        return groups if self.stems is None else [*groups, {"params": [self.stems], "lr": 2e-2}]

    def forward(self, business: Business, states: Sequence[Tensor], read: Read) -> list[Judged]:
        """`states` are those of the words of each of the business's turns."""
        judged = []
        turns = self._with_stems(states, [[word.text for word in turn.words] for turn in business.turns])
        for kind, listed in zip(KINDS, (business.services, business.answers), strict=True):
            if not (texts := [words_of(each) for each in listed]):
                continue
            entries = self._with_stems(read(kind, texts), texts)
            said, shares = [], []
            for turn, (its_states, stems) in zip(business.turns, turns, strict=True):
                for places, targets in _stretches(turn, kind):
                    said.append((its_states[places], stems[places]))
                    shares.append(torch.zeros(len(texts) + 2))
                    shares[-1][[target + 1 for target in targets] or 0] = 1 / max(len(targets), 1)
            judged.append((self.heads[kind](said, entries), torch.stack(shares)))
        return judged

    def _with_stems(self, states: Sequence[Tensor], texts: Sequence[Sequence[str]]) -> list[tuple[Tensor, Tensor]]:
        stems = [torch.tensor(hashed_stems(words[: len(each)])) for each, words in zip(states, texts, strict=True)]
        if self.stems is not None:
            learned = functional.pad(self.stems[torch.cat(stems) % _STEMS], (0, WIDTH - _STEM_WIDTH))
            states = (torch.cat(list(states)) + learned).split([len(each) for each in stems])
        return list(zip(states, stems, strict=True))

    def save(self, out: Path) -> None:
        weights = {name.removeprefix("heads."): each.detach().numpy() for name, each in self.named_parameters()}
        scaled = {name: each * (_SCALE if each.ndim == 1 else 1) for name, each in weights.items()}
        np.savez(out, **{name: each.astype(np.float16) for name, each in scaled.items()})


def _stretches(turn: Example, kind: str) -> Iterator[tuple[list[int], set[int]]]:
    """As the reader asks: about each question, about all the rest together, and about each of several needs."""
    ends = list(accumulate(len(clause.words) for clause in turn.clauses))
    rest = []
    for clause, end in zip(turn.clauses, ends, strict=True):
        stretch = list(range(end - len(clause.words), end)), set(clause.services if kind == "work" else clause.answers)
        if clause.label in QUESTIONS:
            yield stretch
        elif clause.label not in PLEASANTRIES:
            rest.append(stretch)
    if rest:
        yield [place for places, _ in rest for place in places], set().union(*(targets for _, targets in rest))
    if len(wishes := [each for each in rest if each[1]]) > 1:
        yield from wishes


def train_alone(folder: Path, model: MultilingualModel) -> None:
    """For a language on the frozen encoder, through which it learns from English's businesses too."""
    chance = random.Random(0)
    torch.manual_seed(0)
    own, unseen = (read_businesses(folder / "examples" / each) for each in ("businesses", "held_out"))
    borrowed = chance.sample(read_businesses(folder.parent / "en" / "examples" / "businesses"), _BORROWED)
    businesses = [*own, *pairs_as_businesses(folder / "examples", chance), *borrowed]
    heads, known = MatchingHeads(learns_stems=True), dict[tuple[str, ...], Tensor]()

    def read(_prompt: str, texts: list[tuple[str, ...]]) -> list[Tensor]:
        new = [each for each in dict.fromkeys(texts) if each not in known]
        encoded = model.encode([[word.lower() for word in each] for each in new]) if new else []
        known.update((each, torch.tensor(for_matching(states))) for each, (states, _) in zip(new, encoded, strict=True))
        return [known[each] for each in texts]

    def judge(business: Business) -> list[Judged]:
        return heads(business, read("", [tuple(word.text for word in turn.words) for turn in business.turns]), read)

    optimiser = torch.optim.AdamW(heads.groups(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _PASSES_ALONE * len(businesses))
    for number in range(1, _PASSES_ALONE + 1):
        for business in chance.sample(businesses, len(businesses)):
            matching_loss(judge(business)).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        print(f"Pass {number} of {_PASSES_ALONE}.", matching_scores(map(judge, unseen)), flush=True)
    heads.save(folder / "matching.npz")


def matching_loss(judged: list[Judged]) -> Tensor:
    return torch.stack([functional.cross_entropy(scores, shares) for scores, shares in judged]).sum()


@torch.no_grad()
def matching_scores(businesses: Iterable[list[Judged]]) -> str:
    """How often the right entry wins, and how often none does when none is right."""
    told = []
    for name, judged in zip(("services", "answers"), zip(*businesses, strict=True), strict=False):
        picks = torch.cat([scores.argmax(1) for scores, _ in judged])
        is_right = torch.cat([shares.gather(1, scores.argmax(1, keepdim=True))[:, 0] > 0 for scores, shares in judged])
        has_one = torch.cat([shares[:, 2:].any(1) for _, shares in judged])
        found, spared = is_right[has_one].float().mean(), (picks[~has_one] < 2).float().mean()
        told.append(f"{name} found {found:.1%}, rightly none {spared:.1%}")
    return "; ".join(told)
