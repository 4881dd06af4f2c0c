"""Starts, ends and retires runs, inside a transaction that the caller holds.

The runs of a video that are not retired are its latest, the one that searches see, and, if neither of those has
decoded all of it, the last one that did.
"""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import Connection, Select, delete, insert, select, update

from rushes.store.catalog import additions, announcements, garbage
from rushes.store.catalog.database import take_turn
from rushes.store.catalog.inheritance import inherit
from rushes.store.catalog.progress import load_steps, stages_finished
from rushes.store.catalog.records import WHOLE, Fallback, Lane, Profile, Recipe, Run, StageNote, StageState, State
from rushes.store.catalog.rows import load_run, load_unretired_runs, to_json
from rushes.store.catalog.schema import (
    cursors,
    facet_queue,
    findings,
    occurrences,
    runs,
    segments,
    stage_notes,
    steps,
    videos,
    voices,
)
from rushes.types.stored import to_fields

MIN_RECHECK_SECONDS = 2
MAX_RECHECK_SECONDS = 6 * 3600


def video_folder(video_id: str) -> str:
    return f"videos/{video_id}"


def video_of_folder(folder: str) -> str:
    """Return the id of the video whose run has a folder."""
    return folder.split("/")[1]


def upload_folder(key: str) -> str:
    return key.rpartition("/")[0]


def samples_folder(run: Run) -> str:
    """Return the folder for what a run's later stages need only until it has ended."""
    return f"{video_folder(run.video_id)}/samples-{run.id}"


def start(connection: Connection, video_id: str, recipe: Recipe, lane: Lane, now: float, reuse: bool = True) -> Run:
    """Start a run that takes over whatever work of the earlier ones still holds under this recipe.

    A retired folder is never used again, so sweeping it can harm no later run.
    """
    run_id = secrets.token_hex(8)
    earlier = load_unretired_runs(connection, video_id)
    donors = [] if lane is Lane.LIVE else [run for run in earlier if not run.is_live]
    inherited = inherit(donors, load_steps(connection, donors), recipe, reuse=reuse)
    new_folders = {stage: f"{video_folder(video_id)}/{stage}-{run_id}" for stage, _ in recipe.stages}
    previous = select(runs.c.blocked_since).join(videos, videos.c.run_id == runs.c.id).where(videos.c.id == video_id)
    connection.execute(
        insert(runs).values(
            id=run_id,
            video_id=video_id,
            recipe=to_json(recipe),
            model=recipe.model,
            lane=lane,
            state=State.INDEXING,
            error="",
            folders=new_folders | inherited.folders,
            fallbacks=stored_fallbacks(inherited.fallbacks),
            facts=inherited.info and to_json(inherited.info),
            duration=inherited.info and inherited.info.duration,
            decoded=inherited.decoded,
            blocked_since=connection.scalar(previous) if earlier else None,
            started=now,
            touched=now,
        )
    )
    for stage, note in inherited.notes.items():
        write_note(connection, run_id, stage, note)
    connection.execute(update(videos).where(videos.c.id == video_id).values(run_id=run_id))
    run = load_run(connection, run_id)
    assert run is not None
    _supersede(connection, earlier, run, now)
    return run


def write_note(connection: Connection, run_id: str, stage: str, note: StageNote | None) -> None:
    connection.execute(delete(stage_notes).filter_by(run_id=run_id, stage=stage))
    if note:
        values = to_fields(note) | {"reason": note.reason.replace("\0", "")}
        connection.execute(insert(stage_notes).values(run_id=run_id, stage=stage, **values))


def stored_fallbacks(fallbacks: Mapping[str, Fallback]) -> dict[str, object] | None:
    return {stage: to_json(fallback) for stage, fallback in fallbacks.items()} or None


def serve_first_chunk(connection: Connection, run: Run, now: float) -> bool:
    """Let searches see a run that is not complete, if they see no other. Return whether they now do."""
    unseen = update(videos).where(videos.c.id == run.video_id, videos.c.serving_run_id.is_(None))
    if not connection.execute(unseen.values(serving_run_id=run.id)).rowcount:
        return False
    announcements.add(connection, announcements.Kind.SEARCHABLE, run, now)
    return True


