"""Corrects the scores of an event's words by how the library's windows look. Pseudo-relevance feedback fits it."""

from dataclasses import dataclass

import numpy as np

from rushes.concepts.margins import unit
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats
from rushes.types.stored import stored

_NEIGHBOURS = 10
_NEIGHBOUR_WEIGHT = 2.0  # of one that is just like the window, whose own weight is 1
_SIMILARITY_DECAY = 0.15  # the fall in centred similarity over which a neighbour's weight falls by e
_SCORE_TOLERANCE = 3.0  # log-odds; the deviation of the Gaussian that weighs a neighbour by how its score differs


@stored("machine neighbours neighbour_scores")
@dataclass(frozen=True)
class AppearanceFeedback:
    """Raises what looks like the best hits, and then averages each score with those of the window's neighbours."""

    machine: KernelMachine  # gives the log-odds that are added
    neighbours: Floats  # (n, d): some of the library's windows, less the machine's centre, and of length 1
    neighbour_scores: Floats  # (n,): their log-odds, with the machine's

    def __call__(self, embeddings: Floats, log_odds: Floats) -> Floats:
        """Return the corrected log-odds of some windows, given those of the words.

        The average is a bilateral filter: a neighbour whose score is far off counts for little. So the one shot in
        which something happens is not pulled down to the many others of the same place.
        """
        raised = log_odds + self.machine(embeddings)[:, 0]
        similarity = unit(embeddings - self.machine.centre) @ self.neighbours.T
        count = min(_NEIGHBOURS, len(self.neighbours))
        nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
        differences = self.neighbour_scores[nearest] - raised[:, None]
        weights = _NEIGHBOUR_WEIGHT * np.exp((np.take_along_axis(similarity, nearest, axis=1) - 1) / _SIMILARITY_DECAY)
        weights *= np.exp(-((differences / _SCORE_TOLERANCE) ** 2) / 2)
        return np.asarray(raised + np.sum(weights * differences, axis=1) / (1 + weights.sum(axis=1)), np.float32)
