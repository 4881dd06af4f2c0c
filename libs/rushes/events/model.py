"""Defines a model of events, which is all that is needed to score videos for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rushes.events.representation import MotionReader, Window, WindowFeatures, joined, motion
from rushes.events.zero_shot import ZeroShotScorer
from rushes.features.calibration import Calibration
from rushes.learn.arrays import blocks
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats
from rushes.types.stored import stored

_BATCH_WINDOWS = 1024


@stored("machine scales centres floors", trust="text_weights")
@dataclass(frozen=True)
class EventClassifier:
    """Gives log-odds for each event, above 0 for a match: a kernel machine's, plus those of the event's words."""

    machine: KernelMachine
    scales: Floats  # of the parts that it reads
    text_weights: Floats  # (events,): the weight of the words' log-odds
    centres: Floats | None = None  # (events, d): each one's mean embedding
    floors: Floats | None = None  # (events,): the similarity to that below which a window is unlike all that it knows

    def __call__(self, parts: Sequence[Floats], text_log_odds: Floats, calibration: Calibration) -> Floats:
        """Return the log-odds of some windows.

        A kernel machine has no opinion of what is far from all its samples, so unfamiliarity counts against a window.
        """
        log_odds = self.machine(joined(parts, self.scales)) + self.text_weights * text_log_odds
        if self.centres is not None and self.floors is not None:
            unfamiliarity = np.maximum(self.floors - parts[0] @ self.centres.T, 0)
            log_odds -= calibration.events.unfamiliarity_penalty * unfamiliarity
        return np.asarray(log_odds)


@stored("events words first second gates", yardstick="reference_bank")
@dataclass(frozen=True)
class EventModel:
    """A cascade of two classifiers. The first reads keyframes; where it sees a chance, the second reads motion too."""

    events: tuple[str, ...]
    words: tuple[ZeroShotScorer, ...]
    reference_bank: Floats
    first: EventClassifier | None  # With none, the words alone decide.
    second: EventClassifier | None
    gates: Floats  # (events,): the first's log-odds that call for the second; infinite where motion gains nothing

    def keyframe_log_odds(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        """Return the first classifier's log-odds, of shape (windows, events)."""
        return np.concatenate(
            [self._keyframe_batch(windows[batch], calibration) for batch in blocks(len(windows), _BATCH_WINDOWS)]
        )

    def log_odds(
        self, windows: Sequence[Window], read_motion: MotionReader, calibration: Calibration, thrift: float = 0
    ) -> Floats:
        """Return the final log-odds. `thrift` raises the gates, so that motion is read for fewer windows."""
        scores = self.keyframe_log_odds(windows, calibration)
        passed = scores >= self.gates + thrift
        rows = np.flatnonzero(passed.any(axis=1))
        for batch in (rows[part] for part in blocks(len(rows), _BATCH_WINDOWS)):
            assert self.second is not None
            chosen = [windows[row] for row in batch]
            features, text_log_odds = self._features(chosen, calibration)
            motion_vectors, has_motion = motion(chosen, read_motion)
            with_motion = self.second([*features.parts(), motion_vectors], text_log_odds, calibration)
            scores[batch] = np.where(passed[batch] & has_motion[:, None], with_motion, scores[batch])
        return scores

    def _keyframe_batch(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        features, text_log_odds = self._features(windows, calibration)
        return self.first(features.parts(), text_log_odds, calibration) if self.first else text_log_odds

    def _features(self, windows: Sequence[Window], calibration: Calibration) -> tuple[WindowFeatures, Floats]:
        features = WindowFeatures.of(windows, self.reference_bank, calibration)
        return features, np.stack([words.log_odds(features) for words in self.words], axis=1)
