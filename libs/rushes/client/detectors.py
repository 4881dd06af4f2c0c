"""Holds the client's calls that make detectors, and follow their jobs."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal

from rushes.client.calls import PAGE_SIZE, Calls, as_text
from rushes.connection import Connection
from rushes.v1 import detectors_pb2
from rushes.v1.detectors_pb2 import EventBrief, Job, Kit, Label, View
from rushes.v1.detectors_pb2_grpc import DetectorsStub
from rushes.v1.video_pb2 import ConceptScore

Kind = Literal["concept", "event", "object"]

_LABELS_PER_MESSAGE = 500


class DetectorCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._detectors = DetectorsStub(connection.channel)

    def train_concepts(
        self,
        labels: Iterable[Label],
        *,
        exhaustive: bool = False,
        recipe: detectors_pb2.TrainingRecipe | None = None,
        request_id: str = "",
    ) -> Job:
        """Start to train concepts from these labels alone. `wait_for_job` gives the detectors.

        A call with the `request_id` of an earlier one starts nothing, and returns that one's job.
        """
        request = partial(
            detectors_pb2.TrainConceptsRequest, exhaustive=exhaustive, recipe=recipe, request_id=request_id
        )
        requests = (request(labels=batch) for batch in _batches(labels))
        with self._calling():
            return self._detectors.TrainConcepts(requests)

    def train_events(
        self,
        labels: Iterable[Label],
        *,
        exhaustive: bool = False,
        motion: bool | None = None,
        names: bool = True,
        request_id: str = "",
    ) -> Job:
        """Start to train events from these labels alone. `wait_for_job` gives the detectors."""
        request = detectors_pb2.TrainEventsRequest
        requests = (
            request(labels=batch, exhaustive=exhaustive, motion=motion, names=names, request_id=request_id)
            for batch in _batches(labels)
        )
        with self._calling():
            return self._detectors.TrainEvents(requests)

    def describe_event(
        self,
        name: str,
        words: str | Kit | None = None,
        *,
        concepts: Mapping[str, float] | None = None,
        terms: Mapping[str, Sequence[str]] | None = None,
        route: str = "",
        cues: str = "",
        reduction: str = "",
        distance: str = "",
        feedback: bool | None = None,
        must_be_new: bool = False,
        keep_labels: bool = False,
        request_id: str = "",
    ) -> Job:
        """Start to make an event from a sentence, a kit or just its name. The options are those of EventBrief.

        It replaces any event of that name, unless `must_be_new`; and that event's labels, unless `keep_labels`.
        """
        brief = EventBrief(
            kit=Kit(title=as_text(words)) if isinstance(words, str) else words,
            concepts=[
                ConceptScore(name=as_text(concept), score=weight) for concept, weight in (concepts or {}).items()
            ],
            terms={
                as_text(concept): EventBrief.Terms(terms=concept_terms)
                for concept, concept_terms in (terms or {}).items()
            },
            route=route,
            cues=cues,
            reduction=reduction,
            distance=distance,
            feedback=feedback,
        )
        request = detectors_pb2.DescribeEventRequest(
            name=as_text(name), brief=brief, must_be_new=must_be_new, keep_labels=keep_labels, request_id=request_id
        )
        with self._calling():
            return self._detectors.DescribeEvent(request)

    def save_object(self, name: str, *views: View, must_be_new: bool = False, request_id: str = "") -> Job:
        """Start to save an object, as these views show it, and to find it in the library."""
        request = detectors_pb2.SaveObjectRequest(
            name=as_text(name), views=views, must_be_new=must_be_new, request_id=request_id
        )
        with self._calling():
            return self._detectors.SaveObject(request)

    def teach(
        self,
        name: str,
        labels: Iterable[Label] = (),
        *,
        removed: Iterable[Label] = (),
        kind: Kind = "concept",
        allow_missing: bool = False,
        request_id: str = "",
    ) -> Job:
        """Start to train a detector with more labels, or fewer, and all the others that it has.

        With `allow_missing`, a concept or an event is made if none has that name.
        """
        request = detectors_pb2.TeachDetectorRequest(
            name=as_text(name),
            kind=_kind(kind),
            labels=labels,
            removed=removed,
            allow_missing=allow_missing,
            request_id=request_id,
        )
        with self._calling():
            return self._detectors.TeachDetector(request)

    def labels(self, name: str, *, kind: Kind = "concept") -> Iterator[Label]:
        """Yield the labels of the version of a detector that serves."""
        request = detectors_pb2.ListLabelsRequest(name=as_text(name), kind=_kind(kind))
        return (label for page in self._pages(self._detectors.ListLabels, request) for label in page.labels)

    def roll_back(self, names: Iterable[str] = (), *, to: int | None = None, kind: Kind = "concept") -> Job:
        """Start to bring back the versions before, or version `to`. With no names, undo the newest training."""
        request = detectors_pb2.RollBackDetectorsRequest(names=map(as_text, names), version=to, kind=_kind(kind))
        with self._calling():
            return self._detectors.RollBackDetectors(request)

    def detectors(
        self, name: str = "", *, all_versions: bool = False, kind: Kind = "concept"
    ) -> Iterator[detectors_pb2.Detector]:
        request = detectors_pb2.ListDetectorsRequest(
            name=as_text(name), all_versions=all_versions, page_size=PAGE_SIZE, kind=_kind(kind)
        )
        return (detector for page in self._pages(self._detectors.ListDetectors, request) for detector in page.detectors)

    def rename_detector(self, name: str, new_name: str, *, kind: Kind = "concept") -> list[detectors_pb2.Detector]:
        """Rename every version of a detector, and return them."""
        request = detectors_pb2.RenameDetectorRequest(name=as_text(name), new_name=as_text(new_name), kind=_kind(kind))
        with self._calling():
            return list(self._detectors.RenameDetector(request).detectors)

    def delete_detector(self, name: str, *, kind: Kind = "concept") -> list[detectors_pb2.Detector]:
        request = detectors_pb2.DeleteDetectorRequest(name=as_text(name), kind=_kind(kind))
        with self._calling():
            return list(self._detectors.DeleteDetector(request).detectors)

    def training_report(self, version: int) -> str:
        """Return a training's report as HTML."""
        with self._calling():
            return self._detectors.GetTrainingReport(detectors_pb2.GetTrainingReportRequest(version=version)).html

    def jobs(self, *, unfinished: bool = False) -> Iterator[Job]:
        """Yield the jobs, newest first."""
        request = detectors_pb2.ListJobsRequest(unfinished=unfinished)
        return (job for page in self._pages(self._detectors.ListJobs, request) for job in page.jobs)

    def watch_job(self, number: int) -> Iterator[Job]:
        """Yield the job now and at each change, until it has ended."""
        with self._calling():
            yield from self._detectors.WatchJob(detectors_pb2.WatchJobRequest(number=number))

    def wait_for_job(self, number: int) -> Job:
        """Block until the job is done, failed or cancelled, and return it."""
        return deque(self.watch_job(number), maxlen=1)[0]

    def cancel_job(self, number: int) -> Job:
        with self._calling():
            return self._detectors.CancelJob(detectors_pb2.CancelJobRequest(number=number))


def _batches(labels: Iterable[Label]) -> list[list[Label]]:
    given = list(labels)
    return [given[start : start + _LABELS_PER_MESSAGE] for start in range(0, len(given), _LABELS_PER_MESSAGE)]


def _kind(name: Kind) -> detectors_pb2.DetectorKind.ValueType:
    return detectors_pb2.DetectorKind.Value(f"DETECTOR_KIND_{name.upper()}")
