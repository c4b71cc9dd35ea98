"""The tagger as it is trained: a small BERT encoder with a head for each kind of label."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from receptionist.language.model.tagger import LABELS, LEVELS, MOST_PIECES, ROLES, VALUES

WIDTH, HEADS, LAYERS = 384, 12, 6
SCORES = 5  # of a network's outputs; any others are states
_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        self.drop = nn.Dropout(0.1)

    def forward(self, states: Tensor, filled: Tensor | None) -> Tensor:
        parts = [part(states) for part in (self.query, self.key, self.value)]
        if filled is None:
            mixed = _attended(parts, None)
        else:
            # A batch comes sorted by length, so that each quarter of it needs little padding.
            quarters = [rows[:, : int(rows.sum(1).max())] for rows in filled.chunk(4)]
            pieces = zip(*(part.split([int(rows.sum()) for rows in quarters]) for part in parts), strict=True)
            mixed = torch.cat([_attended(each, rows)[rows] for each, rows in zip(pieces, quarters, strict=True)])
        states = self.first_norm(states + self.drop(self.mix(mixed)))
        return self.second_norm(states + self.drop(self.narrow(functional.gelu(self.widen(states)))))


def _attended(parts: Sequence[Tensor], filled: Tensor | None) -> Tensor:
    query, key, value = (_padded(each, filled).unflatten(2, (HEADS, WIDTH // HEADS)).transpose(1, 2) for each in parts)
    scores = query @ key.transpose(2, 3) / (WIDTH // HEADS) ** 0.5
    scores = scores if filled is None else scores.masked_fill(~filled[:, None, None], -1e4)
    return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)


def _padded(states: Tensor, filled: Tensor | None, padding: float = 0) -> Tensor:
    """In training, a batch's pieces lie end to end but for attention, or most of the work would be on padding."""
    if filled is None:
        return states
    return states.new_full((*filled.shape, WIDTH), padding).index_put((filled,), states)


class Network(nn.Module):
    def __init__(self, base_weights: str) -> None:
        super().__init__()
        base = load_file(base_weights)
        # The table of words is not trained, so that words which no example has keep their place among those that do.
        table = base["embeddings.word_embeddings.weight"]
        self.register_buffer("scales", table.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("table", (table / self.scales).round().to(torch.int8))
        places = base["embeddings.position_embeddings.weight"][:MOST_PIECES]
        self.register_buffer("places", places + base["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({kind: base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.layers.load_state_dict(
            {
                f"{layer}.{ours}.{kind}": base[f"encoder.layer.{layer}.{theirs}.{kind}"]
                for layer in range(LAYERS)
                for ours, theirs in _PARTS.items()
                for kind in ("weight", "bias")
            }
        )
        self.by_word = nn.ModuleList(nn.Linear(WIDTH, size) for size in (len(LABELS), 2, len(ROLES), len(VALUES)))
        self.danger = nn.Linear(2 * WIDTH, len(LEVELS))
        self.drop = nn.Dropout(0.1)

    def forward(self, pieces: Tensor, filled: Tensor | None = None) -> list[Tensor]:
        """Scores of each piece's act, beginning, role and value, and of the turn's danger. Then each piece's state."""
        words = functional.embedding(pieces, self.table).float() * functional.embedding(pieces, self.scales)
        states = words + self.places[: pieces.shape[1]]
        states = self.drop(self.norm(states if filled is None else states[filled]))
        for layer in self.layers:
            states = layer(states, filled)
        by_turn = _padded(self.drop(states), filled, -10)
        danger = self.danger(torch.cat([by_turn[:, 0], by_turn.amax(1)], 1))
        return [*(head(by_turn) for head in self.by_word), danger, _padded(states, filled)]


class Chances(nn.Module):
    """What is exported: the same, as probabilities."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        outputs = self.network(*inputs)
        return [*(scores.softmax(-1) for scores in outputs[:SCORES]), *outputs[SCORES:]]
