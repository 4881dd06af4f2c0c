"""The Detectors calls."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, UnavailableError
from rushes.store.catalog.detectors import model_folder
from rushes.store.catalog.records import UNFINISHED, Job, JobState
from rushes.text import fold
from rushes.types.detectors import Detector, Kind
from rushes.v1 import detectors_pb2 as pb
from rushes.v1 import detectors_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.scopes import visible_videos
from rushes_services.api.training import specs
from rushes_services.api.training.versions import rolled_back
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.model_store import MAX_LIVE_MODELS, REPORT, VIEWS, EventTrainingSpec, TrainingSpec
from rushes_services.platform import limits
from rushes_services.platform.access import signature
from rushes_services.wire import messages

_POLL_SECONDS = 0.2
_UNCLAIMED_SECONDS = 3600  # after which a spec that no job has taken is swept


class Detectors(detectors_pb2_grpc.DetectorsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._jobs, self._detectors_of = app.catalog.jobs, app.catalog.detectors_of

    def TrainConcepts(self, request_iterator: Iterator[pb.TrainConceptsRequest], _: ServicerContext) -> pb.Job:
        return self._submit(Kind.CONCEPT, specs.concept_spec(self._app, request_iterator))

    def TrainEvents(self, request_iterator: Iterator[pb.TrainEventsRequest], _: ServicerContext) -> pb.Job:
        return self._submit(Kind.EVENT, specs.event_spec(self._app, request_iterator))

    def DescribeEvent(self, request: pb.DescribeEventRequest, _: ServicerContext) -> pb.Job:
        spec = specs.description(self._app, request)
        return self._submit(Kind.EVENT, spec, spec.name)

    def SaveObject(self, request: pb.SaveObjectRequest, _: ServicerContext) -> pb.Job:
        request.name = specs.checked_name(request.name, Kind.OBJECT)
        key = self._reserve(Kind.OBJECT, [request.name])
        self._app.model_store.write(key, VIEWS, request.SerializeToString())
        return self._start(key, Kind.OBJECT, JobState.TRAINING, {})

    def RollBackDetectors(self, request: pb.RollBackDetectorsRequest, _: ServicerContext) -> pb.Job:
        limits.at_most(limits.CONCEPTS, request.names, "The request", "names")
        self._require_no_job()
        version = request.version if request.HasField("version") else None
        kind = requests.kind(request.kind)
        switches = rolled_back(self._detectors_of(kind).versions(), request.names, version, self._app.settings.model)
        return self._start(secrets.token_hex(8), kind, JobState.SCORING, switches)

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
        kind, paging, model_store = requests.kind(request.kind), requests.Paging(request), self._app.model_store
        if kind is Kind.OBJECT or not (serving := self._detectors_of(kind).active(request.name)):
            return pb.ListLabelsResponse()
        spec = (model_store.training_spec if kind is Kind.CONCEPT else model_store.event_spec)(serving[0].model)
        labels = specs.labels_for(spec, request.name)
        end = paging.position + limits.page_size(request.page_size, limits.PAGE)
        page = labels[paging.position : end]
        in_library = {video.id for video in visible_videos(self._app, list({label.video for label in page}))}
        next_token = paging.token(end) if end < len(labels) else ""
        return pb.ListLabelsResponse(
            labels=[label for label in page if label.video in in_library], next_page_token=next_token
        )

    def DeleteDetector(self, request: pb.DeleteDetectorRequest, _: ServicerContext) -> pb.DeleteDetectorResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        self._require_no_job()
        if removed := self._detectors_of(requests.kind(request.kind)).remove(request.name):
            return pb.DeleteDetectorResponse(detectors=map(self._detector, removed))
        raise NotFoundError(f"No detector has been trained for {request.name!r}.")

    def GetTrainingReport(self, request: pb.GetTrainingReportRequest, _: ServicerContext) -> pb.TrainingReport:
        job = self._jobs.get(request.version)
        if job is None or job.key not in self._detectors_of(Kind.CONCEPT).kept_models():
            raise NotFoundError(f"There is no version {request.version}. `rushes concepts versions` lists them.")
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
                raise UnavailableError("The server is stopping. The job will go on; `rushes concepts jobs` shows it.")

    def ListJobs(self, request: pb.ListJobsRequest, _: ServicerContext) -> pb.ListJobsResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        jobs = self._jobs.page(paging.position, size + 1, unfinished=request.unfinished)
        next_token = paging.token(jobs[size - 1].number) if len(jobs) > size else ""
        return pb.ListJobsResponse(jobs=map(self._message, jobs[:size]), next_page_token=next_token)

    def CancelJob(self, request: pb.CancelJobRequest, _: ServicerContext) -> pb.Job:
        self._jobs.abandon(request.number, JobState.CANCELLED)
        if (job := self._job(request.number)).state is not JobState.CANCELLED:
            raise InvalidArgumentError(f"Job {job.number} has ended already: it is {job.state}.")
        return self._message(job)

    def _submit(self, kind: Kind, spec: TrainingSpec | EventTrainingSpec, name: str = "") -> pb.Job:
        key = self._reserve(kind, [name, *(span.concept for span in spec.spans)])
        self._app.model_store.store_spec(key, spec)
        return self._start(key, kind, JobState.TRAINING, {})

    def _reserve(self, kind: Kind, names: Iterable[str]) -> str:
        """Return the key of a new model, which will replace the detectors of these names."""
        named, key = set(map(fold, names)), secrets.token_hex(8)
        active = self._detectors_of(kind).active()
        remaining_models = {detector.model for detector in active if fold(detector.summary.name) not in named}
        if len(remaining_models) >= MAX_LIVE_MODELS:
            raise LimitError(
                f"Detectors from {MAX_LIVE_MODELS} jobs are serving, which is the limit. "
                "Remove some, or train several from one table."
            )
        self._app.catalog.garbage.schedule_deletion(model_folder(key), _UNCLAIMED_SECONDS)
        return key

    def _start(self, key: str, kind: Kind, state: JobState, switches: Mapping[str, int]) -> pb.Job:
        job = self._jobs.start(key, kind, state, switches, signature.get().author)
        with suppress(UnavailableError):  # It is safe in the catalog, and the reconciler will queue it.
            self._app.dispatch.job(job)
        return self._message(job)

    def _require_no_job(self) -> None:
        """Refuse while a job is unfinished. It would end later, and overrule what is asked now."""
        for job in self._jobs.page(None, 1, unfinished=True):
            cancel = f"`rushes {job.kind}s cancel {job.number}`"
            raise InvalidArgumentError(f"Job {job.number} is still {job.state}. Wait for it, or end it: {cancel}.")

    def _job(self, number: int) -> Job:
        if job := self._jobs.get(number):
            return job
        raise NotFoundError(f"There is no job {number}. `rushes concepts jobs` lists them.")

    def _message(self, job: Job) -> pb.Job:
        return pb.Job(
            number=job.number,
            kind=messages.kind(job.kind),
            state=pb.Job.State.Value(f"STATE_{job.state.name}"),
            step=job.step,
            progress=round(job.progress, 3),
            error=job.error,
            author=job.author,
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
        return pb.Detector(
            **{field: value for field, value in asdict(detector.summary).items() if field != "column"},
            kind=messages.kind(detector.kind),
            version=detector.version,
            active=detector.active,
            author=detector.author,
            model=detector.model,
            report=report if detector.kind is Kind.CONCEPT else "",
            create_time=messages.timestamp(detector.created),
        )
