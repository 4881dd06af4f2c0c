"""Checks a request to train, so that whatever is wrong with its labels is said at once, and by row."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from google.protobuf.json_format import MessageToDict

from rushes.detect import labels, recipe
from rushes.detect.labels import Label, Span
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError
from rushes.media.facts import Facts
from rushes.store.catalog.records import WHOLE, Run, State
from rushes.text import fold
from rushes.v1 import detectors_pb2 as pb
from rushes_services.runtime import limits
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.shelf import Order
from rushes_services.runtime.topology import DCNN

_MOST_LABELS = 500_000


def take_order(parts: Parts, stream: Iterator[pb.TrainConceptsRequest]) -> Order:
    first = next(stream, pb.TrainConceptsRequest())
    wanted = recipe.checked(MessageToDict(first.recipe, preserving_proto_field_name=True))
    given: list[Label] = []
    for one in (one for request in chain([first], stream) for one in request.labels):
        if len(given) == _MOST_LABELS:
            raise LimitError(f"A training takes at most {_MOST_LABELS:,} labels.")
        origin = one.origin[: limits.NAME] or f"Label {len(given) + 1}"
        given.append(Label(one.video, one.concept, one.start, one.end, one.absent, origin))
    if not 1 <= len({fold(label.concept) for label in given} - {""}) <= limits.CONCEPTS:
        raise InvalidArgumentError(f"The labels must name from 1 to {limits.CONCEPTS:,} concepts.")
    return Order(_spans(parts, given), first.exhaustive, wanted)


def _spans(parts: Parts, given: list[Label]) -> tuple[Span, ...]:
    @cache
    def find(name: str) -> tuple[str, Facts] | str:
        """The video's id and facts, or what is wrong."""
        try:
            video = parts.catalog.videos.get(name)
        except NotFoundError:
            return f"{name[:1000]} is not in the library. Check the name, or index it first."
        if not (video.serving and video.serving.facts and _is_embedded(parts, video.serving)):
            return f"{name} is not indexed yet: it is {video.run.state}. See `rushes list`."
        if not video.is_searchable_with(parts.settings.model):
            return f"{name} was indexed with another model. Run `rushes reindex`."
        return video.id, video.serving.facts

    spans, problems = [], dict[str, str]()  # Each is told once, at its first row.
    for label in given:
        try:
            limits.at_most(limits.NAME, label.concept, "the concept's name")
            if label.concept.strip() and not any(map(str.isalnum, label.concept)):
                raise InvalidArgumentError(f"a concept's name needs a letter or a digit; {label.concept!r} has none.")
            if isinstance(found := find(label.video), str):
                raise InvalidArgumentError(found)
            spans.append(labels.span(label, *found))
        except InvalidArgumentError as error:
            problems.setdefault(str(error), label.origin)
    labels.refuse([f"{origin}: {problem}" for problem, origin in problems.items()])
    return tuple(spans)


def _is_embedded(parts: Parts, run: Run) -> bool:
    return run.state is not State.INDEXING or DCNN.name in parts.catalog.runs.stages_done(run, WHOLE)
