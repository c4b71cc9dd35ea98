"""Fine-tunes the encoder on the examples, and writes it as one quantised ONNX file with its tokenizer inside."""

import json
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor
from torch.nn import functional

from receptionist.language.model.tagger import LABELS, ROLES, VALUES, WORDS_AT_ONCE, Pieces, word_means
from training.businesses import Business, pairs_as_businesses, read_businesses, varied
from training.examples import Example, Varier, foreign_examples, shortest_first, split_examples
from training.matching import Judged, MatchingHeads, matching_loss, matching_scores
from training.network import SCORES, Chances, Network

_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 32
_RATE, _HEAD_RATE, _RATE_KEPT_A_LAYER_DOWN = 3e-4, 2e-3, 0.8
_WEIGHTS = (1.0, 0.4, 0.7, 0.7)  # of the losses for acts, beginnings, roles and values
_MATCHING_WEIGHT = 1.0
_IGNORED = -100

Scored = tuple[list[Tensor], list[Tensor]]  # a network's scores, and the right labels


def train(folder: Path, passes: int, held_out: float) -> None:
    chance = random.Random(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    examples, unseen = split_examples(folder / "examples", held_out, chance)
    businesses, unseen_businesses = (read_businesses(folder / "examples" / each) for each in ("businesses", "held_out"))
    tokenizer = json.dumps(json.loads(Path(hf_hub_download(_BASE, "tokenizer.json")).read_text(encoding="utf-8")))
    pieces, varier = Pieces(tokenizer), Varier(examples, folder / "examples" / "swaps.list", chance)
    network, matching = Network(hf_hub_download(_BASE, "model.safetensors")), MatchingHeads()
    optimiser = _optimiser(network, matching)
    examples += foreign_examples(folder / "examples", chance)
    plan: list[list[Sequence[Example] | Business]] = [
        [*_batches(examples, chance), *businesses, *pairs_as_businesses(folder / "examples", chance)[::2]]
        for _ in range(passes)
    ]
    steps = sum(map(len, plan))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / (0.06 * steps), 1 - at / steps))
    for number, lessons in enumerate(plan, 1):
        network.train()
        for lesson in chance.sample(lessons, len(lessons)):
            if isinstance(lesson, Business):
                tagged, judged = _on_a_business(varied(lesson, varier, chance), network, matching, pieces)
                (lesson.has_acts * loss(*tagged) + _MATCHING_WEIGHT * matching_loss(judged)).backward()
            else:
                loss(*_on_turns(shortest_first(map(varier.vary, lesson)), network, pieces)[0]).backward()
            torch.nn.utils.clip_grad_norm_([*network.parameters(), *matching.parameters()], 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        network.eval()
        by_turn = scores(_on_turns(batch, network, pieces)[0] for batch in _batches(unseen, random.Random(0)))
        by_business = matching_scores(_on_a_business(each, network, matching, pieces)[1] for each in unseen_businesses)
        print(f"Pass {number} of {passes}.", by_turn, by_business, flush=True)
        sample, notes = {"pieces": torch.ones(1, 8, dtype=torch.int64)}, {"tokenizer": tokenizer, "base": _BASE}
        export(Chances(network), sample, ["pieces"], ["MatMul"], notes, folder / "tagger.onnx")
        matching.save(folder / "matching.npz")


def _optimiser(network: Network, matching: MatchingHeads) -> torch.optim.Optimizer:
    groups = [{"params": [*network.by_word.parameters(), *network.danger.parameters()], "lr": _HEAD_RATE}]
    for depth, layer in enumerate(reversed(network.layers)):
        groups.append({"params": list(layer.parameters()), "lr": _RATE * _RATE_KEPT_A_LAYER_DOWN**depth})
    network.norm.requires_grad_(False)
    return torch.optim.AdamW([*groups, *matching.groups()], weight_decay=0.01, fused=True)


def _batches(examples: list[Example], chance: random.Random) -> Iterator[Sequence[Example]]:
    chance.shuffle(examples)
    return (examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH))


