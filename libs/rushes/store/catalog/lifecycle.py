"""How a run starts, ends and retires, inside a transaction that the caller holds.

A video has at most two runs that are not retired: its latest, and the one that searches see.
"""

import secrets
from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select, update

from rushes.store.catalog import announcements, garbage
from rushes.store.catalog.records import WHOLE, Lane, Profile, Recipe, Run, State
from rushes.store.catalog.rows import count_chunks, folders_finished, load_runs, to_json
from rushes.store.catalog.schema import occurrences, runs, steps, videos


def video_folder(video_id: str) -> str:
    return f"videos/{video_id}"


def upload_folder(key: str) -> str:
    return key.rpartition("/")[0]


def samples_folder(run: Run) -> str:
    """For what its later stages need only until it is complete."""
    return f"{video_folder(run.video_id)}/samples-{run.id}"


def start(connection: Connection, video_id: str, recipe: Recipe, lane: Lane, now: float, reuse: bool = True) -> Run:
    """Starts a run that takes over whatever folders of an earlier one still hold under this recipe.

    A retired folder is never used again, so sweeping it can harm no later run.
    """
    run_id = secrets.token_hex(8)
    earlier = _standing(connection, video_id)
    reusable = {stage for stage in recipe.stages[:-1] if reuse and stage[0] not in recipe.marking}

    def worth(run: Run) -> tuple[bool, int]:
        """A finished decoding counts for most, since the master may be gone."""
        shared = reusable & set(run.recipe.stages)
        return recipe.stages[0] in shared and is_split(connection, run), len(shared)

    donor = max(reversed(earlier), key=worth, default=None)
    kept = {stage: donor.folders[stage] for stage, _ in reusable & set(donor.recipe.stages)} if donor else {}
    folders = {stage: f"{video_folder(video_id)}/{stage}-{run_id}" for stage, _ in recipe.stages} | kept
    facts, decoded = (donor.facts, donor.decoded) if donor and recipe.first in kept else (None, 0.0)
    connection.execute(
        insert(runs).values(
            id=run_id,
            video_id=video_id,
            recipe=to_json(recipe),
            model=recipe.model,
            lane=lane,
            state=State.INDEXING,
            error="",
            folders=folders,
            facts=facts and to_json(facts),
            duration=facts and facts.duration,
            decoded=decoded,
            started=now,
            touched=now,
        )
    )
    connection.execute(update(videos).where(videos.c.id == video_id).values(run_id=run_id))
    _supersede(connection, earlier, now)
    return Run(run_id, video_id, recipe, lane, State.INDEXING, folders, now, facts=facts, decoded=decoded)


def serve_first_chunk(connection: Connection, run: Run, now: float) -> bool:
    """Lets searches see a run that is not complete, if they see no other. Returns whether they now do."""
    unseen = update(videos).where(videos.c.id == run.video_id, videos.c.serving_run_id.is_(None))
    if not connection.execute(unseen.values(serving_run_id=run.id)).rowcount:
        return False
    announcements.add(connection, announcements.Kind.SEARCHABLE, run, now)
    return True


def complete(connection: Connection, run: Run, now: float) -> None:
    state = State.PARTIAL if run.facts and run.facts.partial else State.READY
    connection.execute(update(runs).where(runs.c.id == run.id).values(state=state, touched=now))
    connection.execute(update(videos).where(videos.c.id == run.video_id).values(serving_run_id=run.id))
    _retire(connection, [other for other in _standing(connection, run.video_id) if other.id != run.id], now)
    if run.recipe.profile is Profile.FULL:
        garbage.add(connection, now, folder=samples_folder(run))
    announcements.add(connection, announcements.Kind.COMPLETE, run, now)


def fail(connection: Connection, run: Run, error: str, now: float) -> None:
    connection.execute(update(runs).where(runs.c.id == run.id).values(state=State.FAILED, error=error, touched=now))
    garbage.add(connection, now, folder=samples_folder(run))
    if not _is_indexed(connection, run):  # What fails after that takes nothing away.
        _stop_serving(connection, run)
    announcements.add(connection, announcements.Kind.FAILED, run, now)


def retire_all(connection: Connection, video_id: str, now: float) -> None:
    _retire(connection, _standing(connection, video_id), now)


def discard(connection: Connection, run: Run, now: float) -> None:
    """Marks as garbage all of a retired run that no standing run shares."""
    standing = _standing(connection, run.video_id)
    unused = set(run.folders.values()) - {folder for other in standing for folder in other.folders.values()}
    connection.execute(delete(steps).where(steps.c.folder.in_(unused)))
    connection.execute(delete(occurrences).where(occurrences.c.folder.in_(unused)))
    for folder in [*unused, samples_folder(run)] if standing else [video_folder(run.video_id)]:
        garbage.add(connection, now, folder=folder)
    garbage.add(connection, now, run_id=run.id)


def is_split(connection: Connection, run: Run) -> bool:
    """Whether the first stage has finished, so that the number of chunks is final."""
    whole = select(steps).where(steps.c.folder == run.folders[run.recipe.first], steps.c.chunk == WHOLE)
    return connection.execute(whole).first() is not None


def stages_finished(connection: Connection, run: Run) -> set[str]:
    """The stages that are done with the whole video, or with its every chunk."""
    whole, first = folders_finished(connection, [run]), run.folders[run.recipe.first]
    if first not in whole:
        return set()
    chunks = count_chunks(connection, [run])
    return {stage for stage, folder in run.folders.items() if folder in whole or chunks[folder] == chunks[first]}


def _is_indexed(connection: Connection, run: Run) -> bool:
    return run.recipe.last in stages_finished(connection, run)


def _standing(connection: Connection, video_id: str) -> list[Run]:
    return load_runs(connection, (runs.c.video_id == video_id) & (runs.c.state != State.RETIRED))


def _supersede(connection: Connection, earlier: Iterable[Run], now: float) -> None:
    """Stops unfinished runs. One that searches see, and that lacks only what follows indexing, serves on."""
    for run in (run for run in earlier if run.state in (State.INDEXING, State.FAILED)):
        seen = connection.execute(select(videos.c.id).where(videos.c.serving_run_id == run.id)).first()
        if seen and _is_indexed(connection, run):
            connection.execute(update(runs).where(runs.c.id == run.id).values(state=State.FAILED, touched=now))
        else:
            _retire(connection, [run], now)


def _retire(connection: Connection, old: Iterable[Run], now: float) -> None:
    for run in old:
        retired = update(runs).where(runs.c.id == run.id)
        connection.execute(retired.values(state=State.RETIRED, error="", facts=None, touched=now))
        _stop_serving(connection, run)
        discard(connection, run, now)


def _stop_serving(connection: Connection, run: Run) -> None:
    connection.execute(update(videos).where(videos.c.serving_run_id == run.id).values(serving_run_id=None))
