"""Carries out the first part of an event job: making a model from labels, or from a description."""

from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from rushes.events.examples import LIBRARY_SAMPLE, MIN_CLIPS, gather
from rushes.events.model import EventModel
from rushes.events.pseudo_feedback import with_feedback
from rushes.events.timeline import Timeline
from rushes.events.training import summarise, train
from rushes.machine import cores
from rushes.store.catalog.records import Job, Run
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import DetectorSummary
from rushes.types.events import EventSpec, Kit
from rushes.types.search import Probe, SearchScope, View
from rushes.types.viewers import Viewer
from rushes_services.events import timelines
from rushes_services.events.motion import CachedMotionReader
from rushes_services.events.words import described_model, reference_bank, zero_shot_scorer
from rushes_services.pipeline import trainings
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.model_store import EventTrainingSpec

_FEEDBACK_KEYFRAMES = 2000  # Feedback looks through the videos of the best keyframes.
_MAX_FEEDBACK_VIDEOS = 300
_NO_CONCEPTS_WARNING = (
    "No concept is related to these words, so only the embedding is used. Try other words, or mark some hits."
)


class EventTraining:
    def __init__(self, app: AppContext, job: Job, announce: Announce) -> None:
        self._app, self._job, self._announce = app, job, announce
        self._motion = CachedMotionReader(app, partial(announce, "Extracting motion"))

    def run(self) -> None:
        app, job = self._app, self._job
        spec = app.model_store.event_spec(job.key)
        with threadpool_limits(cores(), "blas"):
            # An event goes by its words until enough clips are marked right to learn from.
            if spec.brief and sum(not span.absent for span in spec.spans) < MIN_CLIPS:
                model, summaries = self._describe(spec.name, spec.brief, len(spec.spans))
            else:
                model, summaries = self._train(spec)
        if unread := len(self._motion.unread):
            warning = f"{unread:,} of the videos could not be read again, so their motion was not learnt from."
            summaries = trainings.warned(summaries, [warning])
        app.model_store.store(job.key, model)
        trainings.record_trained(app, job, summaries)

    def _train(self, spec: EventTrainingSpec) -> tuple[EventModel, list[DetectorSummary]]:
        self._announce("Reading the examples", 0)
        runs = self._serving(list({span.video_id for span in spec.spans}))
        spans, warnings = trainings.usable_labels(spec.spans, {run.video_id for run in runs})
        sample = timelines.sample_runs(self._app)
        by_run = self._read([*runs, *sample])
        labelled = {run.video_id: by_run[run.id] for run in runs if run.id in by_run}
        library = timelines.sample_windows((by_run[run.id] for run in sample if run.id in by_run), LIBRARY_SAMPLE)
        examples = gather(spans, labelled, library, exhaustive=spec.exhaustive)

        kits = [spec.brief.kit if spec.brief else self._kit(name) for name in examples.events]
        words = [zero_shot_scorer(self._app, EventSpec(kit, route="embedding")) for kit in kits]
        bank = reference_bank(self._app)
        self._announce("Learning", 0)
        model, held_out = train(
            examples,
            words,
            bank,
            self._motion,
            self._app.calibration,
            use_motion=spec.motion,
            use_words=spec.names,
        )
        video_ids: dict[Timeline, str] = {timeline: video_id for video_id, timeline in labelled.items()}

        def place_of(row: int) -> tuple[str, float]:
            timeline, beat = examples.windows[row]
            return video_ids[timeline], float(timeline.starts[beat])

        summaries = trainings.warned(summarise(model, examples, held_out), warnings)
        summaries = trainings.compare_with_serving(self._app, self._job, summaries, held_out, place_of)
        return model, [replace(summary, brief=EventSpec(kit)) for summary, kit in zip(summaries, kits, strict=True)]

    def _describe(self, name: str, brief: EventSpec, marks: int) -> tuple[EventModel, list[DetectorSummary]]:
        self._announce("Reading the words", 0)
        model = described_model(self._app, name, brief, reference_bank(self._app))
        words = model.words[0]
        if brief.feedback is not False:
            self._announce("Finding the likeliest clips", 0)
            probe = Probe(words.vector, View.ALONE, self._app.calibration.events.background_share)
            rows = self._app.index.search(probe, SearchScope(), _FEEDBACK_KEYFRAMES)
            anybody = SearchScope(viewer=Viewer(now=self._app.catalog.database.now()))  # The detector is for all.
            video_ids = list(dict.fromkeys(entry.video_id for _, entry in rows))
            best_first = self._app.catalog.videos.get_many(video_ids, scope=anybody)
            enough = timelines.up_to_duration(
                [video.serving for video in best_first[:_MAX_FEEDBACK_VIDEOS] if video.serving]
            )
            likeliest = self._serving([run.video_id for run in enough])
            candidates = timelines.windows(self._read([*likeliest, *timelines.sample_runs(self._app)]).values())
            model = with_feedback(model, candidates, self._motion, self._app.calibration, forced=bool(brief.feedback))
        used = {
            "embedding": brief.route != "concepts" or not words.concepts,
            "concepts": bool(words.concepts),
            "feedback": model.words[0].feedback is not None,
            "motion": model.second is not None,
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
            marks=marks,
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