def end_if_settled(connection: Connection, run: Run, finished: set[str], now: float) -> State:
    """End a run whose every stage has finished or stopped. Return the state that the run is then in."""
    if run.is_live or set(run.folders) - finished - run.stopped:
        return State.INDEXING
    state, error = _verdict(run, finished)
    connection.execute(update(runs).where(runs.c.id == run.id).values(state=state, error=error, touched=now))
    _schedule_recheck(connection, run, now)
    if _should_serve(connection, run, finished):
        additions.add_run(connection, run, finished, now)
        connection.execute(update(videos).where(videos.c.id == run.video_id).values(serving_run_id=run.id))
        _retire(connection, _other_runs(connection, run), now)
        queue_facets(connection, [run.video_id])
    elif run.recipe.first not in finished:  # Its first chunks may be of a file that changed as it was read.
        _stop_serving(connection, run)
    if run.recipe.profile is Profile.FULL:
        garbage.add(connection, now, folder=samples_folder(run))
    kinds = {State.FAILED: announcements.Kind.FAILED, State.BLOCKED: announcements.Kind.BLOCKED}
    announcements.add(connection, kinds.get(state, announcements.Kind.COMPLETE), run, now)
    return state


def queue_facets(connection: Connection, video_ids: Select[str] | Collection[str]) -> None:
    """Have some videos' languages, people and sounds read again. New numbers void any reading that is under way."""
    take_turn(connection)  # Another video's writer may be queueing the same ones.
    connection.execute(delete(facet_queue).where(facet_queue.c.video_id.in_(video_ids)))
    existing = select(videos.c.id).where(videos.c.id.in_(video_ids))
    connection.execute(insert(facet_queue).from_select(["video_id"], existing))


def recheck_time(now: float, wait: float) -> float:
    """Return when to look again for what blocks a run: after `wait` seconds, held within the bounds."""
    return now + min(max(wait, MIN_RECHECK_SECONDS), MAX_RECHECK_SECONDS)


def outgrow(connection: Connection, video_id: str) -> None:
    """Keep later runs from using the work that was done on a video before its file grew."""
    connection.execute(update(runs).where(runs.c.video_id == video_id).values(outgrown=True))


def retire_all(connection: Connection, video_id: str, now: float) -> None:
    _retire(connection, load_unretired_runs(connection, video_id), now)


def discard(connection: Connection, run: Run, now: float) -> None:
    """Mark as garbage all of a retired run that no unretired run shares."""
    if load_unretired_runs(connection, run.video_id):
        release(connection, run.video_id, [*_folders_held(run), samples_folder(run)], now)
    else:
        _forget(connection, _folders_held(run))
        garbage.add(connection, now, folder=video_folder(run.video_id))
    garbage.add(connection, now, run_id=run.id)


def release(connection: Connection, video_id: str, folders: Iterable[str], now: float) -> None:
    """Mark as garbage those of a video's folders that no unretired run holds."""
    unused = set(folders)
    for run in load_unretired_runs(connection, video_id):
        unused -= _folders_held(run)
    _forget(connection, unused)
    for folder in unused:
        garbage.add(connection, now, folder=folder)


def is_split(connection: Connection, run: Run) -> bool:
    """Return whether the first stage has finished, so that the number of chunks is final."""
    whole = select(steps).where(steps.c.folder == run.folders[run.recipe.first], steps.c.chunk == WHOLE)
    return connection.execute(whole).first() is not None


def _other_runs(connection: Connection, run: Run) -> list[Run]:
    return [other for other in load_unretired_runs(connection, run.video_id) if other.id != run.id]


def _verdict(run: Run, finished: set[str]) -> tuple[State, str]:
    """Return the state in which a run ends, and its error. A blocked stage that has a result leaves it whole."""
    notes = {stage: run.notes[stage] for stage in run.folders if stage in run.notes}
    is_indexed = run.recipe.last in finished
    for stage, note in notes.items():
        if note.state is StageState.FAILED:
            context = f"it was indexed, but the {stage} stage could not finish: " if is_indexed else ""
            return State.FAILED, context + note.reason
    for stage, note in notes.items():
        if note.state is StageState.BLOCKED and stage not in finished:
            context = f"it was indexed, but the {stage} stage is blocked: " if is_indexed else ""
            return State.BLOCKED, context + note.reason
    return State.PARTIAL if run.info and run.info.partial else State.READY, ""


