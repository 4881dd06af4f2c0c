"""Changes a video's metadata. Each change is in its history, and no ingest replaces what an editor has typed."""

from collections.abc import Collection, Mapping
from datetime import date

from sqlalchemy import Connection

from rushes.errors import ConflictError
from rushes.store.catalog import history
from rushes.store.catalog.history import METADATA, Editor, Notes, Steps
from rushes.store.catalog.merging import NEXT_STEP, merge_fields
from rushes.store.catalog.records import Metadata, Video
from rushes.store.catalog.videos import write_metadata

_INGEST = Editor("ingest")
_FIELD = "field "  # before the name of one of the user's own fields

Values = Mapping[str, str | None]  # by the names that the history gives them; None for a field that is not there


def edit(connection: Connection, video: Video, editor: Editor, now: float, wanted: Metadata) -> None:
    if wanted != video.metadata:
        steps = _write(connection, video, wanted)
        notes = Notes(typed=_changed(video.metadata, wanted))
        history.record(connection, video.id, editor, now, _summary(video.metadata, wanted), steps=steps, notes=notes)


def merged(base: Metadata, saved: Metadata, wanted: Metadata) -> Metadata:
    """Return `saved`, with the changes that `wanted` makes to `base`. Raise ConflictError if both changed a field."""
    return _merged(_named(base), saved, _named(wanted))


def undo(connection: Connection, video: Video, number: int, step: list[Values]) -> tuple[Steps, dict[str, str]]:
    """Take back the step of a change. Return the steps of doing so, and which of its values editors had typed."""
    before, after = step
    steps = _write(connection, video, _merged(after, video.metadata, before))
    typed = _typed(connection, video, before=number)
    return steps, {name: typed.get(name, "") for name in before}


def ingest(connection: Connection, video: Video, given: Metadata, now: float) -> None:
    """Lay `given` over the video's metadata. A value that gives way to an editor's is noted in the history, once."""
    offered = _changed(video.metadata, video.metadata.overlaid(given))
    if not offered:
        return
    typed = _typed(connection, video)
    wanted = video.metadata.overlaid(_without(given, typed))
    if wanted != video.metadata:
        write_metadata(connection, video.id, wanted)
        history.record(connection, video.id, _INGEST, now, _summary(video.metadata, wanted))
    for name, value in offered.items():
        summary = f"Kept the editors' {name}, and not “{value}”"
        if name in typed and not history.has_summary(connection, video.id, summary):
            history.record(connection, video.id, _INGEST, now, summary)


def inherit(connection: Connection, video: Video, source: Video) -> tuple[Steps, dict[str, str]]:
    """Give a video another's metadata, where it has none of its own. Return the steps, and what editors had typed."""
    wanted = source.metadata.overlaid(video.metadata)
    return _write(connection, video, wanted), dict(_typed(connection, source).items() & _named(wanted).items())


def _write(connection: Connection, video: Video, wanted: Metadata) -> Steps:
    """Store a video's metadata, and return the steps by which that can be taken back."""
    write_metadata(connection, video.id, wanted)
    names = _changed(video.metadata, wanted)
    step = [{name: values.get(name) for name in names} for values in (_named(video.metadata), _named(wanted))]
    return {METADATA: step} if names else {}


def _merged(base: Values, saved: Metadata, wanted: Values) -> Metadata:
    def conflict(name: str) -> ConflictError:
        return ConflictError(f"Someone has changed the {name} in the meantime. {NEXT_STEP}")

    values = merge_fields(base, _named(saved), wanted, conflict)
    day = values["transmission date"]
    fields = {name.removeprefix(_FIELD): value for name, value in values.items() if name.startswith(_FIELD)}
    return Metadata(values["title"], values["house id"], date.fromisoformat(day) if day else None, fields)


def _typed(connection: Connection, video: Video, before: int = 0) -> dict[str, str]:
    """Return the values that editors have set and not cleared since, up to the change `before` if it is given."""
    all_notes = history.notes_of(connection, video.id, before)
    latest = {name: value for notes in all_notes for name, value in notes.typed.items()}
    return {name: value for name, value in latest.items() if value}


def _named(metadata: Metadata) -> Mapping[str, str]:
    """Return each value by the name that the history gives it. These names are stored."""
    standard = {
        "title": metadata.title,
        "house id": metadata.house_id,
        "transmission date": str(metadata.transmission_date or ""),
    }
    return standard | {_FIELD + name: value for name, value in metadata.fields.items()}


def _without(metadata: Metadata, names: Collection[str]) -> Metadata:
    return Metadata(
        title="" if "title" in names else metadata.title,
        house_id="" if "house id" in names else metadata.house_id,
        transmission_date=None if "transmission date" in names else metadata.transmission_date,
        fields={name: value for name, value in metadata.fields.items() if _FIELD + name not in names},
    )


def _changed(old: Metadata, new: Metadata) -> dict[str, str]:
    """Return the new value of each field that differs."""
    was, now = _named(old), _named(new)
    return {name: now.get(name, "") for name in {**was, **now} if was.get(name) != now.get(name)}


def _summary(old: Metadata, new: Metadata) -> str:
    """Describe a change, with the values that were there before, so that they can be put back."""
    was = _named(old)
    parts = (f"{name} from “{was[name]}”" if was.get(name) else name for name in _changed(old, new))
    return f"Changed its {', and its '.join(parts)}"
