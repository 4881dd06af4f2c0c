"""Hits that are marked right or wrong on the command line, and the detector that they can be saved as."""

import re
from collections.abc import Sequence

from rushes.client import Client, Label, as_text, mark
from rushes.client.detectors import Kind
from rushes.errors import NotFoundError
from rushes.v1.search_pb2 import Hit
from rushes_services.cli import jobs, output
from rushes_services.cli.invocation import Session
from rushes_services.cli.library import find_video

_TIMED = re.compile(r"(.+?)(?:@([\d:;.,]+)(?:-([\d:;.,]+))?)?", re.DOTALL)


def labels(client: Client, right: Sequence[str], wrong: Sequence[str]) -> list[Label]:
    """Return the marks that were typed as VIDEO, VIDEO@TIME or VIDEO@START-END."""
    marks = []
    for place, typed in enumerate((*right, *wrong)):
        parts = _TIMED.fullmatch(typed)
        name, start, end = parts.groups("") if parts else (typed, "", "")
        video = find_video(client, name)
        marks.append(Label(video=video.id, start=start, end=end, absent=place >= len(right), origin=as_text(typed)))
    return marks


def print_labels(client: Client, kind: Kind, name: str, as_json: bool) -> None:
    """Print a detector's labels, each with the mark that names it on the command line."""
    if not (name and any(client.detectors(name, kind=kind))):
        raise NotFoundError(f"No detector serves for the {kind} {name!r}. `rushes {kind}s list` shows those that do.")
    rows = []
    for label in client.labels(name, kind=kind):
        verdict = "near" if label.near else "no" if label.absent else "yes"
        times = "-".join(f"{float(time):.3f}" for time in (label.start, label.end) if time)
        rows.append([verdict, label.origin, f"{label.video}@{times}"])
        if as_json:
            output.emit(output.fields(label))
    if not rows:
        output.note("It has no labels.")
    elif not as_json:
        output.table(["Label", "Where", "Mark"], rows)


def as_found(marks: Sequence[Label], hits: Sequence[Hit]) -> list[Label]:
    """Return the marks to train on. A time in an event's range meant that range, and not the whole shot."""
    ranges = [mark(hit, right=True) for hit in hits if hit.score == 1 and hit.evidence]  # Right hits score 1.
    replaced = {label.video for label in ranges}
    return [*ranges, *(label for label in marks if label.absent or label.video not in replaced)]


def save(session: Session, marks: Sequence[Label], *, event: str | None, concept: str | None) -> None:
    """Train an event, a concept or both on the marks, and wait for that."""
    for kind, name in (("event", event), ("concept", concept)):
        if name:
            for label in marks:
                setattr(label, kind, as_text(name))
            train = session.client.train_events if kind == "event" else session.client.train_concepts
            (detector,) = jobs.finish(session, train(marks).number).detectors
            output.note(f"Saved as the {kind} {detector.name!r}, version {detector.version}.")
