"""Starts and finds runs, and tells which of their steps are done."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection, Text, cast, delete, func, select, update

from rushes.store.catalog import lifecycle, listing_keys
from rushes.store.catalog.database import Database
from rushes.store.catalog.progress import stages_finished
from rushes.store.catalog.records import UNSEALED, WHOLE, Lane, Recipe, Run, State
from rushes.store.catalog.rows import from_json, load_indexing_run, load_run, load_runs, load_unretired_runs, to_json
from rushes.store.catalog.schema import runs, steps, videos
from rushes.types.dates import DateSource
from rushes.types.media import MediaInfo

_RETIRED_RETENTION_SECONDS = 30 * 86400  # longer than a message waits on the bus


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, run_id: str) -> Run | None:
        with self._database.reading() as connection:
            return load_run(connection, run_id)

    def start(
        self, video_id: str, recipe: Recipe, lane: Lane, *, reuse: bool = True, after: str | None = None
    ) -> Run | None:
        """Start a new run of a video, unless it is gone or is being recorded, or its latest is no longer `after`."""
        with self._database.writing(video_id) as connection:
            has_master = ~videos.c.fingerprint.startswith(UNSEALED)
            latest = connection.scalar(select(videos.c.run_id).where(videos.c.id == video_id, has_master))
            if latest is None or after not in (None, latest):
                return None
            return lifecycle.start(connection, video_id, recipe, lane, self._database.now(), reuse)

    def chunks_done(self, run: Run, stage: str) -> set[int]:
        with self._database.reading() as connection:
            return set(connection.scalars(select(steps.c.chunk).where(steps.c.folder == run.folders[stage])))

    def chunks_done_by_stage(self, run: Run) -> dict[str, set[int]]:
        query = select(steps.c.folder, steps.c.chunk).where(steps.c.folder.in_(run.folders.values()))
        by_folder = defaultdict(set)
        with self._database.reading() as connection:
            for folder, chunk in connection.execute(query):
                by_folder[folder].add(chunk)
        return {stage: by_folder[folder] for stage, folder in run.folders.items()}

    def unretired(self, model: str, after: str, limit: int, through: str = "") -> list[Run]:
        """Return the first of a model's runs that are not retired, with ids above `after`, and up to any `through`."""
        wanted = select(runs.c.id).where(runs.c.model == model, runs.c.state != State.RETIRED, runs.c.id > after)
        wanted = wanted.where(runs.c.id <= through) if through else wanted
        with self._database.reading() as connection:
            page = load_runs(connection, runs.c.id.in_(wanted.order_by(runs.c.id).limit(limit)))
        return sorted(page, key=lambda run: run.id)

    def unretired_ids(self, after: str, limit: int) -> list[str]:
        query = select(runs.c.id).where(runs.c.state != State.RETIRED, runs.c.id > after).order_by(runs.c.id)
        with self._database.reading() as connection:
            return list(connection.scalars(query.limit(limit)))

    def unretired_among(self, run_ids: Collection[str]) -> set[str]:
        query = select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.state != State.RETIRED)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def retired_among(self, run_ids: Collection[str]) -> set[str]:
        query = select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.state == State.RETIRED)
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def chunks_done_by(self, many: Collection[Run], stage: str) -> list[tuple[Run, int]]:
        """Return the chunks that a stage has done of any of these runs, in order."""
        query = select(steps).where(steps.c.folder.in_([run.folders[stage] for run in many]), steps.c.chunk != WHOLE)
        chunks = defaultdict(list)
        with self._database.reading() as connection:
            for folder, chunk in connection.execute(query.order_by(steps.c.chunk)):
                chunks[folder].append(chunk)
        return [(run, chunk) for run in many for chunk in chunks[run.folders[stage]]]

    def stages_done(self, run: Run, chunk: int) -> set[str]:
        """Return the stages that are done with a chunk. One that has done every chunk is done with the whole video."""
        if chunk != WHOLE:
            return self.stages_recorded(run, chunk)
        with self._database.reading() as connection:
            return stages_finished(connection, run)

    def stages_recorded(self, run: Run, chunk: int) -> set[str]:
        """Return the stages that have recorded a step of this number."""
        query = select(steps.c.folder).where(steps.c.folder.in_(run.folders.values()), steps.c.chunk == chunk)
        with self._database.reading() as connection:
            done = set(connection.scalars(query))
        return {stage for stage, folder in run.folders.items() if folder in done}

    def describe(self, run_id: str, info: MediaInfo, decoded: float) -> bool:
        """Note what decoding has found, and how far it has got. Return whether the run is still wanted."""
        with self._database.writing_runs([run_id]) as connection:
            run = load_indexing_run(connection, run_id)
            # A second decoder, on the heels of one that has finished, knows only what the header says.
            if run is None or lifecycle.is_split(connection, run):
                return run is not None
            connection.execute(
                update(runs)
                .where(runs.c.id == run_id)
                .values(
                    facts=to_json(info),
                    duration=info.duration,
                    decoded=decoded,
                    touched=self._database.now(),
                )
            )
            connection.execute(update(videos).where(videos.c.id == run.video_id).values(duration=info.duration))
            note_date(connection, run.video_id, info)
            return True

    def add_format(self, video_id: str, probed: MediaInfo) -> None:
        """Give the runs of an earlier release the format and the date that their video's file turns out to have."""
        with self._database.writing(video_id) as connection:
            for run in load_unretired_runs(connection, video_id):
                if run.info and not run.info.format:
                    info = replace(
                        run.info, format=probed.format, recorded=probed.recorded, date_source=probed.date_source
                    )
                    connection.execute(update(runs).where(runs.c.id == run.id).values(facts=to_json(info)))
            note_date(connection, video_id, probed)

    def without_poster(self, touched_since: float) -> list[Run]:
        """Return the decoded runs that have no poster, because their release noted none or they are all black."""
        lacking = runs.c.facts.is_not(None) & runs.c.facts["poster"].as_float().is_(None)
        lacking &= runs.c.touched >= touched_since
        with self._database.reading() as connection:
            return [run for run in load_runs(connection, lacking) if lifecycle.is_split(connection, run)]

    def amend(self, run_id: str, info: MediaInfo) -> None:
        """Replace a run's media info. Unlike `describe`, this may follow decoding."""
        unretired = update(runs).where(runs.c.id == run_id, runs.c.state != State.RETIRED)
        with self._database.writing_runs([run_id]) as connection:
            connection.execute(unretired.values(facts=to_json(info)))

    def advance(self, run_id: str, share: float) -> bool:
        """Note how far a run's proxy has got. Return whether the run is still wanted."""
        wanted = update(runs).where(runs.c.id == run_id, runs.c.state == State.INDEXING)
        with self._database.writing_runs([run_id]) as connection:
            return bool(connection.execute(wanted.values(finished=share, touched=self._database.now())).rowcount)

    def note_passages(self, run_id: str, passages: int) -> None:
        with self._database.writing_runs([run_id]) as connection:
            connection.execute(update(runs).where(runs.c.id == run_id).values(passages=passages))

    def discard(self, run_id: str) -> None:
        """Have a retired run swept again, because a worker may have written to it since."""
        with self._database.writing_runs([run_id]) as connection:
            for run in load_runs(connection, (runs.c.id == run_id) & (runs.c.state == State.RETIRED)):
                lifecycle.discard(connection, run, self._database.now())

    def overdue(self, idle_seconds: float, limit: int, before: float | None = None) -> list[Run]:
        """Return the unfinished runs that nothing has touched for `idle_seconds`, nor for half of their age.

        So a run that waits in a long queue is chased ever more rarely. With `before`, return all that
        nothing has touched since then.
        """
        now = self._database.now()
        is_idle = (runs.c.touched < now - idle_seconds) & (runs.c.touched - runs.c.started < now - runs.c.touched)
        due = select(runs.c.id).where(runs.c.state == State.INDEXING, runs.c.touched < before if before else is_idle)
        with self._database.reading() as connection:
            return load_runs(connection, runs.c.id.in_(due.order_by(runs.c.started).limit(limit)))

    def touch(self, run_ids: Collection[str]) -> None:
        with self._database.writing_runs(run_ids) as connection:
            connection.execute(update(runs).where(runs.c.id.in_(run_ids)).values(touched=self._database.now()))

    def forget_retired(self) -> None:
        long_ago = self._database.now() - _RETIRED_RETENTION_SECONDS
        with self._database.writing("retired runs") as connection:
            connection.execute(delete(runs).where(runs.c.state == State.RETIRED, runs.c.touched < long_ago))

    def finished_folders(self, stage: str, among: Collection[str] | None = None) -> dict[str, tuple[float, str]]:
        """Return when each run that has finished a video-wide stage started, and its folder for that stage."""
        folder = runs.c.folders[stage].as_string()
        done = runs.join(steps, (steps.c.folder == folder) & (steps.c.chunk == WHOLE))
        query = select(runs.c.id, runs.c.started, folder).select_from(done).where(runs.c.state != State.RETIRED)
        with self._database.reading() as connection:
            rows = connection.execute(query if among is None else query.where(runs.c.id.in_(among)))
            return {run_id: (started, name) for run_id, started, name in rows}

    def seconds(self, model: str) -> float:
        """Return how many seconds of video a model has indexed, or is indexing."""
        query = select(func.sum(runs.c.duration)).where(runs.c.model == model, runs.c.state != State.RETIRED)
        with self._database.reading() as connection:
            return connection.scalar(query) or 0.0

    def seconds_unfinished(self) -> float:
        """Return how many seconds of video have been decoded by runs that are still indexing."""
        query = select(func.sum(runs.c.decoded)).where(runs.c.state == State.INDEXING, runs.c.lane != Lane.LIVE)
        with self._database.reading() as connection:
            return connection.scalar(query) or 0.0

    def count_by_recipe(self) -> list[tuple[Recipe, str, int]]:
        """Return how many searchable videos have ended their latest run with each recipe and digest of subtitles."""
        recipe = cast(runs.c.recipe, Text)  # PostgreSQL cannot group by JSON.
        query = select(recipe, videos.c.subtitles, func.count()).join_from(runs, videos, videos.c.run_id == runs.c.id)
        query = query.where(runs.c.state != State.INDEXING, videos.c.serving_run_id.is_not(None))
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(recipe, videos.c.subtitles))
            return [(from_json(Recipe, json.loads(stored)), subtitles, count) for stored, subtitles, count in rows]

    def count_by_state(self) -> dict[State, int]:
        """Return how many videos there are, by the state of their latest run."""
        query = select(runs.c.state, func.count()).join(videos, videos.c.run_id == runs.c.id)
        with self._database.reading() as connection:
            return {State(state): count for state, count in connection.execute(query.group_by(runs.c.state))}


def note_date(connection: Connection, video_id: str, info: MediaInfo) -> None:
    if info.recorded:
        is_stale = (videos.c.file_date != info.recorded) | (videos.c.date_source != info.date_source)
        dated = update(videos).where(videos.c.id == video_id, videos.c.date_source != DateSource.CARD, is_stale)
        if connection.execute(dated.values(file_date=info.recorded, date_source=info.date_source)).rowcount:
            listing_keys.update_sort_keys(connection, video_id)
