"""The few operations that a transformer is made of. Each runtime builds its own graph from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Node = Any  # a runtime's handle on a tensor of shape (batch, tokens, width)


@dataclass(frozen=True)
class Linear:
    weight: Array  # (out, in)
    bias: Array
    tolerant: bool = False  # whether the result stays true at 8 bits


class Graph(Protocol):
    def input(self, tokens: int, width: int) -> Node: ...

    def add(self, x: Node, y: Node | Array) -> Node: ...

    def linear(self, x: Node, layers: Sequence[Linear]) -> list[Node]:
        """Applies each layer to the same input."""

    def normalise(self, x: Node, scale: Array, epsilon: float) -> Node:
        """Layer norm, without its bias."""

    def gelu(self, x: Node) -> Node: ...

    def attend(self, query: Node, key: Node, value: Node, heads: int, width: int) -> Node: ...

    def last_token(self, x: Node) -> Node:
        """Shape (batch, 1, width)."""

    def compile(self, result: Node) -> Callable[[Array], Array]:
        """The function from the input to `result`. It is safe to share between threads."""
