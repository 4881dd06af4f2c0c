"""Stores editors' work. It belongs to a video and not to any run, so no indexing touches it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog import descriptions, history, lifecycle, refreshes, reuses, subtitles
from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.history import METADATA, SUBTITLES, UNDID, Change, Editor, Notes, Steps
from rushes.store.catalog.merging import NEXT_STEP
from rushes.store.catalog.metadata import check_size
from rushes.store.catalog.records import RIGHTS, Video
from rushes.store.catalog.rows import from_json, load_metadata, load_video, to_json
from rushes.store.catalog.schema import changes, items, sources
from rushes.text.keys import metadata_tokens
from rushes.types.metadata import Metadata
from rushes.types.search import SearchScope
from rushes.types.stored import stored, to_fields

CHAPTER, SHOT = "chapter", "shot"  # the kinds that may not overlap
CORRECTION: Final = "correction"
SPEAKER: Final = "speaker"

_MAX_ITEMS, _MAX_BYTES = 20_000, 3 * 2**20
_BATCH_SIZE = 1000  # videos
_MERGER = "merger"  # the client of a change that the server itself records, which nobody's Undo looks at


@stored("kind start end body terms")
@dataclass(frozen=True)
class Content:
    kind: str
    start: float
    end: float
    body: bytes  # the API's message
    terms: str = field(default="", compare=False)  # They follow from the body.


@dataclass(frozen=True)
class Item:
    video_id: str
    id: str
    content: Content
    revision: int
    author: str
    time: float


Wanted = Mapping[str, Content | None]  # by id; None removes it

# It takes what an editor read, what is saved now and what the editor wants, and returns both changes in one.
# It raises ConflictError if they cannot both stand.
Merge = Callable[[Content, Item, Content], Content]


@dataclass(frozen=True)
class Edit:
    """What an editor asks of a video's items."""

    summary: str
    wanted: Wanted
    read: Mapping[str, int]  # the revision of each item that the editor saw; 0 if it was new or automatic
    automatic: Mapping[str, Content] = field(default_factory=dict)  # the automatic chapters that the editor saw


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_ids: Collection[str], kind: str | None = None) -> list[Item]:
        """Return the videos' items in order of start."""
        of_kind = [items.c.kind == kind] if kind else []
        with self._database.reading() as connection:
            return _items(connection, items.c.video_id.in_(video_ids), *of_kind)

    def left_for(self, video_id: str, paths: Collection[str], scope: SearchScope) -> str:
        """Return the latest edited video that had one of this video's paths before it, until its edits are copied."""
        query = select(sources.c.video_id).where(sources.c.path.in_(paths), sources.c.replaced)
        query = query.where(is_readable(sources.c.video_id, scope))
        with self._database.reading() as connection:
            edited = query.where(sources.c.video_id != video_id, sources.c.video_id.in_(select(changes.c.video_id)))
            left = str(connection.scalar(edited.order_by(sources.c.number.desc()).limit(1)) or "")
            if left and any(notes.copied_from == left for notes in history.notes_of(connection, video_id)):
                return ""
            return left

    def change(
        self, video_id: str, editor: Editor, edit: Edit, merge: Merge, refreshed: Collection[str] = ()
    ) -> Change:
        """Apply an edit, merged with what others have changed since its items were read.

        Here and in `undo` and `copy`, `refreshed` names the stages that must take in any change to a correction.
        """
        now = self._database.now()

        def apply(connection: Connection) -> Change:
            if repeated := history.made_by_request(connection, video_id, editor):
                return repeated
            saved = _current_items(connection, video_id)
            has_chapters = any(item.content.kind == CHAPTER for item in saved.values())
            adopted = {} if has_chapters else {key: edit.automatic[key] for key in edit.automatic.keys() - saved.keys()}
            current = saved | {key: Item(video_id, key, content, 0, "", now) for key, content in adopted.items()}
            wanted = {**adopted, **_merged_edit(connection, video_id, current, edit, merge)}
            is_unchanged = all(_content(saved, key) == content for key, content in wanted.items())
            if is_unchanged and (latest := history.latest_for(connection, video_id, editor)):
                return latest

            steps = _steps(current, wanted)
            merged = {key: wanted[key] for key, asked in edit.wanted.items() if asked != wanted[key]}
            for key in merged:
                steps[key].append(to_json(edit.wanted[key]))
            notes = Notes(was_automatic=bool(adopted))
            rights = _changed_rights(current, wanted)
            change = history.record(
                connection, video_id, editor, now, edit.summary, steps=steps, notes=notes, changed_rights=rights
            )
            _write(connection, video_id, change, current, wanted)
            _request_refreshes(connection, video_id, change, current, wanted, refreshed)
            if merged:
                _note_merge(connection, video_id, change, {current[key].author for key in merged}, merged)
            return change

        return self._database.write([video_id], apply)

    def undo(self, video_id: str, editor: Editor, number: int, merge: Merge, refreshed: Collection[str] = ()) -> Change:
        """Take a change back. What others have changed since, in other fields, stands."""
        now = self._database.now()
        with self._database.writing() as connection:
            undone, notes = history.undoable(connection, video_id, number)
            if repeated := history.undo_of(connection, video_id, number):
                return repeated
            old_steps = dict(history.steps_of(connection, video_id, number))
            steps: dict[str, list[Any]] = {}
            typed: dict[str, str] = {}
            video = _video(connection, video_id)
            if step := old_steps.pop(METADATA, None):
                metadata_steps, typed = descriptions.undo(connection, video, number, step)
                steps |= metadata_steps
            if step := old_steps.pop(SUBTITLES, None):
                steps |= subtitles.undo(connection, video_id, step, now)
            current = _current_items(connection, video_id)
            wanted = _reverted(current, old_steps, notes.was_automatic, merge)
            steps |= _steps(current, wanted)

            is_redo = undone.undoes and undone.summary.startswith(UNDID)
            summary = undone.summary.removeprefix(UNDID) if is_redo else UNDID + undone.summary
            change = history.record(
                connection,
                video_id,
                editor,
                now,
                summary,
                steps=steps,
                undoes=number,
                notes=Notes(typed),
                changed_rights=_changed_controls(connection, video) + _changed_rights(current, wanted),
            )
            _write(connection, video_id, change, current, wanted)
            _request_refreshes(connection, video_id, change, current, wanted, refreshed)
            return change

    def copy(
        self,
        video_id: str,
        editor: Editor,
        source_id: str,
        contents: Mapping[str, Content],
        refreshed: Collection[str] = (),
    ) -> Change:
        """Give a video these items of another, and its metadata and sent subtitles where it has none of its own."""
        now = self._database.now()
        with self._database.writing() as connection:
            video, source = _video(connection, video_id), _video(connection, source_id)
            current = _current_items(connection, video_id)
            wanted = {key: content for key, content in contents.items() if _content(current, key) != content}
            if taken := wanted.keys() & current.keys():
                raise _conflict(current[min(taken)])
            metadata_steps, typed = descriptions.inherit(connection, video, source)
            steps = {
                **_steps(current, wanted),
                **metadata_steps,
                **subtitles.inherit(connection, video_id, source_id, now),
            }
            notes = Notes(typed, source_id)
            if not steps and notes in history.notes_of(connection, video_id):
                return history.page(connection, video_id, 0, 1)[0]
            summary = "Copied the edits of another video"
            rights = _changed_controls(connection, video) + _changed_rights(current, wanted)
            change = history.record(
                connection, video_id, editor, now, summary, steps=steps, notes=notes, changed_rights=rights
            )
            _write(connection, video_id, change, current, wanted)
            _request_refreshes(connection, video_id, change, current, wanted, refreshed)
            return change

    def describe(self, video_id: str, editor: Editor, change: Callable[[Metadata], Metadata]) -> Video:
        """Change a video's metadata, and return the video as it then is."""

        def apply(connection: Connection) -> Video:
            video = _video(connection, video_id)
            if not history.made_by_request(connection, video_id, editor):
                descriptions.edit(
                    connection, {video_id: (video.metadata, change(video.metadata))}, editor, self._database.now()
                )
            return _video(connection, video_id)

        return self._database.write([video_id], apply)

    def describe_many(
        self, video_ids: Sequence[str], editor: Editor, change: Callable[[Metadata], Metadata], *, dry_run: bool
    ) -> int:
        """Change the metadata of some videos, a batch in each transaction. Return how many change."""
        count = 0
        for start in range(0, len(video_ids), _BATCH_SIZE):
            with self._database.reading() if dry_run else self._database.writing() as connection:
                saved = load_metadata(connection, video_ids[start : start + _BATCH_SIZE])
                pairs = {video_id: (metadata, change(metadata)) for video_id, metadata in saved.items()}
                count += sum(before != after for before, after in pairs.values())
                for _, wanted in pairs.values():
                    check_size(wanted)
                if not dry_run:
                    descriptions.edit(connection, pairs, editor, self._database.now())
        return count

    def made_by_request(self, video_id: str, editor: Editor) -> Change | None:
        """Return the change that the editor's request made when it was sent before, if it was."""
        with self._database.reading() as connection:
            return history.made_by_request(connection, video_id, editor)

    def history(self, video_id: str, before: int, limit: int) -> list[Change]:
        with self._database.reading() as connection:
            return history.page(connection, video_id, before, limit)

    def next_to_undo(self, video_id: str, editor: Editor) -> Change | None:
        """Return the editor's own latest change that still stands."""
        with self._database.reading() as connection:
            return history.next_to_undo(connection, video_id, editor)


