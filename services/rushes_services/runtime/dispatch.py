"""Puts tasks, news and dead letters on the bus, and reads messages off it."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message as Proto

from rushes.bus import Bus, Message
from rushes.errors import InvalidArgumentError
from rushes.store.catalog import Catalog
from rushes.store.catalog.records import WHOLE, Job, Run
from rushes.v1.bus_pb2 import Announcement, DeadLetter, JobTask, StageTask
from rushes.v1.search_pb2 import Match
from rushes_services.runtime import metrics
from rushes_services.runtime.topology import STAGES, Stage, Topics

P = TypeVar("P", bound=Proto)

_log = logging.getLogger(__name__)


class Dispatch:
    def __init__(self, bus: Bus, topics: Topics, catalog: Catalog) -> None:
        self._bus = bus
        self._topics = topics
        self._catalog = catalog

    def tasks(self, tasks: Iterable[tuple[Stage[Any], Run, int]]) -> int:
        """Publishes (stage, run, chunk) for each stage that its run uses. Returns how many those were."""
        messages = [
            Message(
                self._topics.tasks(stage, run.lane),
                f"{run.id}/{chunk}",
                _json(StageTask(run_id=run.id, chunk=chunk)),
            )
            for stage, run, chunk in tasks
            if stage.name in run.folders
        ]
        self._bus.publish(messages)
        return len(messages)

    def resume(self, run: Run) -> int:
        """Publishes every step of a run that is not done and has its inputs. Returns how many."""
        stages = [stage for stage in STAGES if stage.name in run.folders]
        done = {stage: self._catalog.runs.chunks_done(run, stage.name) for stage in stages}

        def possible(stage: Stage[Any]) -> set[int]:
            if stage.scope == "video":
                finished = self._catalog.runs.stages_done(run, WHOLE) if stage.waits_for else set()
                return {WHOLE} if stage.can_start(run, finished) else set()
            return set.intersection(*(done[needed] for needed in stage.waits_in(run))) - {WHOLE}

        return self.tasks((stage, run, chunk) for stage in stages for chunk in sorted(possible(stage) - done[stage]))

    def job(self, job: Job) -> None:
        """All jobs have one key, so they are taken in turn, and the later of two has the last word."""
        self._bus.publish([Message(self._topics.jobs(job.state, job.kind), "jobs", _json(JobTask(job=job.number)))])

    def announce(self, announcements: Sequence[Announcement]) -> None:
        topic = self._topics.announcements
        self._bus.publish([Message(topic, one.video.id or one.video.path, _json(one)) for one in announcements])

    def matches(self, matches: Sequence[Match]) -> None:
        self._bus.publish([Message(self._topics.matches, one.hit.video_id, _json(one)) for one in matches])

    def set_aside(self, message: Message, reason: str) -> None:
        _log.warning("A message on %s was set aside: %s", message.topic, reason[:1000])
        letter = DeadLetter(topic=message.topic, reason=reason[:1000], value=message.value[:100_000])
        self._bus.publish([Message(self._topics.dead_letters, message.key[:1000], _json(letter))])
        metrics.DEAD_LETTERS.labels(message.topic).inc()


def parse(message: Message, kind: type[P]) -> P:
    try:
        return json_format.Parse(message.value, kind())
    except (json_format.ParseError, UnicodeError) as error:
        cause = str(error).partition("\n")[0].encode(errors="backslashreplace").decode()
        raise InvalidArgumentError(f"It is not valid {kind.DESCRIPTOR.name} JSON. {cause}") from error


def _json(message: Proto) -> bytes:
    return json_format.MessageToJson(message, indent=None, ensure_ascii=False).encode()
