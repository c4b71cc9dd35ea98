"""Turns a Whisper model in Hugging Face's format into CTranslate2's, in 8 bits, without PyTorch.

Run as a program (source folder, target folder), so that the memory it needs goes back to the system.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open

_DESCRIPTIONS = ("config.json", "generation_config.json", "tokenizer.json")


class _Checkpoint:
    """Copies tensors, by their names in the source, into the parts of a CTranslate2 specification."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "numpy")
        self._names = set(self._file.keys())  # type: ignore[no-untyped-call]

    def tensor(self, name: str) -> Any:
        return self._file.get_tensor(f"model.{name}").astype(np.float32)  # type: ignore[no-untyped-call]

    def dense(self, part: Any, *names: str) -> None:
        """Several names are stacked into one matrix. Key projections come without a bias."""
        weights = {name: self.tensor(f"{name}.weight") for name in names}
        part.weight = np.concatenate(list(weights.values()))
        part.bias = np.concatenate(
            [
                self.tensor(f"{name}.bias") if f"model.{name}.bias" in self._names else np.zeros(len(weight), "f")
                for name, weight in weights.items()
            ]
        )

    def norm(self, part: Any, name: str) -> None:
        part.gamma = self.tensor(f"{name}.weight")
        part.beta = self.tensor(f"{name}.bias")

    def attention(self, part: Any, name: str, stacks: tuple[str, ...]) -> None:
        for linear, stack in zip(part.linear[:-1], stacks, strict=True):
            self.dense(linear, *(f"{name}.{role}_proj" for role in stack))
        self.dense(part.linear[-1], f"{name}.out_proj")
        self.norm(part.layer_norm, f"{name}_layer_norm")

    def transformer(self, part: Any, name: str) -> None:
        part.position_encodings.encodings = self.tensor(f"{name}.embed_positions.weight")
        self.norm(part.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(part.layer):
            prefix = f"{name}.layers.{index}"
            self.attention(layer.self_attention, f"{prefix}.self_attn", ("qkv",))
            if name == "decoder":
                self.attention(layer.attention, f"{prefix}.encoder_attn", ("q", "kv"))
            self.dense(layer.ffn.linear_0, f"{prefix}.fc1")
            self.dense(layer.ffn.linear_1, f"{prefix}.fc2")
            self.norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_id.update((added["id"], added["content"]) for added in tokenizer["added_tokens"])
    # Older tokenizers leave out the timestamps, which fill the end of the vocabulary in steps of 20 ms.
    return [by_id.get(number, f"<|{(number - len(by_id)) / 50:.2f}|>") for number in range(size)]


def convert(source: Path, target: Path) -> None:
    shape, generation, tokenizer = (json.loads((source / name).read_bytes()) for name in _DESCRIPTIONS)
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    checkpoint = _Checkpoint(source / "model.safetensors")
    checkpoint.dense(spec.encoder.conv1, "encoder.conv1")
    checkpoint.dense(spec.encoder.conv2, "encoder.conv2")
    checkpoint.transformer(spec.encoder, "encoder")
    checkpoint.transformer(spec.decoder, "decoder")
    spec.decoder.embeddings.weight = checkpoint.tensor("decoder.embed_tokens.weight")
    spec.decoder.projection.weight = spec.decoder.embeddings.weight

    spec.register_vocabulary(_vocabulary(tokenizer, shape["vocab_size"]))
    spec.config.suppress_ids = generation.get("suppress_tokens", [])
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens", [])
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
