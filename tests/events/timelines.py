"""Made-up videos, whose looks and motion are what a test says."""

import numpy as np

from rushes.concepts.margins import unit
from rushes.events.timeline import Timeline
from rushes.events.training import ReferenceBank
from rushes.events.zero_shot import ZeroShotScorer
from rushes.features.motion.codebook import LENGTH
from rushes.segment.shots import Shot

WIDTH = 64
_CHANCE = np.random.default_rng(0)
LOOKS, MOVES = unit(_CHANCE.normal(size=(8, WIDTH))), unit(_CHANCE.normal(size=(8, LENGTH)))
REFERENCE_BANK = ReferenceBank(
    [f"concept {n}" for n in range(32)], 0.15 * np.vstack([LOOKS, unit(_CHANCE.normal(size=(24, WIDTH)))])
)


def of_shots(*lengths, black=(), embeddings=None):
    edges = np.cumsum([0, *lengths]).tolist()
    shots = [Shot(edges[n], edges[n + 1], None, () if n in black else (edges[n],)) for n in range(len(lengths))]
    return Timeline.of(shots, np.ones((len(lengths) - len(black), WIDTH)) if embeddings is None else embeddings)


def words(look):
    return ZeroShotScorer(0.16 * LOOKS[look], (), np.zeros((0, WIDTH), np.float32), np.zeros(0), np.zeros(0))


class Studio:
    """Makes clips, and is their `Watch`."""

    def __init__(self):
        self._chance, self._motion, self.watched = np.random.default_rng(1), {}, set()

    def clip(self, look, move, noise=0.5):
        embedding = unit(LOOKS[look] + noise * unit(self._chance.normal(size=(1, WIDTH))))
        timeline = of_shots(6, embeddings=embedding)
        self._motion[timeline] = unit(MOVES[move] + 1.5 * unit(self._chance.normal(size=LENGTH)))
        return timeline

    def __call__(self, wanted):
        self.watched |= set(wanted)
        return {clip: dict.fromkeys(beats.tolist(), self._motion[clip]) for clip, beats in wanted.items()}
