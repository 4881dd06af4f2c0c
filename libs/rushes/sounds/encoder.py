"""Embeds each second of sound with the first layers of Whisper's encoder.

Those layers keep much of what goes on behind the words (Gong, Khurana, Karlinsky and Glass, 2023).
"""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from rushes.errors import ModelError
from rushes.features.cpu.graph import Array, Linear, Node, Rounding, built_once
from rushes.features.spectrograms import RATE, mel_power
from rushes.types.arrays import Samples, Vectors

DEFAULT_MODEL = "openai/whisper-base"
FILES = ("config.json", "model.safetensors")
WINDOW_SECONDS = 2  # It hears so much at once.

_MODEL_WIDTH, _HEADS, _BANDS = 512, 8, 80
_READ_LAYERS = (1, 3)
WIDTH = _MODEL_WIDTH * len(_READ_LAYERS)  # of an embedding

_STATES_A_SECOND = 50
_TARGET_RMS, _MIN_RMS = 0.05, 1e-4
_RANGE_BELS = 8  # Whisper hears nothing that is further below the loudest band.


class SoundEncoder:
    """Turns sound into a vector for each second. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from rushes.features.cpu.int8 import Int8Graph

        config = json.loads((folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("d_model")) != ("whisper", _MODEL_WIDTH):
            raise ModelError(f"{folder} is not {DEFAULT_MODEL}, which sounds are found with. Leave out sound_model.")
        self._graph, path = Int8Graph(headroom=True), folder / "model.safetensors"
        self._run = built_once(self._graph, path, "sounds", lambda: self._build(path))

    def embed(self, samples: Samples) -> Vectors:
        """Return a vector for each second that has begun, in shape (seconds, WIDTH). Loudness does not matter."""
        seconds = -(-len(samples) // RATE)
        windows = np.pad(samples, (0, -len(samples) % (WINDOW_SECONDS * RATE)), "symmetric")
        spectrograms = [_spectrogram(window) for window in windows.reshape(-1, WINDOW_SECONDS * RATE)]
        states = self._run(np.array(spectrograms))
        return np.asarray(states.reshape(-1, _STATES_A_SECOND, WIDTH).mean(axis=1)[:seconds])

    def _build(self, path: Path) -> Node:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if name.startswith("model.encoder.")]  # noqa: SIM118
            self._weights = {name.removeprefix("model.encoder."): file.get_tensor(name) for name in names}

        graph = self._graph
        x = self._first_states(graph.input(None, _BANDS))
        read = []
        for number in range(max(_READ_LAYERS) + 1):
            x = self._layer(x, f"layers.{number}")
            if number in _READ_LAYERS:
                ones = np.ones(_MODEL_WIDTH, np.float32)
                read.append(graph.normalise(x, ones, 0 * ones, 1e-5))
        del self._weights  # The graph has its own copy.
        return graph.op("Concat", *read, axis=2)

    def _first_states(self, spectrogram: Node) -> Node:
        graph = self._graph
        x = graph.op("Transpose", spectrogram, perm=[0, 2, 1])
        for name, stride in (("conv1", 1), ("conv2", 2)):
            x = graph.gelu(graph.op("Conv", x, *self._parameters(name), pads=[1, 1], strides=[stride]))
        positions = self._weights["embed_positions.weight"][: WINDOW_SECONDS * _STATES_A_SECOND]
        return graph.add(graph.op("Transpose", x, perm=[0, 2, 1]), positions.astype(np.float32))

    def _layer(self, x: Node, name: str) -> Node:
        graph = self._graph
        normed = graph.normalise(x, *self._parameters(f"{name}.self_attn_layer_norm"), 1e-5)
        query, key, value = self._linear(normed, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        attended = graph.attend(query, key, value, _HEADS, _MODEL_WIDTH)
        x = graph.add(x, *self._linear(attended, f"{name}.self_attn.out_proj"))
        normed = graph.normalise(x, *self._parameters(f"{name}.final_layer_norm"), 1e-5)
        hidden = graph.gelu(*self._linear(normed, f"{name}.fc1"))
        return graph.add(x, *self._linear(hidden, f"{name}.fc2"))

    def _linear(self, x: Node, *names: str) -> list[Node]:
        return self._graph.linear(x, [Linear(*self._parameters(name), Rounding.BY_TOKEN) for name in names])

    def _parameters(self, name: str) -> tuple[Array, Array]:
        """Return a layer's weight and bias. The keys' projection has no bias, so it gets zeros."""
        weight = self._weights[f"{name}.weight"].astype(np.float32)
        return weight, self._weights.get(f"{name}.bias", np.zeros(len(weight))).astype(np.float32)


def _spectrogram(window: Samples) -> Vectors:
    levelled = window * np.float32(_TARGET_RMS / max(float(window.std()), _MIN_RMS))
    bels = np.log10(np.maximum(mel_power(levelled, _BANDS), 1e-10))
    return np.asarray((np.maximum(bels, bels.max() - _RANGE_BELS) + 4) / 4, np.float32)
