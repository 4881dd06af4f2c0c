"""The indexer service."""

from collections.abc import Iterator, Sequence

import grpc
import numpy as np

from rushes.retrieve.context import in_context
from rushes.store.index import Entry, Points, View
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.indexer.reconciler import Reconciler
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Service
from rushes_services.runtime.topology import CASCADE, DCNN, DECODE, INDEXER
from rushes_services.runtime.work import Result, Task


class Indexer(stages_pb2_grpc.IndexerServicer):
    def __init__(self, parts: Parts) -> None:
        self._index = parts.index
        self._model = parts.settings.model

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        self._index.put([points for task in tasks if (points := self._points(task)).entries])
        return (Result(task, None) for task in tasks)

    def GetIndexStats(self, request: stages_pb2.GetIndexStatsRequest, _: grpc.ServicerContext) -> stages_pb2.IndexStats:
        stats = self._index.stats()
        return stages_pb2.IndexStats(model=self._model, keyframes=stats.rows, unindexed_keyframes=stats.unindexed)

    def _points(self, task: Task) -> Points:
        task.require_model(self._model)
        task.checkpoint()
        chunk, vectors, scores = task.read(DECODE), task.read(DCNN), task.read(CASCADE)
        entries = [
            Entry(
                run_id=task.run.id,
                video_id=task.run.video_id,
                keyframe=task.outputs.keyframe_key(time),
                time=time,
                timecode=chunk.timecode.at(time),
                start=shot.start,
                end=shot.end,
                start_timecode=chunk.timecode.at(shot.start),
                concepts=tags,
            )
            for shot, tags in zip(chunk.shots, scores.tags, strict=True)
            for time in shot.keyframes
        ]
        return Points(
            entries,
            vectors={View.ALONE: vectors, View.IN_CONTEXT: in_context(vectors, chunk.keyframes)},
            par={View.ALONE: np.array(scores.par), View.IN_CONTEXT: np.array(scores.par_in_context)},
        )


def build(parts: Parts) -> Service:
    indexer, reconciler = Indexer(parts), Reconciler(parts)
    return Service(
        servicers={"Indexer": (stages_pb2_grpc.add_IndexerServicer_to_server, indexer)},
        workers={INDEXER: indexer},
        chores=reconciler.chores,
        recover=reconciler.audit,
        wind_up=reconciler.wind_up,
    )