def _merged_edit(
    connection: Connection, video_id: str, current: Mapping[str, Item], edit: Edit, merge: Merge
) -> Wanted:
    """Return what each item of an edit is to become. The history has each revision that an editor can have read."""
    steps_of = cache(partial(history.steps_of, connection, video_id))
    merged = {}
    for key, wanted in edit.wanted.items():
        saved, revision = current.get(key), edit.read[key]
        if wanted == _content(current, key) or (saved and saved.revision == revision):
            merged[key] = wanted
        elif revision == 0:
            merged[key] = _merged_item(edit.automatic.get(key), saved, wanted, merge)
        elif step := steps_of(revision).get(key):
            merged[key] = _merged_item(_from_step(step[-1]), saved, wanted, merge)
        else:
            raise _conflict(saved)
    return merged


def _merged_item(base: Content | None, saved: Item | None, wanted: Content | None, merge: Merge) -> Content | None:
    if (saved.content if saved else None) in (base, wanted):
        return wanted
    if base and saved and wanted and base.kind == saved.content.kind == wanted.kind:
        return merge(base, saved, wanted)
    raise _conflict(saved)


def _note_merge(connection: Connection, video_id: str, change: Change, others: Collection[str], merged: Wanted) -> None:
    """Give merged items a revision of their own.

    A caller may take its change's number as the revision of the copy that it sent, which lacks the others' changes.
    Its next change would then seem to take those out.
    """
    current = _current_items(connection, video_id)
    summary = f"Merged that with the changes of {' and '.join(sorted(others))}"
    editor = Editor(change.author, _MERGER)
    note = history.record(connection, video_id, editor, change.time, summary, steps=_steps(current, merged))
    _write(connection, video_id, note, current, merged)


