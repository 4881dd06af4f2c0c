"""Runs a graph in 8-bit integers on ONNX Runtime: the fastest way on a processor without bfloat16."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from rushes.features.cpu.graph import Array, Linear, Node, Rounding
from rushes.features.devices import cores, lower_priority

_MICROSOFT = "com.microsoft"
_ALIGNMENT_BYTES = 4096  # so that saved weights can be mapped into memory


class Int8Graph:
    """Builds a graph for ONNX Runtime. Each item of a batch runs alone, so that no other affects its rounding."""

    def __init__(self, *, urgent: bool = False, headroom: bool = False) -> None:
        """An `urgent` graph puts several cores on one item. Any other gives each item a core, when that is free.

        Without VNNI, a processor adds two neighbouring products in 16 bits, and clips the sum. With `headroom` the
        weights are a little coarser, so that this never happens.
        """
        self._quantised = partial(_quantised, headroom=headroom)
        self._urgent = urgent
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}
        self._names = (f"t{number}" for number in count())

    def input(self, tokens: int | None, width: int) -> Node:
        self._input = helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, tokens, width])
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

    def compile(self, result: Node) -> Callable[[Array], Array]:
        session = self._session(result)
        pool = ThreadPoolExecutor(1, "model") if self._urgent else ThreadPoolExecutor(cores(), "model", lower_priority)

        def alone(item: Array) -> Array:
            return np.asarray(session.run(None, {"input": item[None]})[0])

        def run(batch: Array) -> Array:
            if len(batch) == 1 and not self._urgent:  # It may be a query's picture, which must not wait in line.
                return alone(batch[0])
            return np.concatenate(list(pool.map(alone, batch)))

        return run

    def save(self, result: Node, path: Path) -> None:
        """Write the graph as an ONNX file, with its weights in a second file beside it."""
        weights = path.with_suffix(".weights")
        declared = []
        with weights.open("wb") as file:
            for name, array in self._constants.items():
                if array.nbytes < _ALIGNMENT_BYTES:  # Shapes and axes must be in the model itself.
                    declared.append(numpy_helper.from_array(array, name))
                    continue
                offset = file.seek(-file.tell() % _ALIGNMENT_BYTES, os.SEEK_CUR)
                array.tofile(file)
                declared.append(_declared(name, array, location=weights.name, offset=offset, length=array.nbytes))
        path.write_bytes(self._model(result, declared))

    def _model(self, result: Node, constants: Sequence[TensorProto]) -> bytes:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        model = helper.make_model(
            helper.make_graph(self._nodes, "tower", [self._input], [output], constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)],
            ir_version=9,
        )
        return bytes(model.SerializeToString())

    def _session(self, result: Node) -> Any:
        # The weights are handed over as they lie in memory; in the model's message they would be copied twice.
        weights = {name: array for name, array in self._constants.items() if array.dtype != np.int64}
        declared = [
            _declared(name, array, location="memory") if name in weights else numpy_helper.from_array(array, name)
            for name, array in self._constants.items()
        ]
        options = ort.SessionOptions()
        values = [ort.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        options.add_external_initializers(list(weights), values)
        options.intra_op_num_threads = min(cores(), 8) if self._urgent else 1
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 3
        return ort.InferenceSession(self._model(result, declared), options, ["CPUExecutionProvider"])

    def op(self, kind: str, *inputs: Node | NDArray[Any], **attributes: Any) -> Node:
        """Add any ONNX operator that has one output. An input that is an array becomes a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = next(self._names)
        self._nodes.append(helper.make_node(kind, names, [name], **attributes))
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


def _declared(name: str, array: NDArray[Any], **place: str | int) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor
