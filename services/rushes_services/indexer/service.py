from collections.abc import Iterator, Sequence
from dataclasses import replace

import grpc
import numpy as np

from rushes.concepts.context import in_context
from rushes.store.catalog.records import JobState
from rushes.store.index.keyframes import Points
from rushes.types.detectors import Kind
from rushes.types.search import View
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.indexer.audit import Audit
from rushes_services.indexer.following import LiveSupervisor, ShotEndFollower, WordFollower
from rushes_services.indexer.framing import FramingIndexer
from rushes_services.indexer.mending import Mender
from rushes_services.indexer.reconciler import Reconciler
from rushes_services.indexer.scoring import EmbeddedChunk, LibraryScorer, put_scores, score
from rushes_services.indexer.words import Words
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import JobRunner
from rushes_services.pipeline.scoring import SharedScoring
from rushes_services.pipeline.service import PeriodicTask, Service
from rushes_services.pipeline.stages import CASCADE, FRAMING, INDEXER, STACKING, WORDS
from rushes_services.pipeline.work import Result, Task


class Indexer(stages_pb2_grpc.IndexerServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._model = app.settings.model

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        chunks = {task: self._read(task) for task in tasks}
        chunks = {task: chunk for task, chunk in chunks.items() if chunk.entries}
        self._app.index.put([_points(task, chunk) for task, chunk in chunks.items()])
        if chunks:
            self._put_detections(chunks)
        return (Result(task, None) for task in tasks)

    def GetIndexStats(self, request: stages_pb2.GetIndexStatsRequest, _: grpc.ServicerContext) -> stages_pb2.IndexStats:
        scope = self._app.caller_scope()
        runs = None if scope.viewer.sees_all else self._app.catalog.searchable.serving_runs(scope)
        keyframes = self._app.index.count(runs)
        return stages_pb2.IndexStats(
            model=self._model,
            keyframes=keyframes,
            unindexed_keyframes=min(self._app.index.count_unindexed(), keyframes),
            passages=self._app.texts.count(runs),
            embedded_passages=self._app.meanings.count(runs),
        )

    def _read(self, task: Task) -> EmbeddedChunk:
        task.require_model(self._model)
        task.checkpoint()
        return EmbeddedChunk.read(task.outputs, task.run, task.chunk)

    def _put_detections(self, chunks: dict[Task, EmbeddedChunk]) -> None:
        """Write each live model's scores. A chunk that set out before the model was live is scored now."""
        brought = {task: task.read(STACKING).by_model for task in chunks if STACKING.name in task.run.folders}
        for key in self._app.live_models():
            scored = [task for task in chunks if key in brought.get(task, ())]
            unscored = [task for task in chunks if task not in scored]
            scores = [brought[task][key] for task in scored]
            if unscored:
                scores.append(score(self._app, key, [chunks[task] for task in unscored]))
            entries = [entry for task in scored + unscored for entry in chunks[task].entries]
            put_scores(self._app, key, entries, np.concatenate(scores))


def _points(task: Task, chunk: EmbeddedChunk) -> Points:
    scores = task.read(CASCADE)
    keyframe_tags = [tags for shot, tags in zip(chunk.shots, scores.tags, strict=True) for _ in shot.keyframes]
    times = [entry.time for entry in chunk.entries]
    return Points(
        [replace(entry, concepts=tags) for entry, tags in zip(chunk.entries, keyframe_tags, strict=True)],
        vectors={View.ALONE: chunk.embeddings, View.IN_CONTEXT: in_context(chunk.embeddings, times)},
        background={View.ALONE: np.array(scores.background), View.IN_CONTEXT: np.array(scores.background_in_context)},
    )


def build(app: AppContext) -> Service:
    indexer, words = Indexer(app), Words(app)
    reconciler = Reconciler(app, Audit(app, Mender(app, indexer, words)))
    scoring = SharedScoring(app, Kind.CONCEPT, "Scoring the library", LibraryScorer(app).score)
    scorer = JobRunner(Kind.CONCEPT, JobState.SCORING, scoring.lead, app)
    return Service(
        servicers=[indexer],
        workers={INDEXER: indexer, WORDS: words, FRAMING: FramingIndexer(app)},
        listeners={app.topics.jobs(JobState.SCORING): scorer.handle, app.topics.job_parts(Kind.CONCEPT): scoring.help},
        followers={WORDS: WordFollower(app), FRAMING: ShotEndFollower(app)},
        periodic_tasks=[*reconciler.periodic_tasks, PeriodicTask("recordings", 2, LiveSupervisor(app).poll)],
        recover=reconciler.audit,
        wind_up=reconciler.wind_up,
    )
