"""Fits the shipped codebook to the videos that are named: `make motion-codebook`."""

import math
import sys
from pathlib import Path

import numpy as np

from rushes import storage
from rushes.features.motion.codebook import SHIPPED, Codebook
from rushes.features.motion.trajectories import RATE, SIDE, Tracker
from rushes.media.excerpts import at_rate
from rushes.media.opening import open_media

_MAX_TRAJECTORIES = 50_000

trajectories = []
for name in sys.argv[1:]:
    with Path(name).open("rb") as file, open_media(file) as media:
        tracker, frames = Tracker(), at_rate(media.frames(), [(0, math.inf)], RATE)
        trajectories += [tracker.push(frame.grey(SIDE))[::5].copy() for frame in frames]
sample = np.random.default_rng(0).permutation(np.vstack(trajectories))[:_MAX_TRAJECTORIES]
SHIPPED.write_bytes(storage.pack(Codebook.fit(sample)))
