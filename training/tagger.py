"""Fine-tunes the encoder on the examples, and writes it as one quantised ONNX file with its tokenizer inside."""

import json
import random
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor
from torch.nn import functional

from receptionist.language.model.tagger import LABELS, ROLES, VALUES, Pieces
from training.examples import Example, Varier, foreign_examples, needs_as_examples, split_examples
from training.network import Chances, Network

_BASE = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 32
_RATE, _HEAD_RATE, _RATE_KEPT_A_LAYER_DOWN = 3e-4, 2e-3, 0.8
_WEIGHTS = (1.0, 0.4, 0.7, 0.7)  # of the losses for acts, beginnings, roles and values
_IGNORED = -100


def train(examples_folder: Path, out: Path, passes: int, held_out: float) -> None:
    chance = random.Random(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    examples, unseen = split_examples(examples_folder, held_out, chance)
    tokenizer = json.dumps(json.loads(Path(hf_hub_download(_BASE, "tokenizer.json")).read_text(encoding="utf-8")))
    pieces, varier = Pieces(tokenizer), Varier(examples, examples_folder / "swaps.list", chance)
    network = Network(hf_hub_download(_BASE, "model.safetensors"))
    groups = [{"params": [*network.by_word.parameters(), *network.danger.parameters()], "lr": _HEAD_RATE}]
    for depth, layer in enumerate(reversed(network.layers)):
        groups.append({"params": list(layer.parameters()), "lr": _RATE * _RATE_KEPT_A_LAYER_DOWN**depth})
    network.norm.requires_grad_(False)
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    examples += foreign_examples(examples_folder, chance)
    needs = needs_as_examples(examples_folder, chance)
    chance.shuffle(needs)
    shares = [[*examples, *needs[number::passes]] for number in range(passes)]  # each need is seen once
    steps = sum(-(-len(share) // _BATCH) for share in shares)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / (0.06 * steps), 1 - at / steps))
    for number, share in enumerate(shares):
        network.train()
        for batch in _batches([varier.vary(example) for example in share], chance):
            inputs, targets = _tensors(batch, pieces)
            loss(network(inputs, inputs != 0), targets).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        network.eval()
        tensors = (_tensors(batch, pieces) for batch in _batches(unseen, random.Random(0)))
        judged = ((network(inputs, inputs != 0), targets) for inputs, targets in tensors)
        print(f"Pass {number + 1} of {passes} over {len(examples)} examples.", scores(judged), flush=True)
    sample = {"pieces": torch.ones(1, 8, dtype=torch.int64)}
    export(Chances(network), sample, ["pieces"], ["MatMul"], {"tokenizer": tokenizer, "base": _BASE}, out)


def _batches(examples: list[Example], chance: random.Random) -> Iterator[Sequence[Example]]:
    chance.shuffle(examples)
    return (examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH))


def _tensors(batch: Sequence[Example], pieces: Pieces) -> tuple[Tensor, list[Tensor]]:
    encoded = [pieces.of_turn(example.prompt, [word.text for word in example.words]) for example in batch]
    inputs = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids, _ in encoded], batch_first=True)
    targets = torch.full((*inputs.shape, 4), _IGNORED)
    for row, (example, (_, firsts)) in enumerate(zip(batch, encoded, strict=True)):
        targets[row, firsts] = torch.tensor(labels_by_word(example))
    return inputs, [*targets.unbind(2), torch.tensor([example.danger for example in batch])]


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
def scores(judged: Iterable[tuple[list[Tensor], list[Tensor]]]) -> str:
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
