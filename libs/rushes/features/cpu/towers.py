"""Builds SigLIP's two towers from their weights, which have the names that transformers gives them."""

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from rushes.features.checkpoint import Checkpoint, Side
from rushes.features.cpu import activations
from rushes.features.cpu.activations import ChannelStatistics
from rushes.features.cpu.graph import Array, Graph, Linear, Node, Rounding, built_once

# Rounding in the first MLPs does more harm than in all the other layers together.
_UNQUANTISED_LAYERS = 1


class VisionTower:
    """Maps uint8 RGB pictures of shape (n, size, size, 3) to vectors of shape (n, d)."""

    def __init__(self, checkpoint: Checkpoint, graph: Graph) -> None:
        config = checkpoint.tower_config("vision")
        self._preprocessing = checkpoint.spec.preprocessing
        self._patch, self._across = config.patch_size, config.image_size // config.patch_size

        def build() -> Node:
            tower = _Builder(checkpoint, "vision", graph)
            patch = tower.layer("embeddings.patch_embedding")
            patches = graph.input(self._across**2, 3 * self._patch**2)
            (tokens,) = graph.linear(patches, [Linear(patch.weight.reshape(len(patch.bias), -1), patch.bias)])
            return tower.attention_pool(tower.encoder(tokens))

        self._run = built_once(graph, checkpoint.weights, "vision", build)

    def __call__(self, pictures: NDArray[np.uint8]) -> Array:
        count, across, patch = len(pictures), self._across, self._patch
        grid = pictures[:, : across * patch, : across * patch].reshape(count, across, patch, across, patch, 3)
        patches = grid.transpose(0, 1, 3, 5, 2, 4).reshape(count, across**2, -1)
        scaled = np.divide(patches, self._preprocessing.pixel_scale, dtype=np.float32)
        return self._run(scaled + np.float32(self._preprocessing.pixel_offset))[:, 0]


class TextTower:
    """Maps token ids of shape (n, length) to vectors of shape (n, d)."""

    def __init__(self, checkpoint: Checkpoint, graph: Graph) -> None:
        def build() -> Node:
            tower = _Builder(checkpoint, "text", graph)
            last = graph.last_token(tower.encoder(graph.input(*tower.positions.shape)))
            return tower.normed("final_layer_norm", last, [tower.layer("head")])[0]

        self._weights = checkpoint.weights
        self._run = built_once(graph, checkpoint.weights, "text", build)

    def __call__(self, ids: NDArray[np.int64]) -> Array:
        # The word table is half of the checkpoint, and a query needs a few of its rows.
        distinct, places = np.unique(ids, return_inverse=True)
        with safe_open(self._weights, "numpy") as weights:
            table = weights.get_slice("text_model.embeddings.token_embedding.weight")
            rows = np.concatenate([table[row : row + 1] for row in distinct.tolist()], dtype=np.float32)
        return self._run(rows[places.reshape(ids.shape)])[:, 0]


class _Builder:
    def __init__(self, checkpoint: Checkpoint, side: Side, graph: Graph) -> None:
        self.config = checkpoint.tower_config(side)
        self._file, self._side, self._graph = checkpoint.weights, side, graph
        self._statistics = activations.load(checkpoint) if side == "vision" else {}
        self.positions = self._weight("embeddings.position_embedding.weight")

    def encoder(self, x: Node) -> Node:
        graph = self._graph
        x = graph.add(x, self.positions)
        for number in range(self.config.num_hidden_layers):
            name = f"encoder.layers.{number}"
            projections = [self.layer(f"{name}.self_attn.{part}_proj", Rounding.BY_TOKEN) for part in ("q", "k", "v")]
            statistics = self._statistics.get(f"{name}.self_attn.q_proj")
            attended = self._attend(*self.normed(f"{name}.layer_norm1", x, projections, statistics))
            x = graph.add(x, *graph.linear(attended, [self.layer(f"{name}.self_attn.out_proj", Rounding.BY_TOKEN)]))
            rounding = Rounding.NEVER if number < _UNQUANTISED_LAYERS else Rounding.BY_TOKEN
            x = self._mlp(f"{name}.layer_norm2", f"{name}.mlp", x, rounding)
        return x

    def attention_pool(self, tokens: Node) -> Node:
        weights, biases = (np.split(self._weight(f"head.attention.in_proj_{p}"), 3) for p in ("weight", "bias"))
        key, value = self.normed("post_layernorm", tokens, [Linear(weights[i], biases[i]) for i in (1, 2)])
        # The query is one learned vector. As the bias of an empty layer it is repeated for the whole batch.
        probe = Linear(np.zeros_like(weights[0]), weights[0] @ self._weight("head.probe").ravel() + biases[0])
        (query,) = self._graph.linear(self._graph.last_token(tokens), [probe])
        (x,) = self._graph.linear(self._attend(query, key, value), [self.layer("head.attention.out_proj")])
        return self._mlp("head.layernorm", "head.mlp", x, Rounding.NEVER)

    def normed(
        self, norm: str, x: Node, layers: list[Linear], statistics: ChannelStatistics | None = None
    ) -> list[Node]:
        """Apply a layer norm and then linear layers, rearranged so that rounding loses less. The result is the same.

        A few channels are far larger than the rest. Each is centred, and half of its size is moved into the
        weights, as in SmoothQuant (Xiao and others, 2023). With no statistics, the norm's weights stand in.
        """
        scale, shift = self._weight(f"{norm}.weight"), self._weight(f"{norm}.bias")
        known = statistics or ChannelStatistics(shift, np.abs(scale))
        squares = (layer.weight**2 for layer in layers)
        columns = sum(np.einsum("oi,oi->i", squared, squared) for squared in squares) ** 0.25
        smoothing = np.sqrt(np.maximum(known.spread, 1e-3) / np.maximum(columns, 1e-6)).astype(np.float32)
        moved = []
        for layer in layers:
            rounding = Rounding.WHOLE if statistics and layer.rounding is Rounding.BY_TOKEN else layer.rounding
            moved.append(Linear(layer.weight * smoothing, layer.bias + layer.weight @ known.mean, rounding))
        scale, shift = scale / smoothing, (shift - known.mean) / smoothing
        return self._graph.linear(self._graph.normalise(x, scale, shift, self.config.layer_norm_eps), moved)

    def layer(self, name: str, rounding: Rounding = Rounding.NEVER) -> Linear:
        usual_input = self._statistics[name].mean if name in self._statistics else None
        return Linear(self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), rounding, usual_input)

    def _mlp(self, norm: str, name: str, x: Node, rounding: Rounding) -> Node:
        graph = self._graph
        hidden = self.normed(norm, x, [self.layer(f"{name}.fc1", rounding)], self._statistics.get(f"{name}.fc1"))
        return graph.add(x, *graph.linear(graph.gelu(*hidden), [self.layer(f"{name}.fc2", rounding)]))

    def _attend(self, query: Node, key: Node, value: Node) -> Node:
        return self._graph.attend(query, key, value, self.config.num_attention_heads, self.positions.shape[1])

    def _weight(self, name: str) -> Array:
        with safe_open(self._file, "numpy") as weights:  # opened each time, so that its pages are let go
            return np.asarray(weights.get_tensor(f"{self._side}_model.{name}"), np.float32)
