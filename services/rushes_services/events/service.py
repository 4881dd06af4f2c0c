"""The events service."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import grpc

from rushes.bus import Message
from rushes.errors import InvalidArgumentError, MediaAwayError
from rushes.events.model import EventModel
from rushes.store.catalog.records import Job, JobState, Kind
from rushes.v1 import search_pb2, stages_pb2, stages_pb2_grpc
from rushes_services.events import footage
from rushes_services.events.finding import find
from rushes_services.events.motion import Watcher
from rushes_services.events.objects import Objects
from rushes_services.events.scoring import Archive
from rushes_services.events.standing import Standing
from rushes_services.runtime import hits, metrics
from rushes_services.runtime.jobs import Announce, JobRunner
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Service
from rushes_services.runtime.shelf import MOST_LOADED
from rushes_services.runtime.topology import EVENTS, HANDCRAFTED
from rushes_services.runtime.work import Result, Task


class Events(stages_pb2_grpc.EventsServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.model = lru_cache(MOST_LOADED)(lambda key: parts.shelf.stored(key, EventModel))

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        catalog, encoder = self._parts.catalog, self._parts.settings.model
        for task in tasks:
            task.require_model(encoder)
            live = catalog.events.live_models(encoder)
            videos = footage.timelines(self._parts, [task.run] if live else [])
            watch = Watcher(self._parts, lambda _: task.checkpoint())  # noqa: B023
            for key in live:
                task.checkpoint()
                catalog.occurrences.put(key, find(self.model(key), videos, watch))
            if HANDCRAFTED.name in task.done:
                Objects(self._parts).tag(task.run, task.checkpoint)
            Standing(self._parts).check(task.run)
            away = MediaAwayError("its motion could not be read.") if watch.unread else None
            yield Result(task, None, stands_in_for=away)

    def FindEvents(
        self, request: stages_pb2.FindEventsRequest, _: grpc.ServicerContext
    ) -> Iterator[search_pb2.Occurrence]:
        model, video = self.model(request.model), self._parts.catalog.videos.get(request.video)
        if not (video.serving and video.is_searchable_with(self._parts.settings.model)):
            raise InvalidArgumentError(f"{request.video} has not been indexed with this model.")
        found = find(model, footage.timelines(self._parts, [video.serving]), Watcher(self._parts, lambda _: None))
        return (hits.occurrence(self._parts, video, Kind.EVENT, one) for own in found.values() for one in own)


def build(parts: Parts) -> Service:
    def make(job: Job, announce: Announce) -> None:
        from rushes_services.events.making import Making  # scikit-learn is slow to import

        Making(parts, job, announce).run()

    def carry(messages: Sequence[Message]) -> None:
        for runner in runners:
            runner.handle(messages)

    events, objects = Events(parts), Objects(parts)
    runners = [
        JobRunner(Kind.EVENT, JobState.TRAINING, make, parts),
        JobRunner(Kind.EVENT, JobState.SCORING, Archive(parts, events.model).score, parts),
        JobRunner(Kind.OBJECT, JobState.TRAINING, objects.make, parts),
        JobRunner(Kind.OBJECT, JobState.SCORING, objects.score, parts),
    ]
    for kind in Kind:
        metrics.MATCHES.labels(kind)
    return Service(
        servicers={"Events": (stages_pb2_grpc.add_EventsServicer_to_server, events)},
        workers={EVENTS: events},
        listeners={parts.topics.jobs(JobState.TRAINING, Kind.EVENT): carry},
        calls=["mapper", "decode", "handcrafted"],
    )
