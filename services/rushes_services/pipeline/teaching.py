"""Lays a job's new labels over those that its detector has, once every earlier job for that detector has ended."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.detect.labels import LabelledRange
from rushes.detect.recipe import TrainingRecipe
from rushes.errors import InvalidArgumentError
from rushes.store.catalog.records import Job
from rushes.types.detectors import Detector, Kind
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.model_store import VIEWS, EventTrainingSpec, TrainingSpec


def labels_of(app: AppContext, detector: Detector) -> Sequence[LabelledRange]:
    """Return the labels that one version of a detector was given."""
    return app.model_store.labels_of(detector.kind, detector.model, detector.summary.name_in_model)


def prepare_spec(app: AppContext, job: Job) -> None:
    """Store what a job is to train on, if it was asked only to change a detector's labels."""
    store = app.model_store
    change = store.label_change(job.key)
    if change is None:
        return
    serving = next(iter(app.catalog.detectors_of(job.kind).active(change.name)), None)
    earlier = labels_of(app, serving) if serving else []
    in_library = {video.id for video in app.catalog.videos.get_many(list({label.video_id for label in earlier}))}
    spans = tuple(change.applied_to(label for label in earlier if label.video_id in in_library))

    if store.has_spec(job.key):  # An event has been given new words.
        spec = store.spec(job.kind, job.key)
    else:
        spec = store.spec(job.kind, serving.model) if serving else _first_spec(job.kind, change.name)
    if isinstance(spec, TrainingSpec):
        # A second layer learns which concepts go together, and this one is now trained alone.
        spec = TrainingSpec(spans, exhaustive=False, recipe=spec.recipe.model_copy(update={"stacking": None}))
    else:
        spec = replace(spec, spans=spans, exhaustive=False, name=change.name)
    if serving and job.kind is Kind.OBJECT:
        views = store.object_spec(serving.model)
        views.name = change.name
        store.write(job.key, VIEWS, views.SerializeToString())
    store.store_spec(job.key, spec)


def _first_spec(kind: Kind, name: str) -> TrainingSpec | EventTrainingSpec:
    if kind is Kind.OBJECT:
        raise InvalidArgumentError(f"No version of “{name}” is in use, so there is none to correct.")
    return TrainingSpec((), exhaustive=False, recipe=TrainingRecipe()) if kind is Kind.CONCEPT else EventTrainingSpec()
