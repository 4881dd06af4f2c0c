"""Runs the small network that says, from the measures around a frame, what part the frame plays in the edit."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from rushes.types.arrays import Floats

WEIGHTS = Path(__file__).with_name("network.safetensors")
DILATIONS = (1, 2, 4, 8, 16, 24, 1)
REACH = sum(DILATIONS)  # frames on each side that bear on a frame's role


class FrameRole(IntEnum):
    STEADY = 0
    DOUBTFUL = 1  # within a shot, but a poor keyframe, as in a flash
    CUT = 2  # the first frame after one
    DISSOLVE = 3
    FADE = 4
    WIPE = 5  # also pushes, squeezes and graphics that carry one picture off

    @property
    def is_mixed(self) -> bool:
        return self >= FrameRole.DISSOLVE


class Network:
    """Residual convolutions over time, with three taps each. `training/fit.py` has the same in torch."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in weights.items()}

    def __call__(self, measures: Floats) -> Floats:
        """Return the probability of each `FrameRole` for the middle n of n + 2 * REACH rows."""
        scaled = (measures - self._weights["mean"]) / self._weights["deviation"]
        state = self._layer("narrow", np.maximum(self._layer("read", scaled), 0))
        for number, step in enumerate(DILATIONS):
            taps = np.hstack([state[: -2 * step], state[step:-step], state[2 * step :]])
            state = state[step:-step] + self._layer(f"mix.{number}", np.maximum(self._layer(f"look.{number}", taps), 0))
        scores = self._layer("judge", state)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def _layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]


@cache
def trained() -> Network:
    """Return the network with the shipped weights."""
    return Network(load_file(WEIGHTS))
