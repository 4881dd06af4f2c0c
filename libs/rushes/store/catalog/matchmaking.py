"""Finds the videos that a catalogue's row describes, and the record that a new file belongs to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from rushes.filenames.media import is_media, is_photo
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.schema import sources, videos
from rushes.text import fold
from rushes.text.names import file_stem, path_steps
from rushes.types.search import SearchScope
from rushes.types.viewers import ADMIN


@dataclass
class Candidate:
    id: str
    house_id: str  # folded
    is_record: bool
    paths: list[str] = field(default_factory=list)


class Candidates:
    """The videos and records that have any of some house ids, or a file with any of some names. It is read at once."""

    def __init__(
        self, connection: Connection, house_ids: Iterable[str], paths: Iterable[str], scope: SearchScope
    ) -> None:
        folded = {fold(house_id) for house_id in house_ids} - {""}
        stems = {file_stem(path) for path in paths} - {""}
        columns = videos.c.id, videos.c.house_id_folded, videos.c.run_id, sources.c.path, sources.c.stem
        self._by_house_id: defaultdict[str, dict[str, Candidate]] = defaultdict(dict)
        self._by_stem: defaultdict[str, dict[str, Candidate]] = defaultdict(dict)
        found: dict[str, Candidate] = {}
        # A file is often named after its house id, so each kind of key is looked for as the other too.
        for column in (videos.c.house_id_folded, sources.c.stem):
            query = select(*columns).join_from(videos, sources).where(column.in_(folded | stems))
            query = query.where(is_readable(videos.c.id, scope))
            for video_id, house_id, run_id, path, stem in connection.execute(query):
                candidate = found.setdefault(video_id, Candidate(video_id, house_id, is_record=not run_id))
                candidate.paths.append(path)
                self._by_house_id[house_id][video_id] = self._by_stem[stem][video_id] = candidate

    def with_house_id(self, house_id: str) -> list[Candidate]:
        return list(self._by_house_id.get(fold(house_id), {}).values()) if house_id else []

    def with_file(self, path: str) -> list[Candidate]:
        """Return those with a file of this name, whatever its folder and its extension."""
        return list(self._by_stem.get(file_stem(path), {}).values()) if path else []

    def named_after(self, house_id: str) -> list[Candidate]:
        """Return the videos that have no house id, and a file whose name is this one."""
        named = self._by_stem.get(fold(house_id), {}).values() if house_id else ()
        return [each for each in named if not (each.house_id or each.is_record or all(map(is_photo, each.paths)))]


def best_by_path(candidates: Collection[Candidate], written: str, folder: str = "") -> list[Candidate]:
    """Return those whose paths agree best with one that a catalogue has `written`, perhaps from `folder`."""
    return _best(
        {each.id: max(agreement(written, path, folder) for path in each.paths) for each in candidates}, candidates
    )


def agreement(written: str, path: str, folder: str = "") -> int:
    """Return for how many names, from the last, a file's path agrees with a catalogue's; or 0 if it is another file.

    Drives and mount points differ between machines, so only the file's name and its own folder must be the same.
    The catalogue may leave out the extension, or all of the folders.
    """
    *folders, name = path_steps(written)
    *own_folders, own_name = path_steps(path)
    if name != own_name and (is_media(name) or name != file_stem(path)):
        return 0
    named = [step for step in folders if step not in ("", ".", "..") and not step.endswith(":")]
    if named and own_folders and named[-1] != own_folders[-1]:
        return 0
    shared = 1
    for wanted, own in zip(reversed([*path_steps(folder), *named]), reversed(own_folders), strict=False):
        if wanted != own:
            break
        shared += 1
    return shared


def awaiting(connection: Connection, path: str, house_id: str) -> list[str]:
    """Return the id of the one record that a file belongs to, or else those of all that it might belong to."""
    # A record's restriction holds for its file, whoever sends that.
    candidates = Candidates(connection, [house_id], [path], SearchScope(viewer=ADMIN))

    def by_file(records: Sequence[Candidate]) -> list[Candidate]:
        return _best({record.id: agreement(record.paths[0], path) for record in records}, records)

    of_house_id = [each for each in candidates.with_house_id(house_id) if each.is_record]
    of_file = [each for each in candidates.with_file(path) if each.is_record and not (house_id and each.house_id)]
    of_name = [each for each in candidates.with_house_id(file_stem(path)) if each.is_record]
    may_go_by_name = not (house_id or is_photo(path))  # A photo that is named after a tape is of its box.
    ways = (of_house_id, by_file(of_house_id), by_file(of_file), of_name if may_go_by_name else [])
    for records in ways:
        if len(records) == 1:
            return [records[0].id]
    return sorted({record.id for records in ways for record in records})


def _best(scores: dict[str, int], candidates: Collection[Candidate]) -> list[Candidate]:
    best = max(scores.values(), default=0)
    return [each for each in candidates if scores[each.id] == best > 0]