def _reverted(current: Mapping[str, Item], steps: Steps, was_automatic: bool, merge: Merge) -> Wanted:
    """Return what each item of a change becomes when that is taken back."""
    before = {key: _from_step(step[0]) for key, step in steps.items()}
    wanted = {
        key: _merged_item(_from_step(step[1]), current.get(key), before[key], merge)
        for key, step in steps.items()
        if step[0] != step[1]
    }
    chapters = _chapters(_after(current, wanted))
    if was_automatic and chapters == _chapters(before):
        return wanted | dict.fromkeys(chapters)  # Nobody has changed them since, so they are automatic again.
    return wanted


def _chapters(contents: Wanted) -> Wanted:
    return {key: content for key, content in contents.items() if content and content.kind == CHAPTER}


def _after(current: Mapping[str, Item], wanted: Wanted) -> dict[str, Content]:
    """Return all the items that a video has once a change is made."""
    after = {**{key: item.content for key, item in current.items()}, **wanted}
    return {key: content for key, content in after.items() if content}


def _steps(current: Mapping[str, Item], wanted: Wanted) -> dict[str, list[Any]]:
    return {
        key: [version and to_json(version) for version in (_content(current, key), new)] for key, new in wanted.items()
    }


def _from_step(version: object) -> Content | None:
    return from_json(Content, version) if version else None


