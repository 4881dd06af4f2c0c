"""Puts tasks, news and dead letters on the bus, and reads messages off it."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message as Proto

from rushes.bus import Bus, Message, TooLargeError
from rushes.errors import InvalidArgumentError
from rushes.store.catalog import Catalog
from rushes.store.catalog.records import WHOLE, Job, Lane, Run
from rushes.v1.bus_pb2 import Announcement, DeadLetter, JobTask, StageTask
from rushes.v1.search_pb2 import Match
from rushes_services.pipeline.stages import FOLLOWERS, STAGES, Stage, Topics
from rushes_services.platform import metrics

P = TypeVar("P", bound=Proto)

_log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 900_000  # Kafka's default limit is about 1,000,000, and counts the key as well.
_MAX_KEY_CHARACTERS = 4096
_MAX_DEAD_LETTER_KEY_CHARACTERS = 1000
_MAX_DEAD_LETTER_BYTES = 100_000
_MAX_REASON_CHARACTERS = 1000
_SMALL_FIELD_BYTES = 200  # Ids, kinds, states and times are smaller, so they are never left out.


class Dispatch:
    def __init__(self, bus: Bus, topics: Topics, catalog: Catalog) -> None:
        self._bus = bus
        self._topics = topics
        self._catalog = catalog

    def tasks(self, tasks: Iterable[tuple[Stage[Any], Run, int]]) -> int:
        """Publish each (stage, run, chunk) whose run uses that stage, and return how many those were."""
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
        """Publish every step of a run that is not done and has its inputs, and return how many there were."""
        stages = [stage for stage in STAGES if stage.name in run.folders]
        done = self._catalog.runs.chunks_done_by_stage(run)
        finished = self._catalog.runs.stages_done(run, WHOLE)

        def possible(stage: Stage[Any]) -> set[int]:
            if stage.scope == "video" and run.is_live:
                return {WHOLE}
            if stage.scope == "video":
                return {WHOLE} if stage.can_start(run, finished) else set()
            return set.intersection(*(done[needed.name] for needed in stage.waits_in(run))) - {WHOLE}

        going = [stage for stage in stages if stage.name not in run.stopped]
        to_do = {stage: sorted(possible(stage) - done[stage.name]) for stage in going}
        return self.tasks((stage, run, chunk) for stage, chunks in to_do.items() for chunk in chunks)

    def wake(self, run: Run, after: Stage[Any] | None = None) -> None:
        """Wake the stages that follow a recording behind one that has moved on, or else behind a new segment."""
        woken = [stage for stage, ahead in FOLLOWERS.items() if (after in ahead if after else not ahead)]
        self.tasks((stage, run, WHOLE) for stage in woken)

    def look_for_model(self, stage: Stage[Any], lane: Lane) -> None:
        """Have a stage try to load its model. This also wakes a pool that has been scaled to zero."""
        self._bus.publish([Message(self._topics.tasks(stage, lane), "model", _json(StageTask(look_for_model=True)))])

    def refreshes(self, refreshes: Iterable[tuple[Stage[Any], str]]) -> None:
        """Have each stage take in the corrections of a video. Those of one video have one key, so they take turns."""
        self._bus.publish(
            [
                Message(self._topics.tasks(stage, Lane.FRESH), video_id, _json(StageTask(refresh_video_id=video_id)))
                for stage, video_id in refreshes
            ]
        )

    def job(self, job: Job) -> None:
        """Publish a job. All jobs have one key, so they are taken in turn, and the later of two wins."""
        self._bus.publish([Message(self._topics.jobs(job.state, job.kind), "jobs", _json(JobTask(job=job.number)))])

    def job_parts(self, job: Job, count: int) -> None:
        """Ask for help with so many parts of a job's scoring. Each message has its own key, so they are spread."""
        topic, task = self._topics.job_parts(job.kind), _json(JobTask(job=job.number))
        self._bus.publish([Message(topic, f"{job.number}/{number}", task) for number in range(count)])

    def announce(self, announcements: Sequence[Announcement]) -> None:
        topic = self._topics.announcements
        self._tell([_Outgoing(topic, news.video.id or news.video.path, news) for news in announcements])

    def matches(self, matches: Sequence[Match]) -> None:
        self._tell([_Outgoing(self._topics.matches, match.hit.video_id, match) for match in matches])

    def set_aside(self, message: Message, reason: str) -> None:
        reason = reason[:_MAX_REASON_CHARACTERS].encode(errors="backslashreplace").decode()
        _log.warning("A message on %s was set aside: %s", message.topic, reason)
        letter = DeadLetter(topic=message.topic, reason=reason, value=message.value[:_MAX_DEAD_LETTER_BYTES])
        if len(message.value) > _MAX_DEAD_LETTER_BYTES:
            letter.left_out.append("value")
        self._tell([_Outgoing(self._topics.dead_letters, message.key[:_MAX_DEAD_LETTER_KEY_CHARACTERS], letter)])
        metrics.DEAD_LETTERS.labels(message.topic).inc()

    def _tell(self, news: Sequence["_Outgoing"]) -> None:
        """Publish to other systems, leaving out of each message what Kafka has no room for."""
        for outgoing in news:
            while len(_json(outgoing.content)) > MAX_MESSAGE_BYTES:
                _leave_out_largest_field(outgoing.content)
        while news:
            news = [outgoing for outgoing in self._publish(news) if self._shrink_or_give_up(outgoing)]

    def _publish(self, news: Sequence["_Outgoing"]) -> list["_Outgoing"]:
        """Publish what the broker takes, and return the rest. Its limit may be lower than Kafka's default."""
        messages = [outgoing.message() for outgoing in news]
        try:
            self._bus.publish(messages)
        except TooLargeError as error:
            return [outgoing for outgoing, message in zip(news, messages, strict=True) if message in error.refused]
        return []

    def _shrink_or_give_up(self, outgoing: "_Outgoing") -> bool:
        """Make a refused message smaller and return True, or set it aside if nothing more can be left out."""
        if _leave_out_largest_field(outgoing.content):
            return True
        reason = f"Kafka refuses it for its size. Raise max.message.bytes on the topic {outgoing.topic}."
        if isinstance(outgoing.content, DeadLetter):
            _log.error("A dead letter was dropped. %s", reason)
        else:
            self.set_aside(outgoing.message(), reason)
        return False


