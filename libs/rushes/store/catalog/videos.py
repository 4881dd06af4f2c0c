"""Finds and describes videos."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, and_, select

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable, matching, served
from rushes.store.catalog.records import State, Video, VideoFilter
from rushes.store.catalog.rows import from_json, load_video, load_videos
from rushes.store.catalog.schema import restrictions, runs, sources, stage_notes, steps, videos
from rushes.types.metadata import Metadata
from rushes.types.rights import Rights
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from rushes.types.viewers import Viewer

_MAX_CANDIDATES = 5  # that a message lists
_BATCH_SIZE = 2000  # ids in one statement


class Videos:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str, scope: SearchScope = WHOLE_LIBRARY) -> Video:
        """Return the video with this id or path. Raise InvalidArgumentError if the name could mean several."""
        with self._database.reading() as connection:
            video = None if "\0" in name else _with_id(connection, name, scope) or _at_path(connection, name, scope)
        if video:
            return video
        raise unknown_video(name)

    def get_many(self, ids: Sequence[str], folder: str = "", scope: SearchScope = WHOLE_LIBRARY) -> list[Video]:
        """Return those that exist, in the order given. Each lists a copy in `folder`, if it has one."""
        readable = is_readable(videos.c.id, scope)
        with self._database.reading() as connection:
            return [video for part in _parts(ids) for video in load_videos(connection, part, folder, readable)]

    def rights(self, ids: Sequence[str], scope: SearchScope) -> dict[str, Rights]:
        """Return the rights of the whole of each video that is in the scope."""
        query = select(videos.c.id, videos.c.controls).where(is_readable(videos.c.id, scope))
        with self._database.reading() as connection:
            rows = [row for part in _parts(ids) for row in connection.execute(query.where(videos.c.id.in_(part)))]
        return {video_id: from_json(Metadata, stored).rights if stored else Rights() for video_id, stored in rows}

    def not_hidden(self, ids: Sequence[str], scope: SearchScope) -> set[str]:
        """Return those of some ids that nothing hides from the scope's viewer. Their videos may have been erased."""
        hidden = select(restrictions.c.video_id).subquery()
        query = select(hidden).where(~is_readable(hidden.c.video_id, scope))
        with self._database.reading() as connection:
            parts = (query.where(hidden.c.video_id.in_(part)) for part in _parts(ids))
            return set(ids) - {video_id for part in parts for video_id in connection.scalars(part)}

    def serving_runs(self, wanted: VideoFilter, scope: SearchScope) -> list[str]:
        """Return the ids of the runs that searches see, of the scope's videos that pass the filter."""
        query = served(videos.c.serving_run_id, wanted)
        if scope.runs is not None:
            query = query.where(videos.c.serving_run_id.in_(scope.runs))
        with self._database.reading() as connection:
            return list(connection.scalars(query.where(is_readable(videos.c.id, scope))).all())

    def sample(self, model: str, limit: int) -> list[Video]:
        """Return a sample of the videos that this model sees: as good as random, and the same for the same footage.

        All may know of them, since what is learnt from them is for all.
        """
        query = matching(videos.c.id, videos.c.serving_run_id, VideoFilter()).where(runs.c.model == model)
        query = query.where(is_readable(videos.c.id, SearchScope(viewer=Viewer(now=self._database.now()))))
        with self._database.reading() as connection:
            return load_videos(connection, connection.scalars(query.order_by(videos.c.fingerprint).limit(limit)).all())

    def still_serving(self, run_ids: Sequence[str], scope: SearchScope = WHOLE_LIBRARY) -> set[str]:
        """Return those of the runs that searches see, and that the scope's viewer may."""
        serving = videos.c.serving_run_id
        query = select(serving).where(is_readable(videos.c.id, scope))
        with self._database.reading() as connection:
            return {run for part in _parts(run_ids) for run in connection.scalars(query.where(serving.in_(part)))}

    def passes(self, video_id: str, wanted: VideoFilter) -> bool:
        """Return whether a video, with its latest run, passes the filter."""
        query = matching(videos.c.id, videos.c.run_id, wanted).where(videos.c.id == video_id)
        with self._database.reading() as connection:
            return connection.scalar(query) is not None

    def indexed_keyframes(self, model: str, among: Collection[str] | None = None) -> dict[str, int]:
        """Return how many keyframes the index should have of each run that serves and has indexed all of them."""
        stopped = select(stage_notes.c.run_id).where(
            stage_notes.c.run_id == runs.c.id, stage_notes.c.stage == "indexer"
        )
        return self._rows(model, runs.c.facts["keyframes"].as_integer(), ~stopped.exists(), among)

    def indexed_passages(self, model: str, among: Collection[str]) -> dict[str, int]:
        """Return how many passages the index should have of each run that serves and has indexed its words."""
        indexed = select(steps.c.folder).where(steps.c.folder == runs.c.folders["words"].as_string()).exists()
        return self._rows(model, runs.c.passages, indexed, among)

    def runs_through(self, model: str, stages: Sequence[str], among: Collection[str]) -> set[str]:
        """Return the runs that serve, have keyframes, and have been through each of some video-wide stages."""
        done = [select(steps.c.folder).where(steps.c.folder == runs.c.folders[name].as_string()) for name in stages]
        is_through = and_(*(step.exists() for step in done))
        return set(self._rows(model, runs.c.facts["keyframes"].as_integer(), is_through, among))

    def _rows(
        self, model: str, counted: ColumnElement[int], condition: ColumnElement[bool], among: Collection[str] | None
    ) -> dict[str, int]:
        query = select(runs.c.id, counted).join(videos, videos.c.serving_run_id == runs.c.id)
        query = query.where(runs.c.state != State.INDEXING, runs.c.model == model, counted > 0, condition)
        query = query if among is None else query.where(runs.c.id.in_(among))
        with self._database.reading() as connection:
            return dict(connection.execute(query).all())


def unknown_video(name: str) -> NotFoundError:
    return NotFoundError(
        f"No video has the id or path {name}. `rushes list` shows those that there are.",
        in_app="That video is no longer in the library. Somebody may have deleted it.",
    )


def _parts(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + _BATCH_SIZE] for start in range(0, len(ids), _BATCH_SIZE))


def _with_id(connection: Connection, video_id: str, scope: SearchScope) -> Video | None:
    return next(iter(load_videos(connection, [video_id], "", is_readable(videos.c.id, scope))), None)


def _at_path(connection: Connection, path: str, scope: SearchScope) -> Video | None:
    """Return the video that is at a path now or, only if there is none, one that was there before."""
    for replaced in (False, True):
        there = select(sources.c.video_id).filter_by(path=path, replaced=replaced).distinct()
        there = there.where(is_readable(sources.c.video_id, scope))
        ids = connection.scalars(there.order_by(sources.c.video_id).limit(_MAX_CANDIDATES + 1)).all()
        if len(ids) == 1:
            return load_video(connection, ids[0], path)
        if ids:
            listed = [_described(video) for video in load_videos(connection, ids[:_MAX_CANDIDATES])]
            if len(ids) > _MAX_CANDIDATES:
                listed.append("and more")
            raise InvalidArgumentError(f"Several videos have the path {path}. Name one by id: {'; '.join(listed)}.")
    return None


def _described(video: Video) -> str:
    details = [video.metadata.title[:60], video.date, f"{video.size:,} bytes"]
    return f"{video.id} ({', '.join(filter(None, details))})"
