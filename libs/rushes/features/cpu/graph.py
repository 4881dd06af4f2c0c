"""Names the few operations that a transformer is made of. Each runtime builds its own graph from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from rushes.features.conversions import converted

Array = NDArray[np.float32]
Node = Any  # a runtime's handle on a tensor of shape (batch, tokens, width)

_VERSION = 1  # Raise it with any change to how a graph is built, or users will go on running their saved ones.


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
    SUFFIX: ClassVar[str]  # of its runtime's files

    def input(self, tokens: int, width: int) -> Node: ...

    def add(self, x: Node, y: Node | Array) -> Node: ...

    def linear(self, x: Node, layers: Sequence[Linear]) -> list[Node]:
        """Apply each layer to the same input."""

    def normalise(self, x: Node, scale: Array, shift: Array, epsilon: float) -> Node: ...

    def gelu(self, x: Node) -> Node: ...

    def attend(self, query: Node, key: Node, value: Node, heads: int, width: int) -> Node: ...

    def last_token(self, x: Node) -> Node:
        """Return the last token, in shape (batch, 1, width)."""

    def save(self, result: Node, path: Path) -> None:
        """Write the graph from the input to `result`. Its weights go in a second file, beside the first."""

    def load(self, path: Path) -> Callable[[Array], Array]:
        """Return the function that was saved. It is safe to share between threads."""


def built_once(graph: Graph, weights: Path, name: str, build: Callable[[], Node]) -> Callable[[Array], Array]:
    """Return the function that `build` adds to a graph. It is saved, since loading it takes a tenth of the time."""
    file = f"graph.{graph.SUFFIX}"
    kind = f"{name}-{graph.SUFFIX}-{_VERSION}"
    with converted(weights, kind, lambda target: graph.save(build(), target / file)) as folder:
        return graph.load(folder / file)
