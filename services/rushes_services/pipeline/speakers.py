"""Makes a video's speaker track from its turns, and from what the catalog knows of them."""

from collections.abc import Iterable, Sequence

from rushes.store.catalog.edits import SPEAKER, Item
from rushes.store.catalog.records import Run
from rushes.types.annotations import Track
from rushes.types.speakers import SPEAKER_TRACK, Turn
from rushes.v1 import editing_pb2
from rushes.voices import overlay
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import VOICES


def speaker_track(app: AppContext, run: Run, found: Sequence[Turn]) -> Track:
    recognised = app.catalog.voices.recognised(run.folders[VOICES.name]) if found else {}
    turns = overlay.with_recognised(edited_turns(app, run, found), recognised)
    names = {turn.name for turn in turns if turn.name}
    usual_names = app.catalog.people.usual_names(names) if names else {}
    return Track(SPEAKER_TRACK, tuple(overlay.annotations(turns, usual_names)))


def edited_turns(app: AppContext, run: Run, found: Sequence[Turn]) -> list[Turn]:
    edits = []
    for item in in_order_made(app.catalog.edits.of([run.video_id], SPEAKER)):
        said = editing_pb2.Item.FromString(item.content.body).speaker
        span = item.content.start, item.content.end
        edits.append(overlay.SpeakerEdit(*span, said.name, item.author, said.only_this_range))
    return overlay.with_edits(found, edits)


def in_order_made(edits: Iterable[Item]) -> list[Item]:
    """Return speakers' edits, the first first. Those of one change, such as a copy, are in the order of their ids."""
    return sorted(edits, key=lambda item: (item.revision, item.id))
