"""Loads the unbroken takes and the photos that edits are made from. All pictures are YUV."""

import csv
import zlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np

from rushes.types.arrays import Pixels

SIZE = (160, 90)
_MIN_TAKE_FRAMES = 40


@dataclass(frozen=True)
class SourceFootage:
    clips: tuple[list[Pixels], ...]  # for each collection, so that the largest does not crowd out the rest
    photos: Pixels

    @classmethod
    def load(cls, data: Path) -> "SourceFootage":
        collections = (_listed(data / "ucf10"), [clip for clip in sorted(data.glob("msvd/*.mp4")) if is_seen(clip)])
        clips = tuple([take for clip in clips for take in _takes(clip)] for clips in collections)
        return cls(clips, np.stack([read_frames(photo)[0] for photo in _listed(data / "corel")]))


def is_seen(clip: Path) -> bool:
    """Return whether training may use a clip of MSVD. Clips of one YouTube video go together."""
    return zlib.crc32(clip.name[:11].encode()) % 2 == 0


def _listed(folder: Path) -> list[Path]:
    rows = csv.DictReader((folder / "train.csv").read_text("utf-8").splitlines())
    return sorted({folder / row["file"] for row in rows})


def read_frames(path: Path) -> Pixels:
    with av.open(path) as file:
        small = (frame.reformat(*SIZE, "yuv444p", interpolation="AREA", threads=1) for frame in file.decode(video=0))
        return np.stack([frame.to_ndarray().transpose(1, 2, 0) for frame in small]).astype(np.uint8, order="C")


def _takes(clip: Path) -> list[Pixels]:
    """Return a clip's takes, by breaking it at any jump that may be a cut of its own."""
    frames = read_frames(clip)
    change = np.array([0, *(cv2.norm(a, b, cv2.NORM_L1) / a.size for a, b in pairwise(frames))])
    around = np.lib.stride_tricks.sliding_window_view(np.pad(change, 4), 9)
    jumps = np.flatnonzero(change > 1.8 * np.sort(around)[:, -2] + 1)
    return [take for take in np.split(frames, jumps) if len(take) >= _MIN_TAKE_FRAMES]
