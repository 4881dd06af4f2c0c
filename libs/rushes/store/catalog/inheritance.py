"""Decides what a new run takes over from the earlier runs of its video.

It shares the folder of each stage whose result still holds. For any other video-wide stage it keeps the latest
result as a fallback, because the master or the model may be away by now. So no result is dropped before its
replacement is recorded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rushes.store.catalog.progress import Steps
from rushes.store.catalog.records import Fallback, Recipe, Run, StageNote, StageState
from rushes.types.media import MediaInfo

_TURNED_OFF = "The settings turn it off. Its earlier result is kept."


@dataclass
class Inheritance:
    folders: dict[str, str] = field(default_factory=dict)
    notes: dict[str, StageNote] = field(default_factory=dict)
    fallbacks: dict[str, Fallback] = field(default_factory=dict)
    info: MediaInfo | None = None
    decoded: float = 0.0


def inherit(earlier: Sequence[Run], steps: Steps, recipe: Recipe, *, reuse: bool) -> Inheritance:
    """Return what a run of this recipe takes from `earlier`, which are oldest first."""
    donors = [run for run in earlier if reuse and not run.outgrown]
    inheritance = _share_work(donors, steps, recipe) if donors else Inheritance()
    wanted = dict(recipe.stages)
    for stage, result in latest_results(earlier, steps).items():
        if stage not in wanted:
            inheritance.folders[stage] = result.folder
            inheritance.notes[stage] = StageNote(StageState.WARNING, _TURNED_OFF, result.warnings)
        elif stage not in inheritance.folders:
            inheritance.fallbacks[stage] = result
    return inheritance


def latest_results(runs: Sequence[Run], steps: Steps) -> dict[str, Fallback]:
    """Return the latest result that these runs hold of each stage that follows the pictures."""
    results: dict[str, Fallback] = {}
    for run in runs:
        run_results = dict(run.fallbacks)
        for stage, folder in run.folders.items():
            if folder in steps.whole and stage not in (run.recipe.first, *run.recipe.marking):
                note = run.notes.get(stage)
                run_results[stage] = Fallback(folder, note.warnings if note else ())
        for stage, result in run_results.items():
            results[stage] = _marked_as_outgrown(result, stage) if run.outgrown else result
    return results


def _marked_as_outgrown(result: Fallback, stage: str) -> Fallback:
    warning = f"The result of {stage} is from before the file grew, and does not cover its end."
    return result if warning in result.warnings else Fallback(result.folder, (*result.warnings, warning))


def _share_work(donors: Sequence[Run], steps: Steps, recipe: Recipe) -> Inheritance:
    def worth(run: Run) -> tuple[bool, int]:
        """Rank a run as a donor. A finished decoding counts for most, since the master may be gone."""
        stages = _reusable(run, steps, recipe)
        return recipe.first in stages and run.folders[recipe.first] in steps.whole, len(stages)

    donor = max(reversed(donors), key=worth)
    shared = Inheritance()
    for stage in _reusable(donor, steps, recipe):
        shared.folders[stage] = donor.folders[stage]
        note = donor.notes.get(stage)
        if note and note.state is StageState.WARNING:
            shared.notes[stage] = note
    if recipe.first in shared.folders:
        shared.info, shared.decoded = donor.info, donor.decoded
    return shared


def _reusable(run: Run, steps: Steps, recipe: Recipe) -> list[str]:
    """Return the stages of a run whose work holds under another recipe. Index rows name their run, so never do."""
    stages = []
    for stage, _ in set(recipe.stages[:-1]) & set(run.recipe.stages):
        is_provisional = stage in run.notes and run.notes[stage].provisional
        has_nothing = stage in recipe.finishing and run.folders[stage] not in steps.whole
        if not (stage in recipe.marking or is_provisional or has_nothing):
            stages.append(stage)
    return stages