def _on_a_business(
    business: Business, network: Network, matching: MatchingHeads, pieces: Pieces
) -> tuple[Scored, list[Judged]]:
    def read(prompt: str, texts: list[tuple[str, ...]]) -> list[Tensor]:
        encoded = [pieces.of_turn(prompt, words[:WORDS_AT_ONCE]) for words in texts]
        return _word_states(_run(network, encoded)[SCORES], encoded)

    tagged, states = _on_turns(business.turns, network, pieces)
    return tagged, matching(business, states(), read)


def _on_turns(batch: Sequence[Example], network: Network, pieces: Pieces) -> tuple[Scored, Callable[[], list[Tensor]]]:
    encoded = [pieces.of_turn(example.prompt, [word.text for word in example.words]) for example in batch]
    *outputs, states = _run(network, encoded)
    targets = torch.full((*states.shape[:2], 4), _IGNORED)
    for row, (example, (_, firsts)) in enumerate(zip(batch, encoded, strict=True)):
        targets[row, firsts] = torch.tensor(labels_by_word(example))
    dangers = torch.tensor([example.danger for example in batch])
    return (outputs, [*targets.unbind(2), dangers]), partial(_word_states, states, encoded)


def _run(network: Network, encoded: list[tuple[list[int], list[int]]]) -> list[Tensor]:
    inputs = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids, _ in encoded], batch_first=True)
    return list(network(inputs, inputs != 0))


def _word_states(states: Tensor, encoded: list[tuple[list[int], list[int]]]) -> list[Tensor]:
    return [
        torch.from_numpy(word_means(firsts, len(ids))) @ its_states[: len(ids)]
        for its_states, (ids, firsts) in zip(states.unbind(), encoded, strict=True)
    ]


def labels_by_word(example: Example) -> list[tuple[int, int, int, int]]:
    return [
        (
            LABELS.index(clause.label),
            int(index == 0),
            ROLES.index(word.role) if word.role else _IGNORED,
            VALUES.index(word.value),
        )
        for clause in example.clauses
        for index, word in enumerate(clause.words)
    ]


def loss(scores: list[Tensor], targets: list[Tensor]) -> Tensor:
    """A long turn counts for more than a short one, but not in proportion: a lone "no" matters."""
    total = 0.7 * functional.cross_entropy(scores[-1], targets[-1], label_smoothing=0.01)
    for weight, score, target in zip(_WEIGHTS, scores, targets, strict=False):
        losses = functional.cross_entropy(score.transpose(1, 2), target, reduction="none", label_smoothing=0.02)
        total += weight * 0.4 * (losses.sum(1) / (target != _IGNORED).sum(1).clamp(min=1) ** 0.6).mean()
    return total


@torch.no_grad()
def scores(judged: Iterable[Scored]) -> str:
    right, counted = torch.zeros(5), torch.zeros(5)
    for outputs, targets in judged:
        for head, (score, target) in enumerate(zip(outputs, targets, strict=True)):
            right[head] += (score.argmax(-1) == target).sum()
            counted[head] += (target != _IGNORED).sum()
    shares = zip(("acts", "beginnings", "roles", "values", "danger"), right / counted, strict=True)
    return "Held out: " + ", ".join(f"{name} {share:.1%}" for name, share in shares) if counted.any() else ""


def export(
    network: Chances,
    sample: dict[str, Tensor],
    of_any_length: list[str],
    quantised: list[str],
    notes: dict[str, str],
    out: Path,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "whole.onnx")
        torch.onnx.export(
            network.eval(),
            tuple(sample.values()),
            whole,
            input_names=list(sample),
            dynamic_axes={name: {1: "length"} for name in of_any_length},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits, since processors without VNNI overflow on eight, and would read the same words differently.
        quantize_dynamic(
            whole,
            out,
            op_types_to_quantize=quantised,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    model = onnx.load(out)
    for node in model.graph.node:
        node.doc_string = ""  # it would name the folders of whoever trained it
    onnx.helper.set_model_props(model, notes)
    onnx.save(model, out)