def _schedule_recheck(connection: Connection, run: Run, now: float) -> None:
    """If the run before was blocked too, wait as long again, so that a false hope is acted on ever more rarely."""
    this_run = runs.c.id == run.id
    since = recheck = None
    if run.lacking:
        since = connection.scalar(select(runs.c.blocked_since).where(this_run)) or now
        recheck = recheck_time(now, now - since)
    connection.execute(update(runs).where(this_run).values(blocked_since=since, recheck=recheck))


def _should_serve(connection: Connection, run: Run, finished: set[str]) -> bool:
    """Return whether an ended run takes over: not if that would take pictures or words out of the index."""
    others = _other_runs(connection, run)
    if any(other.is_live and other.info for other in others):
        return run.recipe.last in finished and not _lacks_what_was_live(run, others)
    if run.recipe.last not in finished:
        return _has_words(connection, run) and not any(_is_indexed(connection, other) for other in others)
    lacks_words = run.stopped.intersection(run.recipe.marking)
    return not (lacks_words and any(_has_words(connection, other) for other in others))


def _lacks_what_was_live(run: Run, others: Sequence[Run]) -> bool:
    """Return whether a run has given up on a stage whose results a live run has."""
    return any(run.stopped & (set(other.folders) - other.stopped) for other in others if other.is_live)


def _has_words(connection: Connection, run: Run) -> bool:
    return bool(connection.scalar(select(runs.c.passages).where(runs.c.id == run.id)))


def _is_indexed(connection: Connection, run: Run) -> bool:
    return run.recipe.last in stages_finished(connection, run)


def _folders_held(run: Run) -> set[str]:
    return {*run.folders.values(), *(fallback.folder for fallback in run.fallbacks.values())}


def _forget(connection: Connection, folders: set[str]) -> None:
    connection.execute(delete(steps).where(steps.c.folder.in_(folders)))
    connection.execute(delete(occurrences).where(occurrences.c.folder.in_(folders)))
    connection.execute(delete(voices).where(voices.c.folder.in_(folders)))
    if borrowers := set(connection.scalars(select(voices.c.video_id).where(voices.c.example_folder.in_(folders)))):
        queue_facets(connection, borrowers)


def _supersede(connection: Connection, earlier: Sequence[Run], new: Run, now: float) -> None:
    """Retire the earlier runs, but for one that searches see, and one that has the only shots and keyframes."""
    serving = connection.scalar(select(videos.c.serving_run_id).where(videos.c.id == new.video_id))
    kept = [run for run in earlier if run.id == serving]
    kept = [run for run in kept if run.state is not State.INDEXING or run.is_live or _is_indexed(connection, run)]
    if not any(is_split(connection, run) for run in (new, *kept)):
        kept += [run for run in earlier if is_split(connection, run)][-1:]
    for run in kept:
        is_cut_short = run.state is State.INDEXING and (new.is_live or not run.is_live)  # A live run may catch up.
        state = State.FAILED if is_cut_short else run.state
        connection.execute(update(runs).where(runs.c.id == run.id).values(state=state, recheck=None, touched=now))
    _retire(connection, [run for run in earlier if run not in kept], now)


def _retire(connection: Connection, old: Iterable[Run], now: float) -> None:
    for run in old:
        retired = update(runs).where(runs.c.id == run.id)
        connection.execute(retired.values(state=State.RETIRED, error="", facts=None, recheck=None, touched=now))
        for table in (stage_notes, segments, findings, cursors) if run.is_live else (stage_notes,):
            connection.execute(delete(table).filter_by(run_id=run.id))
        _stop_serving(connection, run)
        discard(connection, run, now)


def _stop_serving(connection: Connection, run: Run) -> None:
    connection.execute(update(videos).where(videos.c.serving_run_id == run.id).values(serving_run_id=None))
