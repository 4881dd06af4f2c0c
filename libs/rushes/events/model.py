"""All that is needed to score videos for some events. This is a stored format."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rushes.events.representation import Looks, Watch, Window, joined, motion
from rushes.events.words import Words
from rushes.features.calibration import Calibration
from rushes.learn.arrays import blocks
from rushes.learn.kernel import Machine
from rushes.types.arrays import Floats
from rushes.types.stored import stored

_AT_ONCE = 1024  # windows


@stored("machine scales trust centres floors")
@dataclass(frozen=True)
class Judge:
    """Log-odds for each event, above 0 for a match: a classifier's, with what the words say."""

    machine: Machine
    scales: Floats  # of the parts that it reads
    trust: Floats  # (events,), in the words
    centres: Floats | None = None  # (events, d): each one's mean embedding
    floors: Floats | None = None  # (events,): the similarity to that below which a window is unlike all that it knows

    def __call__(self, parts: Sequence[Floats], said: Floats, calibration: Calibration) -> Floats:
        """A kernel machine has no opinion of what is far from all its samples, so strangeness counts against it."""
        log_odds = self.machine(joined(parts, self.scales)) + self.trust * said
        if self.centres is not None and self.floors is not None:
            unfamiliarity = np.maximum(self.floors - parts[0] @ self.centres.T, 0)
            log_odds -= calibration.events.unfamiliarity_penalty * unfamiliarity
        return np.asarray(log_odds)


@stored("events words yardstick first second gates")
@dataclass(frozen=True)
class EventModel:
    """A cascade of two. The first judge reads keyframes, and the second motion too, where the first sees a chance."""

    events: tuple[str, ...]
    words: tuple[Words, ...]
    yardstick: Floats
    first: Judge | None  # With none, the words alone judge.
    second: Judge | None
    gates: Floats  # (events,): the first's log-odds that call for the second; infinite where motion gains nothing

    def at_a_glance(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        """The first judge's log-odds, shape (windows, events)."""
        return np.concatenate([self._glance(windows[some], calibration) for some in blocks(len(windows), _AT_ONCE)])

    def log_odds(self, windows: Sequence[Window], watch: Watch, calibration: Calibration, thrift: float = 0) -> Floats:
        """`thrift` raises the gates."""
        found = self.at_a_glance(windows, calibration)
        passed = found >= self.gates + thrift
        rows = np.flatnonzero(passed.any(axis=1))
        for some in (rows[part] for part in blocks(len(rows), _AT_ONCE)):
            assert self.second is not None
            chosen = [windows[row] for row in some]
            looks, said = self._read(chosen, calibration)
            moving, seen = motion(chosen, watch)
            found[some] = np.where(
                passed[some] & seen[:, None], self.second([*looks.parts(), moving], said, calibration), found[some]
            )
        return found

    def _glance(self, windows: Sequence[Window], calibration: Calibration) -> Floats:
        looks, said = self._read(windows, calibration)
        return self.first(looks.parts(), said, calibration) if self.first else said

    def _read(self, windows: Sequence[Window], calibration: Calibration) -> tuple[Looks, Floats]:
        looks = Looks.of(windows, self.yardstick, calibration)
        return looks, np.stack([words.log_odds(looks) for words in self.words], axis=1)
