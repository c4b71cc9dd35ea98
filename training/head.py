"""Trains the small tagger that sits on the frozen multilingual encoder, and writes it as quantised ONNX."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from receptionist.language.model.multilingual import SPELLINGS, WIDTH, MultilingualModel, spellings
from receptionist.language.model.tagger import LABELS, LEVELS, PROMPTS, ROLES, VALUES
from training.businesses import read_businesses
from training.examples import Example, Varier, borrowed_examples, needs_as_examples, split_examples
from training.network import Chances
from training.tagger import export, labels_by_word, loss, scores

_INNER, _MEMORY, _SPELLED = 160, 112, 32
_BATCH, _VARIANTS, _SHARE_OF_ENGLISH = 48, 3, 0.5
_WITHOUT_ENCODER = 0.1  # the share of turns that must be read from their spelling alone

Row = tuple[list[Tensor], list[Tensor]]  # inputs and targets


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.word, self.turn = nn.Linear(2 * WIDTH, _INNER), nn.Linear(WIDTH, _INNER)
        self.prompt, self.spelling = nn.Embedding(len(PROMPTS), _INNER), nn.Embedding(SPELLINGS, _SPELLED)
        nn.init.normal_(self.prompt.weight, std=0.3)
        nn.init.normal_(self.spelling.weight, std=0.05)
        self.memory = nn.LSTM(_INNER + _SPELLED, _MEMORY, batch_first=True, bidirectional=True)
        sizes = (len(LABELS), 2, len(ROLES), len(VALUES))
        self.by_word = nn.ModuleList(nn.Linear(2 * _MEMORY + _INNER, size) for size in sizes)
        self.danger = nn.Linear(2 * _MEMORY + 2 * _INNER, len(LEVELS))
        self.drop = nn.Dropout(0.25)

    def forward(self, states: Tensor, sentence: Tensor, spelled: Tensor, prompt: Tensor) -> list[Tensor]:
        turn = self.turn(self.drop(10 * sentence)[:, None])
        words = (self.word(states) + 0.3 * turn + self.prompt(prompt)[:, None]).relu()
        read, _ = self.memory(self.drop(torch.cat([words, self.spelling(spelled).sum(2)], 2)))
        read = self.drop(torch.cat([read, words], 2))
        return [*(head(read) for head in self.by_word), self.danger(torch.cat([read.amax(1), turn[:, 0].relu()], 1))]


def train(folder: Path, out: Path, passes: int, held_out: float, model: MultilingualModel) -> None:
    chance = random.Random(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    examples, unseen = split_examples(folder, held_out, chance)
    varier = Varier(examples, folder / "swaps.list", chance)
    varied = [varier.vary(each) for _ in range(_VARIANTS - 1) for each in examples]
    openings = [varier.reworded(turn) for each in read_businesses(folder / "businesses") for turn in each.turns]
    own = _rows([*examples, *varied, *openings, *needs_as_examples(folder, chance)], model)
    borrowed = _rows(borrowed_examples(folder), model)
    unseen_rows, head = _rows(unseen, model), Head()
    rest = [weights for name, weights in head.named_parameters() if name != "spelling.weight"]
    groups = [{"params": rest}, {"params": [head.spelling.weight]}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    plan = [
        list(_batches([*own, *chance.sample(borrowed, int(len(borrowed) * _SHARE_OF_ENGLISH))], chance))
        for _ in range(passes)
    ]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [4e-3, 1e-2], sum(map(len, plan)), pct_start=0.15)
    for number, batches in enumerate(plan, 1):
        head.train()
        for (states, sentence, *others), targets in map(_stacked, batches):
            kept = torch.rand(len(states), 1) > _WITHOUT_ENCODER
            kept_states = kept[:, None] * (torch.rand(len(states), 1, 2 * WIDTH) > 0.2) / 0.8
            loss(head(states * kept_states, sentence * kept, *others), targets).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        head.eval()
        judged = [(head(*inputs), targets) for inputs, targets in map(_stacked, _batches(unseen_rows, chance))]
        print(f"Pass {number} of {passes} over {len(examples)} examples.", scores(judged), flush=True)
    names = ("states", "sentence", "spellings", "prompt")
    inputs = dict(zip(names, _stacked(own[:1])[0], strict=True))
    export(Chances(head), inputs, ["states", "spellings"], ["MatMul", "LSTM", "Gather"], {}, out)


def _rows(examples: Sequence[Example], model: MultilingualModel) -> list[Row]:
    turns = [tuple(word.text.lower() for word in example.words) for example in examples]
    encoded = (each for start in range(0, len(turns), 16) for each in model.encode(turns[start : start + 16]))
    return [
        (
            [torch.tensor(each) for each in (states, sentence, spellings(words), PROMPTS.index(example.prompt))],
            [*torch.tensor(labels_by_word(example)).unbind(1), torch.tensor(example.danger)],
        )
        for example, words, (states, sentence) in zip(examples, turns, encoded, strict=True)
    ]


def _batches(rows: list[Row], chance: random.Random) -> Iterator[list[Row]]:
    """Each holds turns of one length, so that nothing is padded."""
    alike: dict[int, list[Row]] = {}
    for row in chance.sample(rows, len(rows)):
        alike.setdefault(len(row[0][0]), []).append(row)
    batches = [each[start : start + _BATCH] for each in alike.values() for start in range(0, len(each), _BATCH)]
    return iter(chance.sample(batches, len(batches)))


def _stacked(batch: list[Row]) -> Row:
    inputs, targets = ([torch.stack(each) for each in zip(*side, strict=True)] for side in zip(*batch, strict=True))
    return inputs, targets
