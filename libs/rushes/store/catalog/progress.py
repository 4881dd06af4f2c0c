"""Works out how far a run has got, and the state of each of its stages."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, select

from rushes.store.catalog.records import WHOLE, Run, StageState, StageStatus, State
from rushes.store.catalog.schema import steps

SHARE_OF_A_LATER_STAGE = 0.06  # of a run's progress, for each stage that follows the pictures
_MAX_SHARE_OF_LATER_STAGES = 0.6  # however many they are
_STEPS_BY_FOLDER = (
    select(steps.c.folder, func.count(), func.min(steps.c.chunk))
    .where(steps.c.folder.in_(bindparam("folders", expanding=True)))
    .group_by(steps.c.folder)
)


@dataclass(frozen=True)
class Steps:
    """The recorded steps of some runs."""

    chunks: Counter[str]  # how many are done, by folder
    whole: set[str]  # the folders whose stage is done with the whole video

    def finished(self, run: Run) -> set[str]:
        """Return the stages that are done with the whole video, or with its every chunk."""
        first = run.folders[run.recipe.first]
        if first not in self.whole:
            return set()
        return {
            stage
            for stage, folder in run.folders.items()
            if folder in self.whole or self.chunks[folder] == self.chunks[first]
        }


def load_steps(connection: Connection, runs: Collection[Run]) -> Steps:
    """Count the steps of some runs. A live run finishes no stage, and counting its steps would take ever longer."""
    loaded = Steps(Counter(), set())
    folders = [folder for run in runs if not run.is_live for folder in run.folders.values()]
    if folders:
        for folder, count, lowest in connection.execute(_STEPS_BY_FOLDER, {"folders": folders}):
            loaded.chunks[folder] = count - 1 if lowest == WHOLE else count
            if lowest == WHOLE:
                loaded.whole.add(folder)
    return loaded


def stages_finished(connection: Connection, run: Run) -> set[str]:
    return load_steps(connection, [run]).finished(run)


def share_done(run: Run, steps: Steps) -> float:
    """Return an estimate, from 0 to 1, that only rises while the run is being indexed."""
    if run.state in (State.READY, State.PARTIAL):
        return 1.0
    if run.state in (State.FAILED, State.NO_MEDIA) or run.is_live:
        return 0.0
    duration = run.info.duration if run.info else 0
    decoded = min(run.decoded / duration, 1) if duration else 0
    chunks = steps.chunks[run.folders[run.recipe.first]]
    if run.folders[run.recipe.first] not in steps.whole:
        # Count the most that there can be. Against those so far, each new chunk would set the estimate back.
        chunks = max(chunks, int(duration / run.recipe.chunk_seconds) + 1)
    indexed = steps.chunks[run.folders[run.recipe.last]] / max(chunks, 1)
    pictures = 0.4 * decoded + 0.6 * indexed

    later_stages = len(run.recipe.finishing)
    later_done = sum(run.folders[stage] in steps.whole for stage in run.recipe.finishing)
    later = (later_done + run.finished) / (later_stages + 1)
    weight = min(SHARE_OF_A_LATER_STAGE * max(later_stages - 1, 0), _MAX_SHARE_OF_LATER_STAGES)
    return min((1 - weight) * pictures + weight * later, 0.99)


def statuses(run: Run, steps: Steps) -> tuple[StageStatus, ...]:
    """Return the state of each stage: those of the pictures first, and then those that follow them."""
    if run.state is State.NO_MEDIA:
        return ()
    is_complete = run.state in (State.READY, State.PARTIAL)
    finished = set(run.folders) if is_complete else steps.finished(run)
    of_pictures = [stage for stage, _ in run.recipe.stages if stage not in run.recipe.finishing]
    ordered = dict.fromkeys([*of_pictures, *run.recipe.finishing, *run.folders])
    return tuple(_status(run, stage, stage in finished, steps) for stage in ordered)


def _status(run: Run, stage: str, is_finished: bool, steps: Steps) -> StageStatus:
    note = run.notes.get(stage)
    if note:
        return StageStatus(stage, note.state, " ".join(filter(None, (note.reason, *note.warnings))))
    if not is_finished:
        has_begun = run.state is State.INDEXING and (run.is_live or steps.chunks[run.folders[stage]] > 0)
        return StageStatus(stage, StageState.RUNNING if has_begun else StageState.WAITING)
    if stage == run.recipe.first and run.info and run.info.warnings:
        return StageStatus(stage, StageState.WARNING, " ".join(run.info.warnings))
    return StageStatus(stage, StageState.DONE)
