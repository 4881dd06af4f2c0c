"""Compares texts with clips as the plain encoder does: through transformers, by the mean of four frames."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import Bench
from rushes.concepts.margins import unit
from rushes.types.arrays import Vectors


def plain_similarities(bench: Bench, texts: Sequence[str], clips: Sequence[Path]) -> Vectors:
    """Return the cosine of each text with each clip. The clips' embeddings are kept."""
    from benchmarks.usual_script import PlainImages, PlainTexts, frames_at

    folder = bench.work / "plain-embeddings"
    folder.mkdir(exist_ok=True)
    kept = {clip: folder / f"{clip.parent.name}-{clip.stem}.npy" for clip in clips}
    if missing := [clip for clip in clips if not kept[clip].exists()]:
        images = PlainImages()
        for clip in missing:
            length = cv2.VideoCapture(str(clip)).get(cv2.CAP_PROP_FRAME_COUNT)
            frames = frames_at(clip, [int(length * eighth / 8) for eighth in (1, 3, 5, 7)])
            np.save(kept[clip], unit(images.encode(frames).mean(axis=0)))
    return np.asarray(PlainTexts().encode(texts) @ np.array([np.load(kept[clip]) for clip in clips]).T)
