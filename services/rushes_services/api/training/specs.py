"""Checks a request to make detectors, so that whatever is wrong with its labels is reported at once, and by row."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from google.protobuf.json_format import MessageToDict

from rushes.concepts.vocabulary import Vocabulary
from rushes.detect import labels, recipe
from rushes.detect.labels import Label, LabelledRange
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError
from rushes.store.catalog.records import WHOLE, Run, State
from rushes.text import fold
from rushes.types.detectors import Kind
from rushes.types.media import MediaInfo
from rushes.v1 import detectors_pb2 as pb
from rushes_services.api.scopes import visible_video
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.masters import NO_MEDIA
from rushes_services.pipeline.model_store import EventTrainingSpec, TrainingSpec
from rushes_services.pipeline.stages import DCNN
from rushes_services.platform import limits
from rushes_services.wire import briefs

_MAX_LABELS, _MAX_EVENT_LABELS = 500_000, 5000


def concept_spec(
    app: AppContext, first: pb.TrainConceptsRequest, rest: Iterator[pb.TrainConceptsRequest]
) -> TrainingSpec:
    wanted = recipe.checked(MessageToDict(first.recipe, preserving_proto_field_name=True))
    given = _read_labels(chain([first], rest), Kind.CONCEPT, _MAX_LABELS, limits.CONCEPTS)
    return TrainingSpec(spans(app, given), first.exhaustive, wanted)


def event_spec(
    app: AppContext, first: pb.TrainEventsRequest, rest: Iterator[pb.TrainEventsRequest]
) -> EventTrainingSpec:
    given = _read_labels(chain([first], rest), Kind.EVENT, _MAX_EVENT_LABELS, limits.EVENTS)
    motion = first.motion if first.HasField("motion") else None
    return EventTrainingSpec(spans(app, given), first.exhaustive, motion, first.names or not first.HasField("names"))


def description(app: AppContext, request: pb.DescribeEventRequest) -> EventTrainingSpec:
    name = checked_name(request.name, Kind.EVENT)
    return EventTrainingSpec(
        name=name, brief=briefs.checked(request.brief, Vocabulary(app.catalog.concepts.all()), name)
    )


def checked_name(typed: str, kind: str) -> str:
    limits.at_most(limits.NAME, typed, f"The {kind}'s name")
    if not any(map(str.isalnum, typed)):
        raise InvalidArgumentError(f"The {kind}'s name needs a letter or a digit; {typed!r} has none.")
    return " ".join(typed.split())


def labels_of(given: Iterable[pb.Label], called: str = "Label") -> list[Label]:
    return [
        Label(
            video=label.video,
            concept=label.concept or label.event,
            start=label.start,
            end=label.end,
            absent=label.absent or label.near,
            origin=label.origin[: limits.NAME] or f"{called} {number}",
            near=label.near,
        )
        for number, label in enumerate(given, 1)
    ]


def _read_labels(
    stream: Iterable[pb.TrainConceptsRequest | pb.TrainEventsRequest], kind: Kind, max_labels: int, max_names: int
) -> list[Label]:
    given = labels_of(islice((label for request in stream for label in request.labels), max_labels + 1))
    if len(given) > max_labels:
        raise LimitError(f"A training of {kind}s takes at most {max_labels:,} labels.")
    if not 1 <= len({fold(label.concept) for label in given} - {""}) <= max_names:
        raise InvalidArgumentError(f"The labels must name from 1 to {max_names:,} {kind}s.")
    return given


def spans(app: AppContext, given: list[Label]) -> tuple[LabelledRange, ...]:
    @cache
    def find(name: str) -> tuple[str, MediaInfo] | str:
        """Return the video's id and media info, or a message that says what is wrong."""
        try:
            video = visible_video(app, name)
        except NotFoundError:
            return f"{name[:1000]} is not in the library. Check the name, or index it first."
        if not video.has_media:
            return f"{video.name}: {NO_MEDIA}"
        if not (video.serving and video.serving.info and _is_embedded(app, video.serving)):
            return f"{video.name} is not indexed yet: it is {video.run.state}. Try again when it is ready."
        if not video.is_searchable_with(app.settings.model):
            return f"{video.name} was indexed with another model. Index it again first."
        return video.id, video.serving.info

    ranges, problems = [], dict[str, str]()  # Each is told once, at its first row.
    for label in given:
        try:
            limits.at_most(limits.NAME, label.concept, "the name")
            if label.concept.strip() and not any(map(str.isalnum, label.concept)):
                raise InvalidArgumentError(f"a name needs a letter or a digit; {label.concept!r} has none.")
            if isinstance(video_or_problem := find(label.video), str):
                raise InvalidArgumentError(video_or_problem)
            ranges.append(labels.span(label, *video_or_problem))
        except InvalidArgumentError as error:
            problems.setdefault(str(error), label.origin)
    labels.refuse([f"{origin}: {problem}" for problem, origin in problems.items()])
    return tuple(ranges)


def _is_embedded(app: AppContext, run: Run) -> bool:
    return run.state in (State.READY, State.PARTIAL) or DCNN.name in app.catalog.runs.stages_done(run, WHOLE)
