"""Hits that are marked right or wrong on the command line, and the detector that they can be saved as."""

import re
from collections.abc import Sequence

from rushes.client import Client, Label, as_text, mark
from rushes.v1.search_pb2 import Hit
from rushes_services.cli import jobs, output
from rushes_services.cli.invocation import Session
from rushes_services.cli.library import find_video

_TIMED = re.compile(r"(.+?)(?:@([\d:;.,]+)(?:-([\d:;.,]+))?)?", re.DOTALL)


def labels(client: Client, right: Sequence[str], wrong: Sequence[str]) -> list[Label]:
    found = []
    for place, typed in enumerate((*right, *wrong)):
        video, start, end = parts.groups("") if (parts := _TIMED.fullmatch(typed)) else (typed, "", "")
        origin, absent = as_text(typed), place >= len(right)
        found.append(Label(video=find_video(client, video).id, start=start, end=end, absent=absent, origin=origin))
    return found


def as_found(marks: Sequence[Label], hits: Sequence[Hit]) -> list[Label]:
    """A time in an event's range meant that range, and not the whole shot. Hits that are marked right score 1."""
    ranges = [mark(hit, right=True) for hit in hits if hit.score == 1 and hit.evidence]
    return [*ranges, *(one for one in marks if one.absent or one.video not in {own.video for own in ranges})]


def save(session: Session, marks: Sequence[Label], *, event: str | None, concept: str | None) -> None:
    for kind, name in (("event", event), ("concept", concept)):
        if name:
            for label in marks:
                setattr(label, kind, as_text(name))
            train = session.client.train_events if kind == "event" else session.client.train_concepts
            (detector,) = jobs.finish(session, train(marks).number).detectors
            output.note(f"Saved as the {kind} {detector.name!r}, version {detector.version}.")
