"""Reads a video's keypoints back: a keypoint frame at a time, or as segments of the inverted file."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rushes.learn.arrays import blocks
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.keypoints import BYTES, Keypoints
from rushes.objects.shortlist import postings_of
from rushes.store.blobs import Blobs
from rushes.store.catalog.records import WHOLE
from rushes.store.inverted import Piece, Segment
from rushes.types.postings import Postings
from rushes_services.pipeline.outputs import product_key
from rushes_services.pipeline.products import Json, KeypointFrames
from rushes_services.pipeline.stages import HANDCRAFTED


def keypoints_key(folder: str) -> str:
    return f"{folder}/keypoints.bin"


class KeypointStore:
    """Reads stored keypoints. A folder's keypoints never change, so what is read of it is cached."""

    def __init__(self, blobs: Blobs, frames_per_segment: int = 1000) -> None:
        self._blobs = blobs
        self._frames_per_segment = frames_per_segment
        self.keypoint_frames = lru_cache(256)(self._keypoint_frames)
        self.whole = lru_cache(8)(self._whole)

    def keypoints(self, folder: str, keypoint_frame: KeypointFrame) -> Keypoints:
        return Keypoints.unpacked(self._rows(folder, *keypoint_frame.rows))

    def segments(self, folder: str) -> list[Segment]:
        """Return a folder's segments: one empty one if it has no keypoint frame, and none if it has just been swept."""
        try:
            frames, segments = self.keypoint_frames(folder), []
            for batch in blocks(max(len(frames), 1), self._frames_per_segment):
                counts = [keypoint_frame.rows[1] - keypoint_frame.rows[0] for keypoint_frame in frames[batch]]
                first = frames[batch.start].rows[0] if frames else 0
                rows = self._rows(folder, first, first + sum(counts))
                postings = postings_of(rows, np.arange(len(counts)).repeat(counts))
                segments.append(Segment(postings, [Piece(folder, batch.start, len(counts))]))
        except FileNotFoundError:
            return []
        return segments

    def _whole(self, folder: str) -> list[Segment]:
        """Return a folder's segments, merged into one."""
        if len(segments := self.segments(folder)) <= 1:
            return segments
        numbered = [
            (segment.postings, piece.first + np.arange(piece.count)) for segment in segments for piece in segment.pieces
        ]
        return [Segment(Postings.merged(numbered), [piece for segment in segments for piece in segment.pieces])]

    def _keypoint_frames(self, folder: str) -> tuple[KeypointFrame, ...]:
        return Json(KeypointFrames).decode(self._blobs.get(product_key(HANDCRAFTED, folder, WHOLE))).keypoint_frames

    def _rows(self, folder: str, first: int, end: int) -> NDArray[np.uint8]:
        data = self._blobs.get_range(keypoints_key(folder), first * BYTES, end * BYTES) if end > first else b""
        return np.frombuffer(data, np.uint8).reshape(-1, BYTES)
