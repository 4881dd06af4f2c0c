"""Holds what the trainings of concepts and of events share: the labels that they can use, and how they end."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache

from rushes.detect.evaluation import HeldOutScores, JudgedExample, JudgedExamples, compared
from rushes.detect.labels import LabelledRange
from rushes.errors import InvalidArgumentError
from rushes.store.catalog.detectors import model_folder
from rushes.store.catalog.records import Job
from rushes.text import fold
from rushes.types.detectors import DetectorSummary
from rushes_services.pipeline.context import AppContext

_MAX_JUDGED_EXAMPLES = 100_000  # of one training. The versions of a larger one are not compared.


def usable_labels(spans: Sequence[LabelledRange], videos: Collection[str]) -> tuple[list[LabelledRange], list[str]]:
    """Return the labels of those videos that can still be read, and a warning if there were others."""
    usable = [span for span in spans if span.video_id in videos]
    if not any(span.concept for span in usable):
        raise InvalidArgumentError("No example is left to learn from. Mark some that are right, and train again.")
    if len(usable) == len(spans):
        return usable, []
    left_out = f"{len(spans) - len(usable):,} of the labels could not be used"
    return usable, [f"{left_out}, since their videos have been deleted or must be indexed again."]


def warned(summaries: Sequence[DetectorSummary], warnings: Sequence[str]) -> list[DetectorSummary]:
    return [replace(summary, warnings=(*summary.warnings, *warnings)) for summary in summaries]


def compare_with_serving(
    app: AppContext,
    job: Job,
    summaries: Sequence[DetectorSummary],
    held_out: Sequence[HeldOutScores],
    place_of: Callable[[int], tuple[str, float]],
) -> list[DetectorSummary]:
    """Store how each example was judged, and return the summaries as compared with the versions that serve.

    `place_of` gives the video's id and the time of a sample of the training set.
    """
    if sum(len(scores.rows) for scores in held_out) > _MAX_JUDGED_EXAMPLES:
        return list(summaries)
    serving = {fold(detector.summary.name): detector for detector in app.catalog.detectors_of(job.kind).active()}
    judged_by_model = cache(app.model_store.judged_examples)
    by_name = {}
    results = []
    for summary, scores in zip(summaries, held_out, strict=True):
        name = fold(summary.name)
        verdicts = zip(scores.rows.tolist(), scores.right.tolist(), (scores.trained > 0).tolist(), strict=True)
        by_name[name] = tuple(JudgedExample(*place_of(row), right, hit) for row, right, hit in verdicts)
        if earlier := serving.get(name):
            judged_then = judged_by_model(earlier.model).by_name.get(fold(earlier.summary.name_in_model), ())
            results.append(compared(summary, by_name[name], earlier.version, judged_then))
        else:
            results.append(summary)
    app.model_store.store_judged_examples(job.key, JudgedExamples(by_name))
    return results


def record_trained(app: AppContext, job: Job, summaries: Sequence[DetectorSummary]) -> None:
    """Record the detectors of a model that is stored, which moves the job on to scoring."""
    if not app.catalog.jobs.trained(job, app.settings.model, summaries):
        app.catalog.garbage.schedule_deletion(model_folder(job.key), 0)  # It was cancelled, and swept, just before.
