"""Checks a request to make detectors, so that whatever is wrong with its labels is said at once, and by row."""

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
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.model_store import EventTrainingSpec, TrainingSpec
from rushes_services.pipeline.stages import DCNN
from rushes_services.platform import limits
from rushes_services.wire import briefs

_MOST_LABELS, _MOST_EVENT_LABELS = 500_000, 5000


def concept_spec(app: AppContext, stream: Iterator[pb.TrainConceptsRequest]) -> TrainingSpec:
    first = next(stream, pb.TrainConceptsRequest())
    wanted = recipe.checked(MessageToDict(first.recipe, preserving_proto_field_name=True))
    given = _named(chain([first], stream), Kind.CONCEPT, _MOST_LABELS, limits.CONCEPTS)
    return TrainingSpec(spans(app, given), first.exhaustive, wanted)


def event_spec(app: AppContext, stream: Iterator[pb.TrainEventsRequest]) -> EventTrainingSpec:
    first = next(stream, pb.TrainEventsRequest())
    given = _named(chain([first], stream), Kind.EVENT, _MOST_EVENT_LABELS, limits.EVENTS)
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
            video=one.video,
            concept=one.concept or one.event,
            start=one.start,
            end=one.end,
            absent=one.absent or one.near,
            origin=one.origin[: limits.NAME] or f"{called} {number}",
            near=one.near,
        )
        for number, one in enumerate(given, 1)
    ]


def labels_for(order: TrainingSpec | EventTrainingSpec, name: str) -> list[pb.Label]:
    """Labels that would teach one of an order's detectors the same, by itself."""
    own = [span for span in order.spans if fold(span.concept) == fold(name)]
    taken = {span.video_id for span in own}
    others = [
        s for s in order.spans if s.video_id not in taken and (not s.concept or (order.exhaustive and not s.absent))
    ]
    said = {(s.video_id, s.start, s.end): (True, False) for s in others}  # whether it is absent, and whether near
    said |= {(s.video_id, s.start, s.end): (s.absent, s.near) for s in own}
    return [
        pb.Label(video=video, start=f"{start:f}", end=f"{end:f}" if end > start else "", absent=absent, near=near)
        for (video, start, end), (absent, near) in said.items()
    ]


def _named(
    stream: Iterable[pb.TrainConceptsRequest | pb.TrainEventsRequest], kind: Kind, most: int, most_names: int
) -> list[Label]:
    given = labels_of(islice((one for request in stream for one in request.labels), most + 1))
    if len(given) > most:
        raise LimitError(f"A training of {kind}s takes at most {most:,} labels.")
    if not 1 <= len({fold(label.concept) for label in given} - {""}) <= most_names:
        raise InvalidArgumentError(f"The labels must name from 1 to {most_names:,} {kind}s.")
    return given


def spans(app: AppContext, given: list[Label]) -> tuple[LabelledRange, ...]:
    @cache
    def find(name: str) -> tuple[str, MediaInfo] | str:
        """The video's id and facts, or what is wrong."""
        try:
            video = app.catalog.videos.get(name)
        except NotFoundError:
            return f"{name[:1000]} is not in the library. Check the name, or index it first."
        if not (video.serving and video.serving.info and _is_embedded(app, video.serving)):
            return f"{name} is not indexed yet: it is {video.run.state}. See `rushes list`."
        if not video.is_searchable_with(app.settings.model):
            return f"{name} was indexed with another model. Run `rushes reindex`."
        return video.id, video.serving.info

    found_spans, problems = [], dict[str, str]()  # Each is told once, at its first row.
    for label in given:
        try:
            limits.at_most(limits.NAME, label.concept, "the name")
            if label.concept.strip() and not any(map(str.isalnum, label.concept)):
                raise InvalidArgumentError(f"a name needs a letter or a digit; {label.concept!r} has none.")
            if isinstance(found := find(label.video), str):
                raise InvalidArgumentError(found)
            found_spans.append(labels.span(label, *found))
        except InvalidArgumentError as error:
            problems.setdefault(str(error), label.origin)
    labels.refuse([f"{origin}: {problem}" for problem, origin in problems.items()])
    return tuple(found_spans)


def _is_embedded(app: AppContext, run: Run) -> bool:
    return run.state in (State.READY, State.PARTIAL) or DCNN.name in app.catalog.runs.stages_done(run, WHOLE)
