"""Builds Parakeet's three networks as ONNX files, straight from a checkpoint that transformers saved.

The encoder is a Fast Conformer (Rekesh and others, 2023). The predictor and the joint network are those of a
token-and-duration transducer (Xu and others, 2023). Nothing here needs torch, which only a GPU's machine has.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from rushes.features.cpu.graph import Array, Linear, Node, Rounding
from rushes.features.cpu.int8 import Int8Graph
from rushes.words.speech.parakeet.network import MAX_FRAMES

_EPSILON = 1e-5


class _Builder:
    """Builds one graph, reading each weight only when it is needed."""

    def __init__(self, checkpoint: Path, config: dict[str, Any]) -> None:
        self._checkpoint = checkpoint
        self._config = config
        self.graph = Int8Graph(headroom=True)

    def weight(self, name: str) -> Array:
        with safe_open(self._checkpoint, "numpy") as weights:  # If it stayed open, all 2.5 GB would stay in memory.
            return np.asarray(weights.get_tensor(name), np.float32)

    def linear(self, x: Node, weight: Array, bias: Array | None = None, rounding: Rounding = Rounding.BY_TOKEN) -> Node:
        bias = np.zeros(len(weight), np.float32) if bias is None else bias
        return self.graph.linear(x, [Linear(weight.reshape(len(weight), -1), bias, rounding)])[0]

    def dense(self, x: Node, name: str, rounding: Rounding) -> Node:
        return self.linear(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), rounding)

    def columns(self, x: Node, number: int, width: int) -> Node:
        """Return one of the blocks of this width that lie side by side in the last axis."""
        return self.graph.op("Slice", x, np.array([number * width]), np.array([(number + 1) * width]), np.array([-1]))


class _Encoder(_Builder):
    """Maps a spectrogram of shape (1, steps, bands) to frames of shape (1, steps / 8, width)."""

    def build(self) -> Node:
        config = self._config["encoder_config"]
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        x = self._subsample(self.graph.input(None, config["num_mel_bins"]))
        self._frames = self.graph.op("Shape", x, start=1, end=2)
        for number in range(config["num_hidden_layers"]):
            layer = f"encoder.layers.{number}"
            x = self.graph.add(x, self._feed_forward(x, layer, "feed_forward1"))
            x = self.graph.add(x, self._attend(self._normalise(x, f"{layer}.norm_self_att"), f"{layer}.self_attn"))
            x = self.graph.add(x, self._convolve(self._normalise(x, f"{layer}.norm_conv"), f"{layer}.conv"))
            x = self.graph.add(x, self._feed_forward(x, layer, "feed_forward2"))
            x = self._normalise(x, f"{layer}.norm_out")
        return self.dense(x, "encoder_projector", Rounding.NEVER)

    def _subsample(self, spectrogram: Node) -> Node:
        op = self.graph.op

        def convolution(x: Node, number: int, **attributes: Any) -> Node:
            name = f"encoder.subsampling.layers.{number}"
            return op("Conv", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), **attributes)

        halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        channels = self._config["encoder_config"]["subsampling_conv_channels"]
        x = op("Relu", convolution(op("Unsqueeze", spectrogram, np.array([1])), 0, **halving))
        for number in (2, 5):
            x = op("Relu", convolution(convolution(x, number, group=channels, **halving), number + 1))
        x = op("Reshape", op("Transpose", x, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))
        return self.dense(x, "encoder.subsampling.linear", Rounding.NEVER)

    def _normalise(self, x: Node, name: str) -> Node:
        return self.graph.normalise(x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), _EPSILON)

    def _swish(self, x: Node) -> Node:
        return self.graph.op("Mul", x, self.graph.op("Sigmoid", x))

    def _feed_forward(self, x: Node, layer: str, name: str) -> Node:
        x = self.linear(self._normalise(x, f"{layer}.norm_{name}"), self.weight(f"{layer}.{name}.linear1.weight"))
        return self.linear(self._swish(x), self.weight(f"{layer}.{name}.linear2.weight") * np.float32(0.5))

    def _attend(self, x: Node, name: str) -> Node:
        projections = np.concatenate([self.weight(f"{name}.{part}_proj.weight") for part in "qkv"])
        projected = self.linear(x, projections)
        query, key, value = (self.columns(projected, number, self._width) for number in range(3))
        by_distance = self._distance_scores(self.graph.add(query, self.weight(f"{name}.bias_v").ravel()), name)
        query = self.graph.add(query, self.weight(f"{name}.bias_u").ravel())
        attended = self.graph.op(
            "MultiHeadAttention", query, key, value, "", "", by_distance, num_heads=self._heads, domain="com.microsoft"
        )
        return self.linear(attended, self.weight(f"{name}.o_proj.weight"))

    def _distance_scores(self, query: Node, name: str) -> Node:
        """Return the part of each attention score that depends on distance, in shape (1, heads, frames, frames).

        This is terms (b) and (d), with the shift of appendix B, in Transformer-XL (Dai and others, 2019).
        """
        op, frames = self.graph.op, self._frames
        distances = np.arange(MAX_FRAMES, -MAX_FRAMES, -1)
        angles = np.outer(distances, 10_000.0 ** (-np.arange(0, self._width, 2) / self._width))
        encodings = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(distances), -1).astype(np.float32)
        keys = self.weight(f"{name}.relative_k_proj.weight") @ encodings.T
        keys = keys.reshape(self._heads, -1, len(distances)) * (self._width / self._heads) ** -0.5

        # Only the distances from `frames` down to `1 - frames` are needed. The first of them is the shift's padding.
        middle = np.array([MAX_FRAMES])
        keys = op("Slice", keys, op("Sub", middle, frames), op("Add", middle, frames), np.array([2]))
        by_head = op("Transpose", op("Reshape", query, np.array([0, 0, self._heads, -1])), perm=[0, 2, 1, 3])
        scores = op("MatMul", by_head, keys)
        leading = np.array([1, self._heads])
        shifted = op("Reshape", scores, op("Concat", leading, np.array([-1]), frames, axis=0))
        shifted = op("Slice", shifted, np.array([1]), np.array([2 * MAX_FRAMES]), np.array([2]))
        shifted = op("Reshape", shifted, op("Concat", leading, frames, np.array([-1]), axis=0))
        return op("Slice", shifted, np.array([0]), frames, np.array([3]))

    def _convolve(self, x: Node, name: str) -> Node:
        op = self.graph.op
        x = self.linear(x, self.weight(f"{name}.pointwise_conv1.weight"))
        x = op("Mul", self.columns(x, 0, self._width), op("Sigmoid", self.columns(x, 1, self._width)))

        # The batch normalisation is folded into the convolution, which is quicker in two dimensions than in one.
        scale = self.weight(f"{name}.norm.weight") / np.sqrt(self.weight(f"{name}.norm.running_var") + _EPSILON)
        shift = self.weight(f"{name}.norm.bias") - scale * self.weight(f"{name}.norm.running_mean")
        kernel = (self.weight(f"{name}.depthwise_conv.weight") * scale[:, None, None])[:, :, None]
        reach = kernel.shape[-1] // 2
        x = op("Unsqueeze", op("Transpose", x, perm=[0, 2, 1]), np.array([2]))
        x = op("Conv", x, kernel, shift, group=self._width, pads=[0, reach, 0, reach])
        x = op("Transpose", op("Squeeze", x, np.array([2])), perm=[0, 2, 1])
        return self.linear(self._swish(x), self.weight(f"{name}.pointwise_conv2.weight"))


class _Predictor(_Builder):
    """Takes one step of the LSTM. Its input and its output are blocks of equal width, side by side.

    The first block is a token's embedding going in, and the prediction coming out. Then come the hidden state and the
    cell of each layer.
    """

    def build(self) -> Node:
        op = self.graph.op
        width, layers = self._config["decoder_hidden_size"], self._config["num_decoder_layers"]
        given = self.graph.input(1, (1 + 2 * layers) * width)
        x, state = self.columns(given, 0, width), []
        for number in range(layers):
            hidden, cell = self.columns(given, 1 + 2 * number, width), self.columns(given, 2 + 2 * number, width)
            gates = self.graph.add(self._gates(x, f"ih_l{number}"), self._gates(hidden, f"hh_l{number}"))
            admit, retain, candidate, emit = (self.columns(gates, gate, width) for gate in range(4))
            admitted = op("Mul", op("Sigmoid", admit), op("Tanh", candidate))
            cell = self.graph.add(op("Mul", op("Sigmoid", retain), cell), admitted)
            x = op("Mul", op("Sigmoid", emit), op("Tanh", cell))
            state += [x, cell]
        return op("Concat", self.dense(x, "decoder.decoder_projector", Rounding.NEVER), *state, axis=-1)

    def _gates(self, x: Node, name: str) -> Node:
        weight, bias = self.weight(f"decoder.lstm.weight_{name}"), self.weight(f"decoder.lstm.bias_{name}")
        return self.linear(x, weight, bias, Rounding.WHOLE)


class _Joint(_Builder):
    """Maps the sum of a frame and a prediction to a logit for each token, and then one for each duration."""

    def build(self) -> Node:
        x = self.graph.op("Relu", self.graph.input(1, self._config["decoder_hidden_size"]))
        return self.dense(x, "joint.head", Rounding.WHOLE)


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config["model_type"] != "parakeet_tdt":
        raise ValueError("it is not a Parakeet TDT model")
    for name, network in (("encoder", _Encoder), ("predictor", _Predictor), ("joint", _Joint)):
        builder = network(source / "model.safetensors", config)
        builder.graph.save(builder.build(), target / f"{name}.onnx")
    np.save(target / "embeddings.npy", builder.weight("decoder.embedding.weight"))
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
