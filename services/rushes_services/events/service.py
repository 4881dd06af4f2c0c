from collections.abc import Iterator, Sequence
from functools import lru_cache

import grpc

from rushes.bus import Message
from rushes.errors import InvalidArgumentError, MediaAwayError
from rushes.events.model import EventModel
from rushes.store.catalog.records import Job, JobState
from rushes.types.detectors import Kind
from rushes.v1 import search_pb2, stages_pb2, stages_pb2_grpc
from rushes_services.events import timelines
from rushes_services.events.detection import find
from rushes_services.events.following import EventFollower
from rushes_services.events.motion import CachedMotionReader
from rushes_services.events.objects import Objects
from rushes_services.events.scoring import LibraryScorer
from rushes_services.events.standing import StandingDetectors
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce, JobRunner
from rushes_services.pipeline.model_store import MAX_LOADED_MODELS
from rushes_services.pipeline.scoring import SharedScoring
from rushes_services.pipeline.service import Service
from rushes_services.pipeline.stages import EVENTS, HANDCRAFTED
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.wire import hits


class Events(stages_pb2_grpc.EventsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self.model = lru_cache(MAX_LOADED_MODELS)(lambda key: app.model_store.stored(key, EventModel))

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        catalog, encoder = self._app.catalog, self._app.settings.model
        for task in tasks:
            task.require_model(encoder)
            live = catalog.events.live_models(encoder)
            videos = timelines.read_timelines(self._app, [task.run] if live else [])
            read_motion = CachedMotionReader(self._app, lambda _: task.checkpoint())  # noqa: B023
            for key in live:
                task.checkpoint()
                catalog.occurrences.put(key, find(self._app, key, self.model(key), videos, read_motion))
            away = Objects(self._app).tag(task.run, task.checkpoint) if HANDCRAFTED.name in task.done else None
            StandingDetectors(self._app).check(task.run)
            if read_motion.unread:
                away = MediaAwayError("its motion could not be read.")
            yield Result(task, None, stands_in_for=away)

    def FindEvents(
        self, request: stages_pb2.FindEventsRequest, _: grpc.ServicerContext
    ) -> Iterator[search_pb2.Occurrence]:
        model, video = self.model(request.model), self._app.catalog.videos.get(request.video)
        if not (video.serving and video.is_searchable_with(self._app.settings.model)):
            raise InvalidArgumentError(f"{request.video} has not been indexed with this model.")
        videos = timelines.read_timelines(self._app, [video.serving])
        by_folder = find(self._app, request.model, model, videos, CachedMotionReader(self._app, lambda _: None))
        return (
            hits.occurrence(self._app, video, Kind.EVENT, occurrence)
            for in_folder in by_folder.values()
            for occurrence in in_folder
        )


def build(app: AppContext) -> Service:
    def train_events(job: Job, announce: Announce) -> None:
        from rushes_services.events.training import EventTraining  # scikit-learn is slow to import

        EventTraining(app, job, announce).run()

    def handle_jobs(messages: Sequence[Message]) -> None:
        for runner in runners:
            runner.handle(messages)

    events, objects = Events(app), Objects(app)
    scoring = SharedScoring(app, Kind.EVENT, "Searching the library", LibraryScorer(app, events.model).score)
    runners = [
        JobRunner(Kind.EVENT, JobState.TRAINING, train_events, app),
        JobRunner(Kind.EVENT, JobState.SCORING, scoring.lead, app),
        JobRunner(Kind.OBJECT, JobState.TRAINING, objects.make, app),
        JobRunner(Kind.OBJECT, JobState.SCORING, objects.score, app),
    ]
    for kind in Kind:
        metrics.MATCHES.labels(kind)
    return Service(
        servicers=[events],
        workers={EVENTS: events},
        followers={EVENTS: EventFollower(app, events.model)},
        listeners={
            app.topics.jobs(JobState.TRAINING, Kind.EVENT): handle_jobs,
            app.topics.job_parts(Kind.EVENT): scoring.help,
        },
    )
