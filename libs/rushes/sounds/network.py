"""Says how likely each built-in sound is in each second, from its embedding. `training` makes the weights."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from rushes.learn.arrays import sigmoid
from rushes.types.arrays import Vectors

WEIGHTS = Path(__file__).with_suffix(".safetensors")
NAMES = (
    "speech",
    "music",
    "applause",
    "laughter",
    "siren",
    "rain",
    "helicopter",
    "waves",
    "fire",
    "dog barking",
    "baby crying",
)


def probabilities(vectors: Vectors) -> Vectors:
    """Return an array of shape (seconds, names). Several sounds may be there at once."""
    weights = _weights()
    hidden = np.maximum(standardised(vectors) @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    return np.asarray(sigmoid(hidden @ weights["output.weight"].T + weights["output.bias"]))


def standardised(vectors: Vectors) -> Vectors:
    return (vectors - _weights()["mean"]) / _weights()["spread"]


def background() -> Vectors:
    """Return standardised vectors that stand for sound of every kind."""
    return _weights()["background"]


@cache
def _weights() -> dict[str, Vectors]:
    return {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}
