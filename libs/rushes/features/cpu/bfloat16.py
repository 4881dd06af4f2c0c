"""Runs a graph in bfloat16 on OpenVINO: the fastest way on a processor that has the instructions."""

import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from rushes.features.cpu.graph import Array, Linear, Node
from rushes.machine import cores

# Importing OpenVINO imports its model converter if it can, and that reports to a telemetry server.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
from openvino import opset13 as op  # noqa: E402


def supported() -> bool:
    return "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class Bfloat16Graph:
    """Builds a graph for OpenVINO. On a processor without bfloat16 it runs in float32."""

    SUFFIX: ClassVar[str] = "xml"

    def input(self, tokens: int, width: int) -> Node:
        self._input = op.parameter([-1, tokens, width], np.float32)
        return self._input

    def add(self, x: Node, y: Node | Array) -> Node:
        return op.add(x, y)

    def linear(self, x: Node, layers: Sequence[Linear]) -> list[Node]:
        return [op.add(op.matmul(x, layer.weight, False, True), layer.bias) for layer in layers]

    def normalise(self, x: Node, scale: Array, shift: Array, epsilon: float) -> Node:
        return op.add(op.multiply(op.mvn(x, [-1], True, epsilon, "inside_sqrt"), scale), shift)

    def gelu(self, x: Node) -> Node:
        return op.gelu(x, "TANH")

    def attend(self, query: Node, key: Node, value: Node, heads: int, width: int) -> Node:
        split = [0, 0, heads, width // heads]
        by_head = (op.transpose(op.reshape(x, split, True), [0, 2, 1, 3]) for x in (query, key, value))
        attended = op.scaled_dot_product_attention(*by_head)
        return op.reshape(op.transpose(attended, [0, 2, 1, 3]), [0, 0, width], True)

    def last_token(self, x: Node) -> Node:
        return op.gather(x, op.constant([-1]), op.constant(1))

    def save(self, result: Node, path: Path) -> None:
        ov.save_model(ov.Model([result], [self._input]), path, compress_to_fp16=True)

    def load(self, path: Path) -> Callable[[Array], Array]:
        config = {
            "INFERENCE_NUM_THREADS": cores(),
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "bf16" if supported() else "f32",
            "ENABLE_CPU_PINNING": False,  # The decoder shares these cores.
        }
        request = ov.Core().compile_model(path, "CPU", config).create_infer_request()
        lock = threading.Lock()

        def run(batch: Array) -> Array:
            with lock:
                return np.array(request.infer([batch])[0], np.float32)

        return run