def _write(connection: Connection, video_id: str, change: Change, current: Mapping[str, Item], wanted: Wanted) -> None:
    _check(current, wanted)
    connection.execute(
        delete(items).where(items.c.video_id == video_id, items.c.id.in_(current.keys() & wanted.keys()))
    )
    row = {"video_id": video_id, "revision": change.number}
    if rows := [row | {"id": key} | to_fields(content) for key, content in wanted.items() if content]:
        connection.execute(insert(items), [row | {"terms": metadata_tokens(str(row["terms"]))} for row in rows])


def _request_refreshes(
    connection: Connection,
    video_id: str,
    change: Change,
    current: Mapping[str, Item],
    wanted: Wanted,
    stages: Collection[str],
) -> None:
    touched = [*wanted.values(), *(_content(current, key) for key in wanted)]
    kinds = {content.kind for content in touched if content}
    if CORRECTION in kinds:
        refreshes.request(connection, video_id, stages, change)
    if SPEAKER in kinds:
        lifecycle.queue_facets(connection, [video_id])
    if RIGHTS in kinds:
        reuses.queue_sources(connection, [video_id])


def _changed_controls(connection: Connection, before: Video) -> str:
    return descriptions.changed_controls(before.metadata, _video(connection, before.id).metadata)


def _changed_rights(current: Mapping[str, Item], wanted: Wanted) -> str:
    """Say which ranges' rights a change touches."""
    touched = (content or _content(current, key) for key, content in wanted.items())
    ranges = (content for content in touched if content and content.kind == RIGHTS)
    return "; ".join(f"the rights from {content.start:g} s to {content.end:g} s" for content in ranges)


def _check(current: Mapping[str, Item], wanted: Wanted) -> None:
    kept = _after(current, wanted)
    if len(kept) > _MAX_ITEMS or sum(len(content.body) for content in kept.values()) > _MAX_BYTES:
        raise LimitError(f"A video may have {_MAX_ITEMS:,} items, of {_MAX_BYTES // 2**20} MiB in all. Remove some.")
    for kind in (CHAPTER, SHOT):
        ordered = sorted((key for key in kept if kept[key].kind == kind), key=lambda key: kept[key].start)
        for first, second in pairwise(ordered):
            if kept[first].end > kept[second].start + 1e-6:
                other = next(
                    (f", which {current[key].author} made" for key in (first, second) if key not in wanted), ""
                )
                raise ConflictError(f"That {kind} would overlap another{other}. {NEXT_STEP}")


def _conflict(item: Item | None) -> ConflictError:
    what = f"{item.author} has changed this {item.content.kind}" if item else "Someone has removed this"
    return ConflictError(f"{what} in the meantime. {NEXT_STEP}")


def _video(connection: Connection, video_id: str) -> Video:
    if video := load_video(connection, video_id):
        return video
    raise NotFoundError("The video has just been deleted.")


def _current_items(connection: Connection, video_id: str) -> dict[str, Item]:
    return {item.id: item for item in _items(connection, items.c.video_id == video_id)}


def _content(current: Mapping[str, Item], key: str) -> Content | None:
    return current[key].content if key in current else None


def _items(connection: Connection, *conditions: ColumnElement[bool]) -> list[Item]:
    signed = select(items, changes.c.author, changes.c.time).join(changes, changes.c.number == items.c.revision)
    return [
        Item(
            row.video_id,
            row.id,
            Content(row.kind, row.start, row.end, row.body, row.terms),
            row.revision,
            row.author,
            row.time,
        )
        for row in connection.execute(signed.where(*conditions).order_by(items.c.start, items.c.id))
    ]
