"""Records where events and objects occur. The rows are deleted with their folder of embeddings, or their detector."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, insert, select

from rushes.store.catalog.database import Database
from rushes.store.catalog.lifecycle import video_of_folder
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import detectors, jobs, occurrences, runs, steps, videos
from rushes.store.catalog.searchable import fitting, rows_in_scope
from rushes.text import fold
from rushes.types.detectors import Detector, DetectorSummary
from rushes.types.hits import SegmentHit
from rushes.types.search import SearchScope
from rushes.types.stored import stored


@stored("name score", moment="hit")
@dataclass(frozen=True)
class Occurrence:
    name: str  # of an event, an object or a concept
    score: float  # from 0 to 1; above a half for a match
    hit: SegmentHit


class Occurrences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, model: str, by_folder: Mapping[str, Sequence[Occurrence]], since: float = 0) -> None:
        """Replace what a model has found from a time on, passing over folders and detectors that have gone."""
        of_model = select(detectors).join(jobs).where(jobs.c.key == model)
        with self._database.writing(*map(video_of_folder, by_folder)) as connection:
            by_name = {  # A model knows nothing of a later name.
                fold(from_json(DetectorSummary, row.summary).name_in_model): row for row in connection.execute(of_model)
            }
            versions = {row.version for row in by_name.values()}
            existing = _with_steps(connection, by_folder)
            stale = occurrences.c.folder.in_(by_folder) & occurrences.c.version.in_(versions)
            connection.execute(delete(occurrences).where(stale, occurrences.c.start >= since))
            rows = [
                {
                    "name_folded": by_name[fold(occurrence.name)].name_folded,
                    "version": by_name[fold(occurrence.name)].version,
                    "folder": folder,
                    "start": occurrence.hit.start,
                    "length": round(occurrence.hit.end - occurrence.hit.start, 6),
                    "video_id": occurrence.hit.video_id,
                    "score": occurrence.score,
                    "moment": to_json(occurrence.hit),
                }
                for folder in existing
                for occurrence in by_folder[folder]
                if fold(occurrence.name) in by_name
            ]
            if rows:
                connection.execute(insert(occurrences), rows)

    def scored(self, model: str, folders: Collection[str]) -> set[str]:
        version = select(jobs.c.number).where(jobs.c.key == model).scalar_subquery()
        query = select(occurrences.c.folder).where(occurrences.c.folder.in_(folders), occurrences.c.version == version)
        with self._database.reading() as connection:
            return set(connection.scalars(query.distinct()))

    def search(self, detector: Detector, stage: str, scope: SearchScope, limit: int) -> list[tuple[float, SegmentHit]]:
        """Return a detector's best occurrences in the runs that searches see. They belong to the folder of `stage`."""
        served = occurrences.join(videos, videos.c.id == occurrences.c.video_id)
        served = served.join(runs, runs.c.id == videos.c.serving_run_id)
        conditions = [
            occurrences.c.name_folded == fold(detector.summary.name),
            occurrences.c.version == detector.version,
            runs.c.folders[stage].as_string() == occurrences.c.folder,
            fitting(occurrences.c.length, scope),
        ]
        query = select(runs.c.id, occurrences.c.score, occurrences.c.moment).select_from(served).where(*conditions)
        with rows_in_scope(self._database, query.order_by(occurrences.c.score.desc()), scope, limit) as rows:
            return [(score, replace(from_json(SegmentHit, hit), run_id=run_id)) for run_id, score, hit in rows]

    def within(
        self, folder: str, serving: Collection[Detector], above: float, since: float = 0
    ) -> list[tuple[Detector, Occurrence]]:
        """Return the detectors' occurrences in one folder that score more than `above`, in order of time."""
        by_version = {(fold(candidate.summary.name), candidate.version): candidate for candidate in serving}
        query = select(occurrences).where(occurrences.c.folder == folder, occurrences.c.score > above)
        query = query.where(occurrences.c.start >= since)
        results = []
        with self._database.reading() as connection:
            for row in connection.execute(query.order_by(occurrences.c.start, occurrences.c.name_folded)):
                detector = by_version.get((row.name_folded, row.version))
                if detector:
                    hit = from_json(SegmentHit, row.moment)
                    results.append((detector, Occurrence(detector.summary.name, row.score, hit)))
        return results


def _with_steps(connection: Connection, folders: Collection[str]) -> list[str]:
    has_step = select(steps.c.chunk).limit(1)
    return [folder for folder in folders if connection.execute(has_step.filter_by(folder=folder)).first()]