@dataclass(frozen=True)
class _Outgoing:
    topic: str
    key: str
    content: Announcement | Match | DeadLetter

    def message(self) -> Message:
        return Message(self.topic, self.key[:_MAX_KEY_CHARACTERS], _json(self.content))


def _leave_out_largest_field(content: Announcement | Match | DeadLetter) -> bool:
    """Clear the largest field and name it in `left_out`. Return False if only small fields remain.

    A field goes whole, since a consumer would take part of a path or of a list for the true value.
    """
    size, path, owner = max(_field_sizes(content), key=itemgetter(0))
    if size <= _SMALL_FIELD_BYTES:
        return False
    owner.ClearField(path.rpartition(".")[2])
    if path not in content.left_out:
        content.left_out.append(path)
    return True


def _field_sizes(message: Proto, prefix: str = "") -> Iterator[tuple[int, str, Proto]]:
    """Yield the size in JSON, the path and the owner of each value, list and map at any depth of a message."""
    as_json = json_format.MessageToDict(message, preserving_proto_field_name=True)
    for field, value in message.ListFields():
        if isinstance(value, Proto) and isinstance(as_json[field.name], dict):
            yield from _field_sizes(value, f"{prefix}{field.name}.")
        elif field.name != "left_out":
            size = len(json.dumps(as_json[field.name], ensure_ascii=False).encode())
            yield size, prefix + field.name, message


def parse(message: Message, kind: type[P]) -> P:
    try:
        return json_format.Parse(message.value, kind())
    except (json_format.ParseError, UnicodeError) as error:
        cause = str(error).partition("\n")[0].encode(errors="backslashreplace").decode()
        raise InvalidArgumentError(f"It is not valid {kind.DESCRIPTOR.name} JSON. {cause}") from error


def _json(message: Proto) -> bytes:
    return json_format.MessageToJson(message, indent=None, ensure_ascii=False).encode()
