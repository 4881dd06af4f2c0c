"""Writes the note that tells the catalog what became of a stage."""

from dataclasses import replace
from typing import TypeVar

from rushes.errors import MediaAwayError, ModelError
from rushes.store.catalog.records import Resource, StageNote, StageState
from rushes_services.pipeline.stages import Stage
from rushes_services.pipeline.work import Result

T = TypeVar("T")


def blocked(error: Exception) -> StageNote | None:
    """Return the note for an error that means that the master or a model is away. Any other error gives None."""
    if isinstance(error, MediaAwayError):
        return StageNote(StageState.BLOCKED, f"its file is away: {error}", lacking=Resource.MASTER)
    if isinstance(error, ModelError):
        return StageNote(StageState.BLOCKED, str(error), lacking=Resource.MODEL)
    return None


def finished(stage: Stage[T], result: Result[T]) -> StageNote | None:
    """Return the note for a stage that has given a result, or None if there is nothing to say of it."""
    stand_in = blocked(result.stands_in_for) if result.stands_in_for else None
    if stand_in:
        reason = f"{stand_in.reason} A rougher result serves meanwhile."
        return replace(stand_in, reason=reason, warnings=result.warnings, provisional=True)

    run = result.task.run
    inputs = [used.name for used in stage.uses if used.name in run.folders]
    missing = [name for name in inputs if name not in result.task.done]
    input_notes = [run.notes.get(earlier.name) for earlier in stage.needs + stage.uses]
    has_provisional_input = any(note and note.provisional for note in input_notes)
    is_provisional = result.provisional or bool(missing) or has_provisional_input
    if missing or result.warnings:
        reason = f"It was made without {' and '.join(missing)}." if missing else ""
        return StageNote(StageState.WARNING, reason, result.warnings, is_provisional)
    return StageNote(StageState.DONE, provisional=True) if is_provisional else None
