"""All that is needed to score videos for some events. This is a stored format."""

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

_AT_ONCE = 1024  # windows


@stored("machine scales centres floors", trust="text_weights")
@dataclass(frozen=True)
class EventClassifier:
    """Log-odds for each event, above 0 for a match: a classifier's, with what the words say."""

    machine: KernelMachine
    scales: Floats  # of the parts that it reads
    text_weights: Floats  # (events,), in the words
    centres: Floats | None = None  # (events, d): each one's mean embedding
    floors: Floats | None = None  # (events,): the similarity to that below which a window is unlike all that it knows

    def __call__(self, parts: Sequence[Floats], said: Floats, calibration: Calibration) -> Floats:
        """A kernel machine has no opinion of what is far from all its samples, so strangeness counts against it."""
        log_odds = self.machine(joined(parts, self.scales)) + self.text_weights * said
        if self.centres is not None and self.floors is not None:
            unfamiliarity = np.maximum(self.floors - parts[0] @ self.centres.T, 0)
            log_odds -= calibration.events.unfamiliarity_penalty * unfamiliarity
        return np.asarray(log_odds)


@stored("events words first second gates", yardstick="reference_bank")
@dataclass(frozen=True)
class EventModel:
    """A cascade of two. The first judge reads keyframes, and the second motion too, where the first sees a chance."""

    events: tuple[str, ...]
    words: tuple[ZeroShotScorer, ...]
    reference_bank: Floats
    first: EventClassifier | None  # With none, the words alone judge.
    second: EventClassifier | None
    gates: Floats  # (events,): the first's log-odds that call for the second; infinite where motion gains nothing

    def keyframe_log_odds(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        """The first judge's log-odds, shape (windows, events)."""
        return np.concatenate([self._glance(windows[some], calibration) for some in blocks(len(windows), _AT_ONCE)])

    def log_odds(
        self, windows: Sequence[Window], read_motion: MotionReader, calibration: Calibration, thrift: float = 0
    ) -> Floats:
        """`thrift` raises the gates."""
        found = self.keyframe_log_odds(windows, calibration)
        passed = found >= self.gates + thrift
        rows = np.flatnonzero(passed.any(axis=1))
        for some in (rows[part] for part in blocks(len(rows), _AT_ONCE)):
            assert self.second is not None
            chosen = [windows[row] for row in some]
            features, said = self._read(chosen, calibration)
            moving, seen = motion(chosen, read_motion)
            found[some] = np.where(
                passed[some] & seen[:, None], self.second([*features.parts(), moving], said, calibration), found[some]
            )
        return found

    def _glance(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        features, said = self._read(windows, calibration)
        return self.first(features.parts(), said, calibration) if self.first else said

    def _read(self, windows: Sequence[Window], calibration: Calibration) -> tuple[WindowFeatures, Floats]:
        features = WindowFeatures.of(windows, self.reference_bank, calibration)
        return features, np.stack([words.log_odds(features) for words in self.words], axis=1)
