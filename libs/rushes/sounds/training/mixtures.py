"""Mixes recordings as a programme does: one sound in front, and often another behind it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator
from scipy.signal import resample_poly

from rushes.features.spectrograms import RATE
from rushes.sounds.encoder import WINDOW_SECONDS
from rushes.sounds.network import NAMES
from rushes.sounds.training import synthesis
from rushes.sounds.training.stock import OTHER
from rushes.types.arrays import Floats, Samples

_LENGTH = WINDOW_SECONDS * RATE
_SHARES = {"speech": 9, "music": 6, OTHER: 7, "laughter": 2, "siren": 2}  # of the sounds in front; any other has 1
_SHARES_BEHIND = {"speech": 2, "music": 12, OTHER: 12}
_PLAIN_DECIBELS = -15  # A sound that is further under the one in front is neither asked for nor held against.
_TRIES = 8  # to find a part of a recording in which it is not silent


class Mixer:
    def __init__(self, recordings: Mapping[str, Sequence[Samples]], seed: int) -> None:
        self._recordings = recordings
        self._chance: Generator = np.random.default_rng(seed)

    def mixture(self) -> tuple[Samples, Floats]:
        """Return one window, and for each of its seconds and each name 1, 0, or NaN where either would do."""
        chance = self._chance
        sound, labels = np.zeros(_LENGTH), np.zeros((WINDOW_SECONDS, len(NAMES)))
        layers = [(self._name(_SHARES), 0.0)]
        if chance.random() < (0.75 if layers[0][0] == "speech" else 0.25):
            layers.append((self._name(_SHARES_BEHIND), chance.uniform(-20, -2)))
        for name, decibels in layers:
            layer = self._coloured(self._excerpt(name))
            layer /= max(float(layer.std()), 1e-9)
            sound += layer * 10 ** (decibels / 20)
            if name != OTHER:
                is_plain = (layer.reshape(WINDOW_SECONDS, -1).std(axis=1) > 0.5) & (decibels > _PLAIN_DECIBELS)
                column = labels[:, NAMES.index(name)]
                column[:] = np.where(is_plain | (column == 1), 1, np.nan)
        hiss = synthesis.noise(chance)[:_LENGTH]
        sound += hiss / hiss.std() * 10 ** (chance.uniform(-60, -20) / 20)
        return (0.05 * sound).astype(np.float32), labels

    def _name(self, shares: Mapping[str, int]) -> str:
        names = (*NAMES, OTHER)
        weights = np.array([shares.get(name, 1) for name in names])
        return str(self._chance.choice(names, p=weights / weights.sum()))

    def _excerpt(self, name: str) -> Floats:
        chance = self._chance
        source = self._source(name)
        if len(source) < _LENGTH:
            source = np.resize(np.pad(source, (0, int(chance.integers(RATE // 2)))), 2 * _LENGTH)
        starts = chance.integers(len(source) - _LENGTH + 1, size=_TRIES)
        excerpts = [source[start : start + _LENGTH] for start in starts]
        loudest = max(excerpt.std() for excerpt in excerpts)
        excerpt = next(excerpt for excerpt in excerpts if excerpt.std() >= loudest / 2)
        return synthesis.in_a_room(excerpt, chance) if chance.random() < (0.5 if name == "speech" else 0.2) else excerpt

    def _source(self, name: str) -> Floats:
        chance, recordings = self._chance, self._recordings[name]
        if name == "laughter":
            return synthesis.laughter(recordings, chance)
        if name in ("applause", "siren") and chance.random() < 0.85:
            return synthesis.applause(chance) if name == "applause" else synthesis.sirens(chance)
        if name == OTHER and chance.random() < 0.25:
            return (synthesis.noise, synthesis.noise, synthesis.bells, synthesis.tone)[chance.integers(4)](chance)
        lengths = np.array([min(len(recording), 5 * RATE) for recording in recordings])
        recording = recordings[chance.choice(len(recordings), p=lengths / lengths.sum())]
        start = chance.integers(max(len(recording) - 3 * _LENGTH, 1))
        return np.asarray(resample_poly(recording[start : start + 3 * _LENGTH], 20, chance.integers(18, 23)))

    def _coloured(self, sound: Floats) -> Floats:
        """Return a sound as another microphone would give it. Some lose all their treble, as on a telephone."""
        frequencies = np.fft.rfftfreq(len(sound), 1 / RATE)
        decibels = np.interp(frequencies, np.geomspace(60, RATE / 2, 7), self._chance.normal(0, 4, 7))
        if self._chance.random() < 0.2:
            decibels[frequencies > self._chance.uniform(3400, 7500)] -= 50
        return np.fft.irfft(np.fft.rfft(sound) * 10 ** (decibels / 20))
