"""Runs a BERT model on a processor, in 8-bit integers. The graph is built from the weights, with no export."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from rushes.errors import ModelError
from rushes.features.cpu.graph import Array, Linear, Node, Rounding, built_once

_WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"


class Bert:
    """Turns token ids into a vector for each token. It is safe to share between threads.

    `head` names a last linear layer, such as a tagger's classifier. Without one, the vectors are the last layer's.
    """

    def __init__(self, folder: Path, head: str | None = None) -> None:
        from rushes.features.cpu.int8 import Int8Graph

        self.config = json.loads((folder / "config.json").read_bytes())
        if self.config.get("model_type") != "bert":
            raise ModelError(f"{folder} is not a BERT model. Leave out the setting that names it.")
        self._file = folder / "model.safetensors"
        with safe_open(self._file, "numpy") as file:
            self._stored_as = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118
        self._positions = self._weight("embeddings.position_embeddings.weight")
        self._first_segment = self._weight("embeddings.token_type_embeddings.weight")[0]
        self._graph = Int8Graph()
        self._run = built_once(self._graph, self._file, f"bert-{head or 'plain'}", lambda: self._build(head))

    def __call__(self, ids: list[int]) -> Array:
        """Return an array of shape (tokens, width)."""
        # A multilingual vocabulary is most of the file, so its rows are read only as they are needed.
        with safe_open(self._file, "numpy") as file:
            table = file.get_slice(self._stored_as[_WORD_EMBEDDINGS])
            words = np.stack([table[token] for token in ids])
        return np.asarray(self._run((words + self._positions[: len(ids)] + self._first_segment)[None])[0])

    def _build(self, head: str | None) -> Node:
        x = self._normalise(self._graph.input(None, self.config["hidden_size"]), "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            x = self._layer(x, f"encoder.layer.{number}")
        return self._linear(x, head, rounding=Rounding.NEVER)[0] if head else x

    def _layer(self, x: Node, name: str) -> Node:
        graph = self._graph
        query, key, value = self._linear(x, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = graph.attend(query, key, value, self.config["num_attention_heads"], self.config["hidden_size"])
        x = graph.add(x, *self._linear(attended, f"{name}.attention.output.dense"))
        x = self._normalise(x, f"{name}.attention.output")
        hidden = graph.gelu(*self._linear(x, f"{name}.intermediate.dense"))
        x = graph.add(x, *self._linear(hidden, f"{name}.output.dense"))
        return self._normalise(x, f"{name}.output")

    def _linear(self, x: Node, *names: str, rounding: Rounding = Rounding.BY_TOKEN) -> list[Node]:
        layers = [Linear(self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), rounding) for name in names]
        return self._graph.linear(x, layers)

    def _normalise(self, x: Node, name: str) -> Node:
        scale, shift = self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")
        return self._graph.normalise(x, scale, shift, 1e-12)

    def _weight(self, name: str) -> Array:
        with safe_open(self._file, "numpy") as file:
            return np.asarray(file.get_tensor(self._stored_as[name]))
