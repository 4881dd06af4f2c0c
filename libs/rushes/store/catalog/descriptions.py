"""Changes a video's metadata. Each change is in its history, and no ingest replaces what an editor has typed."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from rushes.store.catalog import history
from rushes.store.catalog.history import Author, Notes
from rushes.store.catalog.records import Metadata, Video
from rushes.store.catalog.videos import write_metadata


def edit(connection: Connection, video: Video, author: Author, wanted: Metadata) -> None:
    if wanted != video.metadata:
        write_metadata(connection, video.id, wanted)
        notes = Notes(typed=_changed(video.metadata, wanted))
        history.record(connection, video.id, author, _summary(video.metadata, wanted), notes=notes)


def ingest(connection: Connection, video: Video, given: Metadata, now: float) -> None:
    """Lay `given` over the video's metadata. A value that gives way to an editor's is noted in the history, once."""
    author, offered = Author("ingest", now), _changed(video.metadata, video.metadata.overlaid(given))
    if not offered:
        return
    typed = _typed(connection, video)
    wanted = video.metadata.overlaid(_without(given, typed))
    if wanted != video.metadata:
        write_metadata(connection, video.id, wanted)
        history.record(connection, video.id, author, _summary(video.metadata, wanted))
    for name, value in offered.items():
        summary = f"Kept the editors' {name}, and not “{value}”"
        if name in typed and not history.has_summary(connection, video.id, summary):
            history.record(connection, video.id, author, summary)


def inherit(connection: Connection, video: Video, source: Video) -> dict[str, str]:
    """Give a video another's metadata, where it has none of its own. Return the part that editors had typed."""
    wanted = source.metadata.overlaid(video.metadata)
    write_metadata(connection, video.id, wanted)
    return dict(_typed(connection, source).items() & _named(wanted).items())


def _typed(connection: Connection, video: Video) -> dict[str, str]:
    """Return the values that editors have set, and have not cleared since."""
    latest = {name: value for notes in history.notes_of(connection, video.id) for name, value in notes.typed.items()}
    return {name: value for name, value in latest.items() if value}


def _named(metadata: Metadata) -> Mapping[str, str]:
    """Return each value by the name that the history gives it. These names are stored."""
    standard = {
        "title": metadata.title,
        "house id": metadata.house_id,
        "transmission date": str(metadata.transmission_date or ""),
    }
    return standard | {f"field {name}": value for name, value in metadata.fields.items()}


def _without(metadata: Metadata, names: Collection[str]) -> Metadata:
    return Metadata(
        title="" if "title" in names else metadata.title,
        house_id="" if "house id" in names else metadata.house_id,
        transmission_date=None if "transmission date" in names else metadata.transmission_date,
        fields={name: value for name, value in metadata.fields.items() if f"field {name}" not in names},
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
