"""Changes a video's metadata. Each change is in its history, and no ingest replaces what an editor has typed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from rushes.errors import ConflictError
from rushes.store.catalog import history
from rushes.store.catalog.history import KEPT, METADATA, Editor, Entry, Notes, Steps
from rushes.store.catalog.merging import NEXT_STEP, merge_fields
from rushes.store.catalog.metadata import write_metadata
from rushes.store.catalog.records import Video
from rushes.types.dates import PartialDate
from rushes.types.metadata import Metadata
from rushes.types.rights import Rights

_INGEST = Editor("ingest")
_FIELD = "field "  # before the name of one of the user's own fields
# The names in the history of what says who may know of a video, and of each part of its rights. These are stored.
_EMBARGO, _EXCEPTED, _RESTRICTION = "embargo", "exceptions to its embargo", "restriction"
_RIGHTS = {
    "status": "rights",
    "holder": "rights holder",
    "territories": "territories",
    "expires": "expiry of rights",
    "credit": "credit line",
}

Values = Mapping[str, str | None]  # by the names that the history gives them; None for a field that is not there


@dataclass(frozen=True)
class Offer:
    """What becomes of metadata that comes from outside: `wanted` is the video's with all that is taken of it."""

    saved: Metadata
    wanted: Metadata
    overruled: Mapping[str, str]  # the values that give way to editors', by name

    @classmethod
    def of(cls, saved: Metadata, given: Metadata, typed: Collection[str]) -> "Offer":
        """`typed` names the values that are editors'."""
        offered = _changed(saved, saved.overlaid(given))
        overruled = {name: value for name, value in offered.items() if name in typed}
        values = {**_named(saved), **{name: value for name, value in offered.items() if name not in typed}}
        return cls(saved, _from_named(values), overruled)

    @property
    def summary(self) -> str:
        """Return what changes, with the new values, and what does not."""
        was = _named(self.saved)
        parts = []
        for name, value in _changed(self.saved, self.wanted).items():
            parts.append(f"{name}: “{was[name]}” to “{value}”" if was.get(name) else f"{name}: “{value}”")
        parts += [f"keeps the editors' {name}, and not “{value}”" for name, value in self.overruled.items()]
        return "; ".join(parts)


def edit(connection: Connection, changes: Mapping[str, tuple[Metadata, Metadata]], editor: Editor, now: float) -> None:
    """Write what an editor wants of some videos. They are given by id, with what each has and what it should have."""
    changed = {video_id: pair for video_id, pair in changes.items() if pair[0] != pair[1]}
    write_metadata(connection, {video_id: wanted for video_id, (_, wanted) in changed.items()})
    entries = [
        Entry(
            video_id,
            _summary(saved, wanted),
            _steps(saved, wanted),
            notes=Notes(typed=_changed(saved, wanted)),
            changed_rights=changed_controls(saved, wanted),
        )
        for video_id, (saved, wanted) in changed.items()
    ]
    history.record_many(connection, entries, editor, now)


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
    """Lay `given` over the video's metadata, but for what editors have set. What would hide it more is always taken."""
    saved = video.metadata
    if saved.overlaid(given) != saved:
        typed = _typed(connection, video).keys() - _changed(saved, saved.held_back_by(given)).keys()
        take(connection, {video.id: Offer.of(saved, given, typed)}, _INGEST, now)


def take(connection: Connection, offers: Mapping[str, Offer], source: Editor, now: float) -> None:
    """Write what is taken of some offers, by video. A value that gives way is noted in the history, once."""
    changed = {video_id: offer for video_id, offer in offers.items() if offer.wanted != offer.saved}
    write_metadata(connection, {video_id: offer.wanted for video_id, offer in changed.items()})
    entries = [
        Entry(video_id, _summary(offer.saved, offer.wanted), changed_rights=changed_controls(offer.saved, offer.wanted))
        for video_id, offer in changed.items()
    ]
    for video_id, offer in offers.items():
        summaries = (f"{KEPT}{name}, and not “{value}”" for name, value in offer.overruled.items())
        entries += [Entry(video_id, text) for text in summaries if not history.has_summary(connection, video_id, text)]
    history.record_many(connection, entries, source, now)


