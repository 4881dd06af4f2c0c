"""Reads Cyrillic, Greek and Arabic from the features that PP-OCR's recogniser computes on the way to its own reading.

That recogniser has no Cyrillic or Arabic letter, and no accented Greek one, but its inner features describe any
stroke. So a small network on top of them, which `training` makes, reads these scripts at next to no cost.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from rushes.types.arrays import Floats

WEIGHTS = Path(__file__).with_name("network.safetensors")
FEATURES = "p2o.pd_op.add.51.0"  # the end of the recogniser's third stage. The weights fit no other model.
DILATIONS = (1, 2, 1)


def columns_of(features: Floats) -> Floats:
    """Pool features of shape (1, channels, 6, 2 * steps) into a vector for each step along the row."""
    channels = features.shape[1]
    pooled = features[0].reshape(channels, 3, 2, -1, 2).mean(axis=(2, 4))
    return np.asarray(pooled.reshape(3 * channels, -1).T)


class GlyphNetwork:
    """A linear layer, and then residual convolutions along the row."""

    def __init__(self) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in load_file(WEIGHTS).items()}

    def probabilities(self, columns: Floats) -> Floats:
        """Return the probability at each step of CTC's blank and then of each glyph, with shape (steps, glyphs + 1)."""
        scaled = (columns - self._weights["mean"]) / self._weights["deviation"]
        state = np.maximum(self._linear("read", scaled), 0)
        for number, step in enumerate(DILATIONS):
            padded = np.pad(state, ((step, step), (0, 0)))
            taps = np.hstack([padded[: -2 * step], state, padded[2 * step :]])
            state = state + np.maximum(self._linear(f"look.{number}", taps), 0)
        logits = self._linear("judge", state)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _linear(self, layer: str, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self._weights[f"{layer}.weight"].T + self._weights[f"{layer}.bias"])
