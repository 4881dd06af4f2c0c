"""Scores what is already embedded with a trained model, and writes the result. It decodes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from rushes.detect.marks import keyframe_finder, overruled
from rushes.detect.model import MATCH
from rushes.errors import NotFoundError
from rushes.learn.arrays import blocks
from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.types.arrays import Floats, Vectors
from rushes.types.detectors import Kind
from rushes.types.hits import KeyframeRecord
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.peers import features
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.scoring import Report
from rushes_services.pipeline.stages import DCNN, DECODE
from rushes_services.platform import limits
from rushes_services.wire import messages

_CHUNKS_IN_A_CALL = 32
_CALLS_AT_ONCE = 8  # They spread over the replicas of cascade.
_LEAST_RIGHT_SCORE = MATCH + 0.01


@dataclass(frozen=True)
class EmbeddedChunk:
    """A chunk's shots, and a record and an embedding for each of its keyframes."""

    shots: tuple[Shot, ...]
    entries: list[KeyframeRecord]
    embeddings: Vectors

    @classmethod
    def read(cls, outputs: Outputs, run: Run, number: int) -> Self:
        chunk = outputs.read(DECODE, number)
        entries = [
            KeyframeRecord(
                run_id=run.id,
                video_id=run.video_id,
                keyframe=outputs.keyframe_key(time),
                time=time,
                timecode=chunk.timecode.at(time),
                start=shot.start,
                end=shot.end,
                start_timecode=chunk.timecode.at(shot.start),
            )
            for shot in chunk.shots
            for time in shot.keyframes
        ]
        return cls(chunk.shots, entries, outputs.read(DCNN, number))


def score(app: AppContext, key: str, chunks: Sequence[EmbeddedChunk]) -> Floats:
    """Return a model's final scores for every keyframe of the chunks, each of which must have one."""
    names = [entry.keyframe for chunk in chunks for entry in chunk.entries]
    embeddings = np.concatenate([chunk.embeddings for chunk in chunks])
    chunk_numbers = np.repeat(range(len(chunks)), [len(chunk.entries) for chunk in chunks])
    scores = []
    for rows in blocks(len(names), limits.rows_in_a_message(max(embeddings.shape[1], limits.CONCEPTS))):
        run = stages_pb2.RunCascadesRequest(model=key, keyframes=names[rows])
        run.embeddings.CopyFrom(messages.matrix(embeddings[rows]))
        with app.peers.call("cascade") as channel:
            first_layer = stages_pb2_grpc.CascadeStub(channel).RunCascades(run, timeout=features.TIMEOUT_SECONDS).scores
        refine = stages_pb2.RefineScoresRequest(model=key, scores=first_layer, passages=chunk_numbers[rows])
        with app.peers.call("stacking") as channel:
            scores.append(messages.rows(stages_pb2_grpc.StackingStub(channel).RefineScores(refine, timeout=600).scores))
    return np.concatenate(scores)


def put_scores(app: AppContext, key: str, entries: Sequence[KeyframeRecord], scores: Floats) -> None:
    """Write a model's scores into the index. What it was told is wrong is no hit, and what is right is one."""
    rows_by_video = defaultdict(list)
    for row, entry in enumerate(entries):
        rows_by_video[entry.video_id].append(row)
    final = scores.copy()
    for video_id, rows in rows_by_video.items():
        if labels := app.model_store.labels_in(Kind.CONCEPT, key, video_id):
            names = app.model_store.without_classifiers(key).concepts
            covered = keyframe_finder([entries[row] for row in rows])
            final[rows] = overruled(scores[rows], names, labels, covered, wrong=0, least_right=_LEAST_RIGHT_SCORE)
    app.detections.put(key, entries, final)


class LibraryScorer:
    """Does a job's second part: it scores the chunks of runs that are embedded, and have no scores yet."""

    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._runs = app.catalog.runs

    def score(self, key: str, runs: list[Run], report: Report) -> None:
        scored = self._app.detections.rows_by_run(key, [run.id for run in runs])
        lacking = [run for run in runs if not (run.info and 0 < run.info.keyframes <= scored[run.id])]
        chunks = self._runs.chunks_done_by(lacking, DCNN.name)
        calls = [chunks[batch] for batch in blocks(len(chunks), _CHUNKS_IN_A_CALL)]
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            for at_once in blocks(len(calls), _CALLS_AT_ONCE):
                report(at_once.start / len(calls))
                answers = pool.map(partial(self._score, key), calls[at_once])
                self._write(key, [part for answer in answers for part in answer])

    def _score(self, key: str, chunks: list[tuple[Run, int]]) -> list[tuple[list[KeyframeRecord], Floats]]:
        try:
            embedded = [EmbeddedChunk.read(Outputs(self._app.blobs, run), run, number) for run, number in chunks]
            embedded = [chunk for chunk in embedded if chunk.entries]
            entries = [entry for chunk in embedded for entry in chunk.entries]
            return [(entries, score(self._app, key, embedded))] if embedded else []
        except (FileNotFoundError, NotFoundError):
            retired = self._runs.retired_among({run.id for run, _ in chunks})
            if not retired:
                raise
            return self._score(key, [(run, number) for run, number in chunks if run.id not in retired])

    def _write(self, key: str, scored: list[tuple[list[KeyframeRecord], Floats]]) -> None:
        entries = [entry for part, _ in scored for entry in part]
        if entries:
            put_scores(self._app, key, entries, np.concatenate([scores for _, scores in scored]))
            for run_id in self._runs.retired_among({entry.run_id for entry in entries}):
                self._runs.discard(run_id)  # It may have been swept before its rows were written.
