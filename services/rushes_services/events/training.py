"""Carries out the first part of an event job: making a model from labels, or from a description."""

from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from rushes.detect.labels import refuse
from rushes.errors import InvalidArgumentError, ModelError
from rushes.events.examples import LIBRARY_SAMPLE, gather
from rushes.events.model import EventModel
from rushes.events.pseudo_feedback import with_feedback
from rushes.events.timeline import Timeline
from rushes.events.training import ReferenceBank, train
from rushes.events.zero_shot import ZeroShotScorer
from rushes.features.devices import cores
from rushes.store.catalog.detectors import model_folder
from rushes.store.catalog.records import Job, Run
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import DetectorSummary
from rushes.types.events import EventSpec, Kit
from rushes.types.search import Probe, SearchScope, View
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.events import timelines
from rushes_services.events.motion import CachedMotionReader
from rushes_services.peers import features
from rushes_services.peers.concepts import embedded_concepts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.model_store import EventTrainingSpec
from rushes_services.wire import briefs, messages

_FEEDBACK_KEYFRAMES = 2000  # Feedback looks through the videos of the best keyframes.
_MAX_FEEDBACK_VIDEOS = 300
_NO_CONCEPTS_WARNING = (
    "No concept is related to these words, so only the embedding is used. You can add some: `rushes events edit`."
)


class EventTraining:
    def __init__(self, app: AppContext, job: Job, announce: Announce) -> None:
        self._app, self._job, self._announce = app, job, announce
        self._motion = CachedMotionReader(app, partial(announce, "Extracting motion"))

    def run(self) -> None:
        app, job = self._app, self._job
        spec = app.model_store.event_spec(job.key)
        with threadpool_limits(cores(), "blas"):
            model, summaries = self._describe(spec.name, spec.brief) if spec.brief else self._train(spec)
        if unread := len(self._motion.unread):
            warning = f"{unread:,} of the videos could not be read again, so their motion was not learnt from."
            summaries = [replace(summary, warnings=(*summary.warnings, warning)) for summary in summaries]
        app.model_store.store(job.key, model)
        if not app.catalog.jobs.trained(job, app.settings.model, summaries):
            app.catalog.garbage.schedule_deletion(model_folder(job.key), 0)  # It was cancelled, and swept, just before.

    def _train(self, spec: EventTrainingSpec) -> tuple[EventModel, list[DetectorSummary]]:
        self._announce("Reading the examples", 0)
        first = {span.video_id: span for span in reversed(spec.spans)}
        runs = self._serving(list(first))
        sample = timelines.sample_runs(self._app)
        by_run = self._read([*runs, *sample])
        present = {run.video_id for run in runs}
        refuse(
            [f"{span.origin}: its video has left the library." for video, span in first.items() if video not in present]
        )
        labelled = {run.video_id: by_run[run.id] for run in runs if run.id in by_run}
        library = timelines.sample_windows((by_run[run.id] for run in sample if run.id in by_run), LIBRARY_SAMPLE)
        examples = gather(spec.spans, labelled, library, exhaustive=spec.exhaustive)

        kits = [self._kit(name) for name in examples.events]
        words, reference_bank = [self._words(EventSpec(kit, route="embedding")) for kit in kits], self._reference_bank()
        self._announce("Learning", 0)
        model, summaries = train(
            examples,
            words,
            reference_bank,
            self._motion,
            self._app.calibration,
            use_motion=spec.motion,
            use_words=spec.names,
        )
        return model, [replace(summary, brief=EventSpec(kit)) for summary, kit in zip(summaries, kits, strict=True)]

    def _describe(self, name: str, brief: EventSpec) -> tuple[EventModel, list[DetectorSummary]]:
        self._announce("Reading the words", 0)
        words = self._words(brief)
        model = EventModel((name,), (words,), self._reference_bank().vectors, None, None, np.array([np.inf]))
        if brief.feedback is not False:
            self._announce("Finding the likeliest clips", 0)
            probe = Probe(words.vector, View.ALONE, self._app.calibration.events.background_share)
            rows = self._app.index.search(probe, SearchScope(), _FEEDBACK_KEYFRAMES)
            best_first = self._app.catalog.videos.get_many(list(dict.fromkeys(entry.video_id for _, entry in rows)))
            enough = timelines.up_to_duration(
                [video.serving for video in best_first[:_MAX_FEEDBACK_VIDEOS] if video.serving]
            )
            likeliest = self._serving([run.video_id for run in enough])
            candidates = timelines.windows(self._read([*likeliest, *timelines.sample_runs(self._app)]).values())
            model = with_feedback(model, candidates, self._motion, self._app.calibration, forced=bool(brief.feedback))
        used = {
            "embedding": brief.route != "concepts" or not words.concepts,
            "concepts": bool(words.concepts),
            "feedback": model.second is not None,
        }
        summary = DetectorSummary(
            name,
            column=0,
            positives=0,
            negatives=0,
            drawn=0,
            held_out_ap=0,
            text_only_ap=0,
            parts=tuple(part for part, is_used in used.items() if is_used),
            warnings=() if words.concepts or brief.route == "embedding" else (_NO_CONCEPTS_WARNING,),
            concepts=tuple(map(ConceptScore, words.concepts, words.weights.tolist())),
            brief=replace(brief, terms={}),
        )
        return model, [summary]

    def _kit(self, name: str) -> Kit:
        """Return the kit that the event was described with, or else one that has only its name."""
        earlier = (detector.summary.brief for detector in self._app.catalog.events.active(name))
        return next((brief.kit for brief in earlier if brief), Kit(name))

    def _serving(self, video_ids: list[str]) -> list[Run]:
        """Return the videos' serving runs in order of fingerprint, so that the same footage gives the same model."""
        videos = sorted(self._app.catalog.videos.get_many(video_ids), key=lambda video: video.fingerprint)
        return [
            video.serving for video in videos if video.serving and video.is_searchable_with(self._app.settings.model)
        ]

    def _read(self, runs: list[Run]) -> dict[str, Timeline]:
        distinct = list({run.id: run for run in runs}.values())
        return {timeline.run.id: timeline for timeline in timelines.read_timelines(self._app, distinct)}

    def _words(self, brief: EventSpec) -> ZeroShotScorer:
        try:
            with self._app.peers.call("mapper") as channel:
                request = stages_pb2.MapEventRequest(brief=briefs.message(brief))
                mapped = stages_pb2_grpc.MapperStub(channel).MapEvent(request, timeout=features.TIMEOUT_SECONDS)
        except ModelError as error:  # To wait for it would hold up every later job.
            raise InvalidArgumentError(str(error)) from error
        vector, concepts = messages.vectors([mapped.embedding])[0], [weighted.concept for weighted in mapped.concepts]
        return ZeroShotScorer(
            vector=vector,
            concepts=tuple(concept.name for concept in concepts),
            concept_vectors=messages.vectors([concept.embedding for concept in concepts]).reshape(-1, len(vector)),
            thresholds=np.array([concept.bar for concept in concepts], np.float32),
            weights=np.array([weighted.weight for weighted in mapped.concepts]),
            distance=brief.distance,
            share=brief.share,
        )

    def _reference_bank(self) -> ReferenceBank:
        built_in = [concept for concept in embedded_concepts(self._app) if concept.yardstick]
        return ReferenceBank(
            [concept.name for concept in built_in], messages.vectors([concept.embedding for concept in built_in])
        )
