"""Answers the calls that train, list and remove detectors, and follow their jobs."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from grpc import ServicerContext

from rushes.detect import evaluation
from rushes.detect.marks import LabelChange
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, UnavailableError
from rushes.store.catalog.detectors import model_folder, unknown_detector
from rushes.store.catalog.records import UNFINISHED, Job, JobState
from rushes.text import fold
from rushes.types.detectors import Detector, Kind
from rushes.v1 import detectors_pb2 as pb
from rushes.v1 import detectors_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.editing.editors import calling_editor
from rushes_services.api.scopes import scope_for
from rushes_services.api.training import marks, specs
from rushes_services.api.training.versions import rolled_back
from rushes_services.pipeline import teaching
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import queue_following
from rushes_services.pipeline.model_store import MAX_LIVE_MODELS, REPORT, VIEWS, EventTrainingSpec, TrainingSpec
from rushes_services.platform import limits
from rushes_services.platform.callers import signature
from rushes_services.wire import messages

_POLL_SECONDS = 0.2
_UNCLAIMED_SECONDS = 3600  # after which a spec that no job has taken is swept
_UNSENT_FIELDS = ("column", "trained_as", "warnings")  # of a summary, or not as they are stored


class Detectors(detectors_pb2_grpc.DetectorsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._jobs, self._detectors_of = app.catalog.jobs, app.catalog.detectors_of

    def TrainConcepts(self, request_iterator: Iterator[pb.TrainConceptsRequest], _: ServicerContext) -> pb.Job:
        first = next(request_iterator, pb.TrainConceptsRequest())
        return self._train(Kind.CONCEPT, specs.concept_spec(self._app, first, request_iterator), first.request_id)

    def TrainEvents(self, request_iterator: Iterator[pb.TrainEventsRequest], _: ServicerContext) -> pb.Job:
        first = next(request_iterator, pb.TrainEventsRequest())
        return self._train(Kind.EVENT, specs.event_spec(self._app, first, request_iterator), first.request_id)

    def DescribeEvent(self, request: pb.DescribeEventRequest, _: ServicerContext) -> pb.Job:
        spec = specs.description(self._app, request)

        def store(key: str) -> None:
            self._app.model_store.store_spec(key, spec)
            if request.keep_labels:
                self._app.model_store.store_label_change(key, LabelChange(spec.name, added=(), removed=()))

        return self._start(Kind.EVENT, [spec.name], store, request.request_id, must_be_new=request.must_be_new)

    def SaveObject(self, request: pb.SaveObjectRequest, _: ServicerContext) -> pb.Job:
        request.name = specs.checked_name(request.name, Kind.OBJECT)
        store = partial(self._app.model_store.write, name=VIEWS, data=request.SerializeToString())
        return self._start(Kind.OBJECT, [request.name], store, request.request_id, must_be_new=request.must_be_new)

    def TeachDetector(self, request: pb.TeachDetectorRequest, _: ServicerContext) -> pb.Job:
        kind = requests.kind(request.kind)
        name = specs.checked_name(request.name, kind)
        detectors = self._detectors_of(kind)
        spelling = next((version.summary.name for version in detectors.versions(name)), name)
        change, warnings = marks.label_change(self._app, spelling, request)
        store = partial(self._app.model_store.store_label_change, change=change)
        must_exist = kind is Kind.OBJECT or not request.allow_missing
        job = self._start(kind, [spelling], store, request.request_id, must_exist=must_exist)
        job.warnings.extend(warnings)
        return job

    def RollBackDetectors(self, request: pb.RollBackDetectorsRequest, _: ServicerContext) -> pb.Job:
        limits.at_most(limits.CONCEPTS, request.names, "The request", "names")
        version = request.version if request.HasField("version") else None
        kind = requests.kind(request.kind)
        detectors = self._detectors_of(kind)
        detectors.require_idle(request.names)  # With no names, any job may be about to become the newest.
        switches = rolled_back(detectors.versions(), request.names, version, self._app.settings.model)
        return self._queued(self._jobs.start_rollback(secrets.token_hex(8), kind, switches, signature.get().author))

    def ListDetectors(self, request: pb.ListDetectorsRequest, _: ServicerContext) -> pb.ListDetectorsResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        detectors = self._detectors_of(requests.kind(request.kind))
        listed = (detectors.versions if request.all_versions else detectors.active)(request.name or None)
        paging = requests.Paging(request)
        end = paging.position + limits.page_size(request.page_size, 100)
        return pb.ListDetectorsResponse(
            detectors=map(self._detector, listed[paging.position : end]),
            next_page_token=paging.token(end) if end < len(listed) else "",
        )

    def ListLabels(self, request: pb.ListLabelsRequest, _: ServicerContext) -> pb.ListLabelsResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        paging = requests.Paging(request)
        serving = self._detectors_of(requests.kind(request.kind)).active(request.name)
        labels = teaching.labels_of(self._app, serving[0]) if serving else []
        readable = self._app.catalog.videos.not_hidden(list({label.video_id for label in labels}), scope_for(self._app))
        labels = [label for label in labels if label.video_id in readable]
        end = paging.position + limits.page_size(request.page_size, limits.PAGE)
        return pb.ListLabelsResponse(
            labels=marks.label_messages(self._app, labels[paging.position : end]),
            next_page_token=paging.token(end) if end < len(labels) else "",
        )

    def RenameDetector(self, request: pb.RenameDetectorRequest, _: ServicerContext) -> pb.RenameDetectorResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        kind = requests.kind(request.kind)
        if renamed := self._detectors_of(kind).rename(request.name, specs.checked_name(request.new_name, kind)):
            return pb.RenameDetectorResponse(detectors=map(self._detector, renamed))
        raise unknown_detector(kind, request.name)

    def DeleteDetector(self, request: pb.DeleteDetectorRequest, _: ServicerContext) -> pb.DeleteDetectorResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        kind = requests.kind(request.kind)
        if removed := self._detectors_of(kind).remove(request.name):
            return pb.DeleteDetectorResponse(detectors=map(self._detector, removed))
        raise unknown_detector(kind, request.name)

    def GetTrainingReport(self, request: pb.GetTrainingReportRequest, _: ServicerContext) -> pb.TrainingReport:
        job = self._jobs.get(request.version)
        if job is None or job.key not in self._detectors_of(Kind.CONCEPT).kept_models():
            raise NotFoundError(f"No concept has a version {request.version}, so there is no such report.")
        return pb.TrainingReport(html=self._app.model_store.read(job.key, REPORT).decode())

    def WatchJob(self, request: pb.WatchJobRequest, context: ServicerContext) -> Iterator[pb.Job]:
        sent = None
        while context.is_active():
            job = self._job(request.number)
            if (message := self._with_detectors(job)) != sent:
                yield (sent := message)
            if job.state not in UNFINISHED:
                return
            if self._app.stop.wait(_POLL_SECONDS):
                raise UnavailableError("The server is stopping. The job will go on when it is back.")

    def ListJobs(self, request: pb.ListJobsRequest, _: ServicerContext) -> pb.ListJobsResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        jobs = self._jobs.page(paging.position, size + 1, unfinished=request.unfinished)
        next_token = paging.token(jobs[size - 1].number) if len(jobs) > size else ""
        return pb.ListJobsResponse(jobs=map(self._message, jobs[:size]), next_page_token=next_token)

    def CancelJob(self, request: pb.CancelJobRequest, _: ServicerContext) -> pb.Job:
        self._jobs.abandon(request.number, JobState.CANCELLED)
        if (job := self._job(request.number)).state is not JobState.CANCELLED:
            raise InvalidArgumentError(f"Job {job.number} has ended already: it is {job.state}.")
        with suppress(UnavailableError):  # The reconciler will queue them.
            queue_following(self._app, job)
        return self._message(job)

    def _train(self, kind: Kind, spec: TrainingSpec | EventTrainingSpec, request_id: str) -> pb.Job:
        spellings = {fold(span.concept): span.concept for span in reversed(spec.spans) if span.concept}
        store = partial(self._app.model_store.store_spec, spec=spec)
        return self._start(kind, sorted(spellings.values()), store, request_id)

    def _start(
        self,
        kind: Kind,
        names: Sequence[str],
        store: Callable[[str], None],
        request_id: str,
        *,
        must_be_new: bool = False,
        must_exist: bool = False,
    ) -> pb.Job:
        """Start to train the detectors of some names. `store` puts what is asked for among the new model's blobs."""
        editor = calling_editor(request_id)
        self._require_room(kind, names)
        key = secrets.token_hex(8)
        self._app.catalog.garbage.schedule_deletion(model_folder(key), _UNCLAIMED_SECONDS)
        store(key)
        job = self._jobs.start_training(key, kind, names, editor, must_be_new=must_be_new, must_exist=must_exist)
        return self._queued(job)

    def _require_room(self, kind: Kind, names: Sequence[str]) -> None:
        """Refuse a model that would be one too many, once it has replaced the detectors of these names."""
        named = set(map(fold, names))
        active = self._detectors_of(kind).active()
        remaining_models = {detector.model for detector in active if fold(detector.summary.name) not in named}
        if len(remaining_models) >= MAX_LIVE_MODELS:
            raise LimitError(
                f"Detectors from {MAX_LIVE_MODELS} jobs are serving, which is the limit. "
                "Remove some, or train several from one table."
            )

    def _queued(self, job: Job) -> pb.Job:
        with suppress(UnavailableError):  # It is safe in the catalog, and the reconciler will queue it.
            self._app.dispatch.job(job)
        return self._message(job)

    def _job(self, number: int) -> Job:
        if job := self._jobs.get(number):
            return job
        raise NotFoundError(f"There is no job {number}. Look for it in the list of jobs.")

    def _message(self, job: Job) -> pb.Job:
        return pb.Job(
            number=job.number,
            kind=messages.kind(job.kind),
            state=pb.Job.State.Value(f"STATE_{job.state.name}"),
            step=job.step,
            progress=round(job.progress, 3),
            error=job.error,
            author=job.author,
            names=job.names,
            rollback=bool(job.switches) and job.number not in job.switches.values(),
            create_time=messages.timestamp(job.created),
            held_up=str(self._app.outages.needing_attention or "") if job.state in UNFINISHED else "",
        )

    def _with_detectors(self, job: Job) -> pb.Job:
        message = self._message(job)
        if job.state is JobState.DONE:
            versions = {
                (fold(stored.summary.name), stored.version): stored
                for stored in self._detectors_of(job.kind).versions()
            }
            spellings = {name: stored.summary.name for (name, _), stored in versions.items()}
            for name, version in sorted(job.switches.items()):
                if detector := versions.get((name, version)):
                    message.detectors.append(self._detector(detector))
                else:
                    message.detectors.add(name=spellings.get(name, name), version=version, kind=messages.kind(job.kind))
        return message

    def _detector(self, detector: Detector) -> pb.Detector:
        report = self._app.blobs.locate(f"{model_folder(detector.model)}/{REPORT}")
        summary = detector.summary
        return pb.Detector(
            **{field: value for field, value in asdict(summary).items() if field not in _UNSENT_FIELDS},
            warnings=evaluation.supported_warnings(summary),
            assessment=evaluation.assessment(summary),
            has_ap=evaluation.has_average_precision(summary),
            kind=messages.kind(detector.kind),
            version=detector.version,
            active=detector.active,
            author=detector.author,
            model=detector.model,
            report=report if detector.kind is Kind.CONCEPT else "",
            create_time=messages.timestamp(detector.created),
        )
