"""Runs a model over videos, and says where its events happen and on what evidence."""

from collections.abc import Sequence

import numpy as np

from rushes.detect.labels import LabelledRange
from rushes.detect.marks import overruled
from rushes.detect.model import MATCH
from rushes.events.model import EventModel
from rushes.events.ranges import EventRange, event_ranges
from rushes.events.representation import MotionReader, WindowFeatures
from rushes.features.calibration import Calibration
from rushes.learn.arrays import sigmoid
from rushes.store.catalog.occurrences import Occurrence
from rushes.types.arrays import Floats, Indices
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import Kind
from rushes_services.events.timelines import RunTimeline
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.hits import MAX_EVIDENCE, hit_for_range
from rushes_services.pipeline.stages import DCNN

_LEAST_RIGHT_LOG_ODDS = 3.0  # Even the shortest range is still a match after its penalty.


def find(
    app: AppContext,
    key: str,
    model: EventModel,
    videos: Sequence[RunTimeline],
    read_motion: MotionReader,
    gate_offset: float = 0,
) -> dict[str, list[Occurrence]]:
    """Return the occurrences of the events of the model with this key, by the folder of each video's embeddings."""
    if not videos:
        return {}
    windows = [(video, beat) for video in videos for beat in range(len(video))]
    log_odds = model.log_odds(windows, read_motion, app.calibration, gate_offset)
    by_video = np.split(log_odds, np.cumsum(list(map(len, videos)))[:-1])
    by_folder = {}
    for video, scores in zip(videos, by_video, strict=True):
        final = _as_labelled(model, video, scores, app.model_store.labels_in(Kind.EVENT, key, video.run.video_id))
        by_folder[video.run.folders[DCNN.name]] = [
            _occurrence(model, column, video, event_range, app.calibration)
            for column in range(len(model.events))
            for event_range in event_ranges(video, final[:, column])
        ]
    return by_folder


def _as_labelled(model: EventModel, video: RunTimeline, log_odds: Floats, labels: Sequence[LabelledRange]) -> Floats:
    """Return log-odds by which what the model was told is wrong is no match, and what is right is one."""

    def covered(label: LabelledRange) -> Indices:
        return video.covered(label.start, label.end)

    return overruled(log_odds, model.events, labels, covered, wrong=-np.inf, least_right=_LEAST_RIGHT_LOG_ODDS)


def _occurrence(
    model: EventModel, column: int, video: RunTimeline, event_range: EventRange, calibration: Calibration
) -> Occurrence:
    words, rows = model.words[column], list(dict.fromkeys(video.nearest[event_range.beats].tolist()))[:MAX_EVIDENCE]
    shown = words.shown(
        WindowFeatures(video.embeddings[rows].astype(np.float32), model.reference_bank, calibration)
    ).max(axis=0)
    present = (index for index in np.argsort(-shown) if shown[index] > MATCH)
    concepts = [ConceptScore(words.concepts[index], round(float(shown[index]), 3)) for index in present]
    hit = hit_for_range(video.run, event_range.start, event_range.end, video.times[rows].tolist(), concepts)
    return Occurrence(model.events[column], float(sigmoid(np.array(event_range.log_odds))), hit)
