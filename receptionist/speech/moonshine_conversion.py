"""Rebuilds Moonshine's published ONNX graphs as two small ones with 8-bit weights.

The published decoder takes about 20 ms a token, and several tokens at once only at the start. This one takes any
tokens, positions and mask at any step, so that one pass can check a draft or score many rival words.

Run as a program (the arguments of `convert`), so that the memory it needs goes back to the system.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_LAYERS, _HEADS, _HEAD_WIDTH = 8, 8, 52
_WIDTH = _HEADS * _HEAD_WIDTH
_ROTATED = 32  # of each head's dimensions
_MOST_POSITIONS = 2048  # 49 seconds of audio
_LARGEST_WEIGHT = 63  # with all 8 bits, AVX2's multiplication overflows
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "RotaryEmbedding")

Weights = NDArray[Any]


def _weights_by_node(path: Path) -> dict[str, list[Weights]]:
    """The export numbers its matrices, so they are found by the node that uses them: "layers.0/mlp/fc1/MatMul"."""
    graph = onnx.load(path).graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    if graph.node[0].op_type == "If":  # the decoder; this branch is its first step
        graph = helper.get_node_attr_value(graph.node[0], "else_branch")
        tensors |= {tensor.name: tensor for tensor in graph.initializer}
    return {
        node.name.removeprefix("/model/decoder").lstrip("/"): [
            numpy_helper.to_array(tensors[name]) for name in node.input if name in tensors
        ]
        for node in graph.node
        if node.op_type != "Transpose"
    }


class _Graph:
    """Each method adds nodes and returns the name of their result. Activations are [1, steps, width]."""

    def __init__(self) -> None:
        self.source: dict[str, list[Weights]] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        angles = np.outer(np.arange(_MOST_POSITIONS), 10000.0 ** -(np.arange(0, _ROTATED, 2) / _ROTATED))
        self._rotation = [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def op(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, names, [f"step{len(self._nodes)}"], domain=domain, **attributes))
        return str(self._nodes[-1].output[0])

    def times(self, x: str, matrix: Weights, *, spiky: bool = False) -> str:
        """Activations are rounded on one scale. Where a few steps tower over the rest, each is first levelled."""
        if spiky:
            peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), [-1]), np.float32(1e-9))
            return self.op("Mul", self.times(self.op("Div", x, peaks), matrix), peaks)
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_LARGEST_WEIGHT)
        return self.op("DynamicQuantizeMatMul", x, np.round(matrix / scales).astype(np.int8), scales)

    def dense(self, x: str, name: str, *, spiky: bool = False) -> str:
        y = self.times(x, *self.source[f"{name}/MatMul"], spiky=spiky)
        return self.op("Add", y, *bias) if (bias := self.source.get(f"{name}/Add")) else y

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.source[f"{name}/Mul"])

    def heads(self, x: str, name: str, positions: str | None = None) -> str:
        """[1, heads, steps, head width]"""
        split = self.op("Reshape", self.dense(x, name), [1, -1, _HEADS, _HEAD_WIDTH])
        y = self.op("Transpose", split, perm=[0, 2, 1, 3])
        if positions is None:
            return y
        shape = {"interleaved": 1, "num_heads": _HEADS, "rotary_embedding_dim": _ROTATED}
        return self.op("RotaryEmbedding", y, positions, *self._rotation, **shape)

    def attend(self, x: str, name: str, queries: str, keys: str, values: str, mask: str | None = None) -> str:
        scaled = self.op("Mul", queries, np.float32(_HEAD_WIDTH**-0.5))
        scores = self.op("MatMul", scaled, self.op("Transpose", keys, perm=[0, 1, 3, 2]))
        shares = self.op("Softmax", self.op("Add", scores, mask) if mask else scores)
        mixed = self.op("Transpose", self.op("MatMul", shares, values), perm=[0, 2, 1, 3])
        return self.op("Add", x, self.dense(self.op("Reshape", mixed, [1, -1, _WIDTH]), f"{name}/dense"))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, self._outputs, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=10), path)


def _encoder(own: dict[str, list[Weights]], decoder: dict[str, list[Weights]]) -> _Graph:
    """From 16 kHz samples to the keys and values that each layer of the decoder attends to."""
    g = _Graph()
    g.source = own
    x = g.op("Tanh", g.op("Conv", g.input("samples"), *own["conv1/Conv"], strides=[64]))
    x = g.op("InstanceNormalization", g.op("Reshape", x, [1, 1, -1]), np.ones(1, "f"), np.zeros(1, "f"))
    x = g.op("Add", g.op("Mul", g.op("Reshape", x, [1, _WIDTH, -1]), *own["groupnorm/Mul"]), *own["groupnorm/Add"])
    # In 8 bits these two would save a sixth of the time, and multiply the rounding error by five.
    x = g.op("Gelu", g.op("Conv", x, *own["conv2/Conv"], strides=[3]))
    x = g.op("Transpose", g.op("Gelu", g.op("Conv", x, *own["conv3/Conv"], strides=[2])), perm=[0, 2, 1])
    positions = g.constant([0])  # the first; the others follow
    for layer in (f"layers.{index}" for index in range(_LAYERS)):
        y, name = g.norm(x, f"{layer}/input_layernorm"), f"{layer}/self_attn"
        queries, keys = (g.heads(y, f"{name}/{role}_proj", positions) for role in "qk")
        x = g.attend(x, name, queries, keys, g.heads(y, f"{name}/v_proj"))
        y = g.op("Gelu", g.dense(g.norm(x, f"{layer}/post_attention_layernorm"), f"{layer}/mlp/fc1"))
        x = g.op("Add", x, g.dense(y, f"{layer}/mlp/fc2", spiky=True))
    x = g.norm(x, "layer_norm")
    g.source = decoder
    for index in range(_LAYERS):
        for role in "kv":
            g.output(f"audio_{role}{index}", g.heads(x, f"layers.{index}/encoder_attn/{role}_proj"))
    return g


def _decoder(own: dict[str, list[Weights]]) -> _Graph:
    g = _Graph()
    g.source = own
    (embeddings,) = own["embed_tokens/Gather"]
    x = g.op("Gather", embeddings.astype(np.float16), g.input("tokens", TensorProto.INT64))
    x = g.op("Cast", x, to=TensorProto.FLOAT)
    positions, mask = g.input("positions", TensorProto.INT64), g.input("mask")
    for index in range(_LAYERS):
        layer = f"layers.{index}"
        y, name = g.norm(x, f"{layer}/input_layernorm"), f"{layer}/self_attn"
        keys = g.op("Concat", g.input(f"past_k{index}"), g.heads(y, f"{name}/k_proj", positions), axis=2)
        values = g.op("Concat", g.input(f"past_v{index}"), g.heads(y, f"{name}/v_proj"), axis=2)
        g.output(f"k{index}", keys)
        g.output(f"v{index}", values)
        x = g.attend(x, name, g.heads(y, f"{name}/q_proj", positions), keys, values, mask)
        y, name = g.norm(x, f"{layer}/post_attention_layernorm"), f"{layer}/encoder_attn"
        x = g.attend(x, name, g.heads(y, f"{name}/q_proj"), g.input(f"audio_k{index}"), g.input(f"audio_v{index}"))
        y = g.dense(g.norm(x, f"{layer}/final_layernorm"), f"{layer}/mlp/up_proj")
        passed, gate = (g.op("Slice", y, [start], [start + 4 * _WIDTH], [2]) for start in (0, 4 * _WIDTH))
        y = g.op("Mul", passed, g.op("Mul", gate, g.op("Sigmoid", gate)))
        x = g.op("Add", x, g.dense(y, f"{layer}/mlp/down_proj", spiky=True))
    g.output("log_chances", g.op("LogSoftmax", g.times(g.norm(x, "norm"), embeddings.T)))
    return g


def convert(tokenizer: Path, encoder_file: Path, decoder_file: Path, target: Path) -> None:
    encoder, decoder = _weights_by_node(encoder_file), _weights_by_node(decoder_file)
    target.mkdir()
    _encoder(encoder, decoder).save(target / "encoder.onnx")
    _decoder(decoder).save(target / "decoder.onnx")
    shutil.copyfile(tokenizer, target / "tokenizer.json")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
