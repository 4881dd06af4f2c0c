"""Names the few operations that a transformer is made of. Each runtime builds its own graph from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Node = Any  # a runtime's handle on a tensor of shape (batch, tokens, width)


class Rounding(Enum):
    """Says how a layer's input may be brought to 8 bits."""

    NEVER = auto()
    BY_TOKEN = auto()  # for where a few tokens are a hundred times the size of the rest
    WHOLE = auto()  # quicker


@dataclass(frozen=True)
class Linear:
    weight: Array  # (out, in)
    bias: Array
    rounding: Rounding = Rounding.NEVER
    usual_input: Array | None = None


class Graph(Protocol):
    def input(self, tokens: int, width: int) -> Node: ...

    def add(self, x: Node, y: Node | Array) -> Node: ...

    def linear(self, x: Node, layers: Sequence[Linear]) -> list[Node]:
        """Apply each layer to the same input."""

    def normalise(self, x: Node, scale: Array, shift: Array, epsilon: float) -> Node: ...

    def gelu(self, x: Node) -> Node: ...

    def attend(self, query: Node, key: Node, value: Node, heads: int, width: int) -> Node: ...

    def last_token(self, x: Node) -> Node:
        """Return the last token, in shape (batch, 1, width)."""

    def compile(self, result: Node) -> Callable[[Array], Array]:
        """Return the function from the input to `result`. It is safe to share between threads."""
