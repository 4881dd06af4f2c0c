"""Reads what a run's video-wide stages have made."""

from typing import TypeVar

from rushes.store.catalog.records import WHOLE, Run
from rushes.words.lines import Track
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import OCR, SPEECH, Stage

T = TypeVar("T")


def whole(parts: Parts, run: Run | None, stage: Stage[T]) -> T | None:
    """None until it has been made, and once it has been swept."""
    if run and stage.name in run.folders and WHOLE in parts.catalog.runs.chunks_done(run, stage.name):
        try:
            return Outputs(parts.blobs, run).read(stage, WHOLE)
        except FileNotFoundError:
            if not parts.catalog.runs.retired_among([run.id]):
                raise
    return None


def tracks_of(parts: Parts, run: Run | None) -> list[Track]:
    return [track for stage in (SPEECH, OCR) if (text := whole(parts, run, stage)) for track in text.tracks]
