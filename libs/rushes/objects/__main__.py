"""Fits the shipped codebook to the photos and videos that are named: `make keypoint-codebook`."""

import math
import sys
from pathlib import Path

import numpy as np

from rushes import storage
from rushes.media.excerpts import at_rate
from rushes.media.opening import open_media
from rushes.objects.codebook import SHIPPED, KeypointCodebook
from rushes.objects.keypoints import SIDE, root_sift

_SAMPLE_SIZE = 100_000

descriptors = []
for name in sys.argv[1:]:
    with Path(name).open("rb") as file, open_media(file) as media:
        pictures = (frame.grey(SIDE) for frame in at_rate(media.frames(), [(0, math.inf)], 0.3))
        descriptors += [root_sift(picture, None, 600).descriptors for picture in pictures]
SHIPPED.write_bytes(
    storage.pack(KeypointCodebook.fit(np.random.default_rng(0).permutation(np.vstack(descriptors))[:_SAMPLE_SIZE]))
)
