"""Runs a model over videos, and says where its events happen and on what evidence."""

from collections.abc import Sequence

import numpy as np

from rushes.detect.model import MATCH
from rushes.events.model import EventModel
from rushes.events.ranges import EventRange, event_ranges
from rushes.events.representation import MotionReader, WindowFeatures
from rushes.features.calibration import Calibration
from rushes.learn.arrays import sigmoid
from rushes.store.catalog.occurrences import Occurrence
from rushes.types.concepts import ConceptScore
from rushes_services.events.timelines import RunTimeline
from rushes_services.pipeline.moments import EVIDENCE, moment
from rushes_services.pipeline.stages import DCNN


def find(
    model: EventModel, videos: Sequence[RunTimeline], watch: MotionReader, calibration: Calibration, thrift: float = 0
) -> dict[str, list[Occurrence]]:
    """By the folder of each video's embeddings."""
    if not videos:
        return {}
    windows = [(video, beat) for video in videos for beat in range(len(video))]
    log_odds = model.log_odds(windows, watch, calibration, thrift)
    by_video = np.split(log_odds, np.cumsum(list(map(len, videos)))[:-1])
    return {
        video.run.folders[DCNN.name]: [
            _occurrence(model, column, video, stretch, calibration)
            for column in range(len(model.events))
            for stretch in event_ranges(video, own[:, column])
        ]
        for video, own in zip(videos, by_video, strict=True)
    }


def _occurrence(
    model: EventModel, column: int, video: RunTimeline, stretch: EventRange, calibration: Calibration
) -> Occurrence:
    words, rows = model.words[column], list(dict.fromkeys(video.nearest[stretch.beats].tolist()))[:EVIDENCE]
    shown = words.shown(
        WindowFeatures(video.embeddings[rows].astype(np.float32), model.reference_bank, calibration)
    ).max(axis=0)
    present = (at for at in np.argsort(-shown) if shown[at] > MATCH)
    concepts = [ConceptScore(words.concepts[at], round(float(shown[at]), 3)) for at in present]
    found = moment(video.run, stretch.start, stretch.end, video.times[rows].tolist(), concepts)
    return Occurrence(model.events[column], float(sigmoid(np.array(stretch.log_odds))), found)
