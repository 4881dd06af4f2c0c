"""Embeds a second or two of a voice, with the encoder of Resemblyzer (Wan, Wang, Papir and Lopez Moreno, 2018).

The weights come in Resemblyzer's own package, under the Apache licence. Their file is a pickle, which Rushes never
loads: its digest is checked, and each array is read from its known place.
"""

import hashlib
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rushes.errors import ModelError
from rushes.features.cpu.graph import Node, built_once
from rushes.features.spectrograms import mel_power
from rushes.types.arrays import Samples, Vectors

if TYPE_CHECKING:
    from rushes.features.cpu.int8 import Int8Graph

WIDTH = 256  # of an embedding
WINDOW_FRAMES = 160  # It was trained on windows of 1.6 s.

_BANDS = 40
_MEAN_POWER = np.float32(0.03)  # of a band
_DIGEST = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
_LSTM_WEIGHTS_OFFSET, _LSTM_BIASES_OFFSET = 269_883, 5_676_603  # in bytes. The three layers follow one another.
_LINEAR_WEIGHT_OFFSET, _LINEAR_BIAS_OFFSET = 7731, 6699
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # torch has the input, forget, cell and output gates in that order.
_MAX_BATCH_SIZE = 32


class VoiceEncoder:
    """Turns windows of speech into unit vectors, which are alike for one voice. It is safe to share between threads."""

    def __init__(self) -> None:
        from rushes.features.cpu.int8 import Int8Graph

        graph, file = Int8Graph(), _weights_file()
        self._run = built_once(graph, file, "voices", lambda: _build(graph, file.read_bytes()))

    def embed(self, windows: Vectors) -> Vectors:
        """Embed windows of `spectrogram`, of shape (n, WINDOW_FRAMES, bands). Their loudness does not matter."""
        # The bands hold power and not its logarithm, so a voice would change with its loudness.
        power = np.maximum(windows.mean(axis=(1, 2), keepdims=True), 1e-12)
        levelled = np.asarray(windows * (_MEAN_POWER / power), np.float32)
        batch_count = -(-len(windows) // _MAX_BATCH_SIZE)
        batch_size = -(-len(windows) // batch_count)
        batches = np.resize(levelled, (batch_count, batch_size * WINDOW_FRAMES, _BANDS))  # The last is filled up.
        vectors = self._run(batches).reshape(-1, WIDTH)[: len(windows)]
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


def spectrogram(samples: Samples) -> Vectors:
    """Return what the encoder reads: a hundred frames a second, in shape (frames, bands)."""
    return mel_power(samples, _BANDS)


def _build(graph: "Int8Graph", weights: bytes) -> Node:
    x = graph.op("Reshape", graph.input(None, _BANDS), np.array([-1, WINDOW_FRAMES, _BANDS]))
    x = graph.op("Transpose", x, perm=[1, 0, 2])
    matrices = np.frombuffer(weights, np.float32, 4 * WIDTH * (_BANDS + 5 * WIDTH), _LSTM_WEIGHTS_OFFSET)
    biases = np.frombuffer(weights, np.float32, 3 * 8 * WIDTH, _LSTM_BIASES_OFFSET)
    for input_width, bias in zip((_BANDS, WIDTH, WIDTH), biases.reshape(3, 2, 4, WIDTH), strict=True):
        of_input, of_state, matrices = np.split(matrices, np.cumsum([4 * WIDTH * input_width, 4 * WIDTH**2]))
        bias_row = bias[:, _ONNX_GATE_ORDER].reshape(1, -1)
        states = graph.op("LSTM", x, _by_gate(of_input), _by_gate(of_state), bias_row, hidden_size=WIDTH)
        x = graph.op("Squeeze", states, np.array([1]))
    last_state = graph.op("Gather", x, np.array([-1]), axis=0)
    matrix = np.frombuffer(weights, np.float32, WIDTH**2, _LINEAR_WEIGHT_OFFSET).reshape(WIDTH, WIDTH)
    offset = np.frombuffer(weights, np.float32, WIDTH, _LINEAR_BIAS_OFFSET)
    return graph.op("Relu", graph.add(graph.op("MatMul", last_state, matrix.T), offset))


def _by_gate(matrix: Vectors) -> Vectors:
    return matrix.reshape(4, WIDTH, -1)[_ONNX_GATE_ORDER].reshape(1, 4 * WIDTH, -1)


def _weights_file() -> Path:
    advice = "Install Rushes again."
    try:
        file = Path(str(distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")))
        weights = file.read_bytes()
    except (PackageNotFoundError, OSError) as error:
        raise ModelError(f"The voice encoder, which comes in the package Resemblyzer, is missing. {advice}") from error
    if hashlib.sha256(weights).hexdigest() != _DIGEST:
        raise ModelError(f"The voice encoder in the package Resemblyzer is damaged, or of another version. {advice}")
    return file
