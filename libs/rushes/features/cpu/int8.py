"""Runs a graph in 8-bit integers on ONNX Runtime: the fastest way on a processor without bfloat16."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from rushes.features.cpu.graph import Array, Linear, Node, Rounding
from rushes.machine import cores, lower_priority

_MICROSOFT = "com.microsoft"


class Int8Graph:
    """Builds a graph for ONNX Runtime. Each item of a batch runs alone, so that no other affects its rounding."""

    SUFFIX: ClassVar[str] = "onnx"

    def __init__(self, *, urgent: bool = False, headroom: bool = False) -> None:
        """An `urgent` graph puts several cores on one item. Any other gives each item a core, when that is free.

        Without VNNI, a processor adds two neighbouring products in 16 bits, and clips the sum. With `headroom` the
        weights are a little coarser, so that this never happens.
        """
        self._quantised = partial(_quantised, headroom=headroom)
        self._urgent = urgent
        self._nodes: list[tuple[str, list[str], str, dict[str, Any]]] = []
        self._constants: dict[str, NDArray[Any]] = {}
        self._names = (f"t{number}" for number in count())

    def input(self, tokens: int | None, width: int) -> Node:
        self._input_shape = [1, tokens, width]
        return "input"

    def add(self, x: Node, y: Node | Array) -> Node:
        return self.op("Add", x, y)

    def linear(self, x: Node, layers: Sequence[Linear]) -> list[Node]:
        if layers[0].rounding is Rounding.NEVER:
            return [self.add(self.op("MatMul", x, layer.weight.T), layer.bias) for layer in layers]
        multiply = partial(self.op, "DynamicQuantizeMatMul", domain=_MICROSOFT)
        if layers[0].rounding is Rounding.WHOLE:
            return [multiply(x, levels, scale, "", bias) for levels, scale, bias in map(self._quantised, layers)]
        size = self.add(self.op("ReduceMax", self.op("Abs", x), axes=[-1]), np.array(1e-6, np.float32))
        even = self.op("Div", x, size)
        return [
            self.add(self.op("Mul", multiply(even, levels, scale), size), bias)
            for levels, scale, bias in map(self._quantised, layers)
        ]

    def normalise(self, x: Node, scale: Array, shift: Array, epsilon: float) -> Node:
        return self.op("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def gelu(self, x: Node) -> Node:
        return self.op("FastGelu", x, domain=_MICROSOFT)

    def attend(self, query: Node, key: Node, value: Node, heads: int, width: int) -> Node:
        return self.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=_MICROSOFT)

    def last_token(self, x: Node) -> Node:
        return self.op("Gather", x, np.array([-1]), axis=1)

    def load(self, path: Path) -> Callable[[Array], Array]:
        options = ort.SessionOptions()
        options.intra_op_num_threads = min(cores(), 8) if self._urgent else 1
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        pool = ThreadPoolExecutor(1, "model") if self._urgent else ThreadPoolExecutor(cores(), "model", lower_priority)

        def alone(item: Array) -> Array:
            return np.asarray(session.run(None, {"input": item[None]})[0])

        def run(batch: Array) -> Array:
            if len(batch) == 1 and not self._urgent:  # It may be a query's picture, which must not wait in line.
                return alone(batch[0])
            return np.concatenate(list(pool.map(alone, batch)))

        return run

    def save(self, result: Node, path: Path) -> None:
        from rushes.features.cpu import onnx_files  # It is slow to import, and is needed only once for each model.

        onnx_files.write(path, self._input_shape, self._nodes, self._constants, result)
        self._constants.clear()

    def op(self, kind: str, *inputs: Node | NDArray[Any], **attributes: Any) -> Node:
        """Add any ONNX operator that has one output. An input that is an array becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = next(self._names)
        self._nodes.append((kind, names, name, attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = next(self._names)
        self._constants[name] = np.ascontiguousarray(array)
        return name


def _quantised(layer: Linear, *, headroom: bool) -> tuple[NDArray[np.int8], Array, Array]:
    """Return integer weights of shape (in, out), a scale for each output, and a bias that undoes the usual error."""
    levels = np.abs(layer.weight)
    largest = levels.max(axis=1)
    if headroom:
        largest = np.maximum(largest, np.abs(layer.weight[:, ::2] + layer.weight[:, 1::2]).max(axis=1))
    scale = np.maximum(largest, 1e-12) / 127
    np.rint(np.divide(layer.weight, scale[:, None], out=levels), out=levels)  # in place: this is much of starting up
    usual = layer.usual_input
    error = 0 if usual is None else layer.weight @ usual - scale * (levels @ usual)
    return levels.astype(np.int8).T, scale, layer.bias + error