def inherit(connection: Connection, video: Video, source: Video) -> tuple[Steps, dict[str, str]]:
    """Give a video another's metadata, where it has none of its own. Return the steps, and what editors had typed."""
    wanted = source.metadata.overlaid(video.metadata).held_back_by(source.metadata)
    return _write(connection, video, wanted), dict(_typed(connection, source).items() & _named(wanted).items())


def _write(connection: Connection, video: Video, wanted: Metadata) -> Steps:
    """Store a video's metadata, and return the steps by which that can be taken back."""
    write_metadata(connection, {video.id: wanted})
    return _steps(video.metadata, wanted)


def _steps(saved: Metadata, wanted: Metadata) -> Steps:
    names = _changed(saved, wanted)
    step = [{name: values.get(name) for name in names} for values in (_named(saved), _named(wanted))]
    return {METADATA: step} if names else {}


def _merged(base: Values, saved: Metadata, wanted: Values) -> Metadata:
    def conflict(name: str) -> ConflictError:
        return ConflictError(f"Someone has changed the {name} in the meantime. {NEXT_STEP}")

    return _from_named(merge_fields(base, _named(saved), wanted, conflict))


def _from_named(values: Mapping[str, str]) -> Metadata:
    day = values["transmission date"]
    fields = {name.removeprefix(_FIELD): value for name, value in values.items() if name.startswith(_FIELD)}
    excepted, groups = (tuple(filter(None, values.get(name, "").split("; "))) for name in (_EXCEPTED, _RESTRICTION))
    return Metadata(
        values["title"],
        values["house id"],
        PartialDate(day) if day else None,
        fields,
        embargo_until=values.get(_EMBARGO, ""),
        embargo_except=excepted,
        restrict_to=groups,
        rights=Rights(**{part: values.get(name, "") for part, name in _RIGHTS.items()}),
    )


def _typed(connection: Connection, video: Video, before: int = 0) -> dict[str, str]:
    """Return the values that editors have set and not cleared since, up to the change `before` if it is given."""
    latest = history.typed_values(connection, [video.id], before)[video.id]
    return {name: value for name, value in latest.items() if value}


def _named(metadata: Metadata) -> Mapping[str, str]:
    """Return each value by the name that the history gives it. These names are stored."""
    standard = {
        "title": metadata.title,
        "house id": metadata.house_id,
        "transmission date": str(metadata.transmission_date or ""),
    }
    return standard | {_FIELD + name: value for name, value in metadata.fields.items()} | named_controls(metadata)


def named_controls(metadata: Metadata) -> dict[str, str]:
    """Return the embargo, the restriction and the rights, as far as they are set."""
    if not (metadata.restriction or metadata.embargo_except or metadata.rights):
        return {}
    values = {
        _EMBARGO: metadata.embargo_until,
        _EXCEPTED: "; ".join(metadata.embargo_except),
        _RESTRICTION: "; ".join(metadata.restrict_to),
        **{name: getattr(metadata.rights, part) for part, name in _RIGHTS.items()},
    }
    return {name: value for name, value in values.items() if value}


def changed_controls(old: Metadata, new: Metadata) -> str:
    """Describe, for the audit trail, any change of the embargo, the restriction or the rights."""
    was, now = named_controls(old), named_controls(new)
    changed = (name for name in {**was, **now} if was.get(name) != now.get(name))
    return "; ".join(f"{name}: “{was.get(name, '')}” to “{now.get(name, '')}”" for name in changed)


def _changed(old: Metadata, new: Metadata) -> dict[str, str]:
    """Return the new value of each field that differs."""
    was, now = _named(old), _named(new)
    return {name: now.get(name, "") for name in {**was, **now} if was.get(name) != now.get(name)}


def _summary(old: Metadata, new: Metadata) -> str:
    """Describe a change, with the values that were there before, so that they can be put back."""
    was = _named(old)
    parts = (f"{name} from “{was[name]}”" if was.get(name) else name for name in _changed(old, new))
    return f"Changed its {', and its '.join(parts)}"
