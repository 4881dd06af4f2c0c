"""The indexer service."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import grpc
import numpy as np

from rushes.concepts.context import in_context
from rushes.store.catalog.records import JobState
from rushes.store.index import Points
from rushes.types.detectors import Kind
from rushes.types.search import View
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.indexer.audit import Audit
from rushes_services.indexer.reconciler import Reconciler
from rushes_services.indexer.scoring import Archive, Passage, score
from rushes_services.indexer.words import Words
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import JobRunner
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import CASCADE, INDEXER, STACKING, WORDS
from rushes_services.pipeline.work import Result, Task


class Indexer(stages_pb2_grpc.IndexerServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._model = app.settings.model

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        passages = {task: passage for task in tasks if (passage := self._passage(task)).entries}
        self._app.index.put([_points(task, passage) for task, passage in passages.items()])
        if passages:
            self._put_detections(passages)
        return (Result(task, None) for task in tasks)

    def GetIndexStats(self, request: stages_pb2.GetIndexStatsRequest, _: grpc.ServicerContext) -> stages_pb2.IndexStats:
        return stages_pb2.IndexStats(
            model=self._model,
            keyframes=self._app.index.count(),
            unindexed_keyframes=self._app.index.count_unindexed(),
            passages=self._app.texts.count(),
        )

    def _passage(self, task: Task) -> Passage:
        task.require_model(self._model)
        task.checkpoint()
        return Passage.read(task.outputs, task.run, task.chunk)

    def _put_detections(self, passages: dict[Task, Passage]) -> None:
        """A chunk that set out before a model was live has come without its scores, and is scored now."""
        brought = {task: task.read(STACKING).by_model for task in passages if STACKING.name in task.run.folders}
        for key in self._app.live_models():
            early = {task: found[key] for task, found in brought.items() if key in found}
            late = [passage for task, passage in passages.items() if task not in early]
            scores = [*early.values(), *([score(self._app, key, late)] if late else [])]
            entries = [entry for passage in (*map(passages.__getitem__, early), *late) for entry in passage.entries]
            self._app.detections.put(key, entries, np.concatenate(scores))


def _points(task: Task, passage: Passage) -> Points:
    scores, vectors = task.read(CASCADE), passage.embeddings
    tags = (own for shot, own in zip(passage.shots, scores.tags, strict=True) for _ in shot.keyframes)
    return Points(
        [replace(entry, concepts=own) for entry, own in zip(passage.entries, tags, strict=True)],
        vectors={View.ALONE: vectors, View.IN_CONTEXT: in_context(vectors, [entry.time for entry in passage.entries])},
        par={View.ALONE: np.array(scores.par), View.IN_CONTEXT: np.array(scores.par_in_context)},
    )


def build(app: AppContext) -> Service:
    indexer, words = Indexer(app), Words(app)
    reconciler = Reconciler(app, Audit(app, indexer, words))
    scorer = JobRunner(Kind.CONCEPT, JobState.SCORING, Archive(app).score, app)
    return Service(
        servicers={"Indexer": (stages_pb2_grpc.add_IndexerServicer_to_server, indexer)},
        workers={INDEXER: indexer, WORDS: words},
        listeners={app.topics.jobs(JobState.SCORING): scorer.handle},
        periodic_tasks=reconciler.periodic_tasks,
        recover=reconciler.audit,
        wind_up=reconciler.wind_up,
    )
