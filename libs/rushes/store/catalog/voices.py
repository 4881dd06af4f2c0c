"""Stores the embeddings by which voices are recognised across the library.

They are biometric data. None is stored unless an admin has turned recognition on, and this is the only place for them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, and_, delete, func, insert, or_, select, update

from rushes.store.catalog import lifecycle
from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.rows import from_json, load_unretired_runs, to_json
from rushes.store.catalog.schema import counters, erased_people, erased_voices, named_ranges, voices
from rushes.text import fold
from rushes.types.facets import RangeKind
from rushes.types.search import SearchScope
from rushes.types.speakers import Naming, Turn, Voice
from rushes.types.viewers import Viewer

_BATCH_SIZE = 2000  # voices
# It is odd while recognition is on. It rises at each change, so that a reindex fetches the voices again.
_EPOCH = "recognition"
_NOT_RECOGNISED = dict.fromkeys(("recognised", "recognised_folded", "example_folder"))


@dataclass(frozen=True)
class KeptVoice(Voice):
    folder: str
    video_id: str
    name: str | None  # from a banner or an editor; it is empty if they show that it is of nobody known, or of several
    recognised: Naming | None


class Voices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def epoch(self) -> int:
        """Return 0 while recognition is off, and otherwise a number that is new each time that it is turned on."""
        with self._database.reading() as connection:
            return _epoch_if_on(connection)

    def set_recognition(self, *, on: bool) -> None:
        """Turn recognition on, or turn it off and erase every embedding."""
        with self._database.writing() as connection:
            if on != bool(_epoch_if_on(connection)):
                value = connection.scalar(delete(counters).filter_by(name=_EPOCH).returning(counters.c.value)) or 0
                connection.execute(insert(counters).values(name=_EPOCH, value=value + 1))
            if not on:
                lifecycle.queue_facets(connection, select(voices.c.video_id).where(voices.c.recognised.is_not(None)))
                connection.execute(delete(voices))
        self._database.empty_log()

    def keep(self, video_id: str, folder: str, heard: Sequence[Voice], turns: Sequence[Turn]) -> None:
        """Store the voices of a run that is still wanted, if recognition is on, but for any that were once erased."""
        if not self.epoch():  # It is asked again below, and this spares most libraries the lock.
            return
        with self._database.writing() as connection:
            is_wanted = any(folder in run.folders.values() for run in load_unretired_runs(connection, video_id))
            if not (is_wanted and _epoch_if_on(connection)):
                return
            times = connection.scalars(select(erased_voices.c.time).filter_by(video_id=video_id)).all()
            erased = {turn.voice for turn in turns if any(turn.start <= time < turn.end for time in times)}
            connection.execute(delete(voices).filter_by(folder=folder))
            for voice in heard:
                if voice.number not in erased:
                    start, end = voice.sample
                    where = {"folder": folder, "number": voice.number, "video_id": video_id, "start": start, "end": end}
                    embedding = voice.embedding.astype("<f2").tobytes()
                    connection.execute(insert(voices).values(**where, seconds=voice.seconds, embedding=embedding))

    def count(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(voices)) or 0

    def of(self, folders: Collection[str]) -> list[KeptVoice]:
        return self._read(voices.c.folder.in_(folders))

    def examples(self) -> list[KeptVoice]:
        """Return every voice that a banner or an editor has named, in a video that all may know of."""
        anybody = SearchScope(viewer=Viewer(now=self._database.now()))
        return self._read((voices.c.name_folded > "") & is_readable(voices.c.video_id, anybody))

    def of_person(self, names: Collection[str]) -> list[KeptVoice]:
        """Return the voices that have one of some names, or have been recognised as having it."""
        folded = [fold(name) for name in names]
        return self._read(or_(voices.c.name_folded.in_(folded), voices.c.recognised_folded.in_(folded)))

    def mixed_with(self, names: Collection[str]) -> list[KeptVoice]:
        """Return the voices that are of several people or of nobody known, in the videos in which a person speaks."""
        is_theirs = named_ranges.c.name_folded.in_([fold(name) for name in names])
        speaks_in = select(named_ranges.c.video_id).where(named_ranges.c.kind == RangeKind.SPEAKING, is_theirs)
        return self._read(and_(voices.c.name == "", voices.c.video_id.in_(speaks_in)))

    def unnamed(self) -> Iterator[list[KeptVoice]]:
        """Yield, a batch at a time, every voice that no banner or editor has given a name."""
        query = select(voices).where(func.coalesce(voices.c.name, "") == "")
        with self._database.reading() as connection:
            for rows in connection.execute(query.execution_options(yield_per=_BATCH_SIZE)).partitions():
                yield [_kept_voice(row) for row in rows]

    def recognised(self, folder: str) -> dict[int, Naming]:
        """Return the names that the voices of one video have from others, by their numbers."""
        query = select(voices.c.number, voices.c.recognised).filter_by(folder=folder)
        with self._database.reading() as connection:
            return {number: from_json(Naming, naming) for number, naming in connection.execute(query) if naming}

    def name(self, names: Mapping[KeptVoice, str | None], affected_videos: Collection[str]) -> None:
        """Record what banners and editors now say of some voices, and queue the videos whose names that may change."""
        with self._database.writing() as connection:
            for voice, name in names.items():
                values = {"name": name, "name_folded": name and fold(name)}
                connection.execute(update(voices).where(_is(voice)).values(values | _NOT_RECOGNISED))
            dependants = voices.c.example_folder.in_({voice.folder for voice in names})
            lifecycle.queue_facets(connection, select(voices.c.video_id).where(dependants))
            _queue(connection, affected_videos)

    def recognise(self, examples: Mapping[KeptVoice, tuple[KeptVoice, Naming] | None]) -> None:
        """Record the example that each of some voices is the same as, with the name that this gives it."""
        with self._database.writing() as connection:
            for voice, match in examples.items():
                values: Mapping[str, object] = _NOT_RECOGNISED
                if match and connection.scalar(select(voices.c.number).where(_is(match[0]))):  # It may have gone since.
                    example, naming = match
                    named = {"recognised": to_json(naming), "recognised_folded": fold(naming.name)}
                    values = named | {"example_folder": example.folder}
                connection.execute(update(voices).where(_is(voice)).values(values))

    def erased_among(self, names: Collection[str]) -> set[str]:
        """Return those of some names whose voices are never kept, folded."""
        query = select(erased_people.c.name_folded).where(erased_people.c.name_folded.in_(map(fold, names)))
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def erase(self, names: Collection[str], theirs: Collection[KeptVoice]) -> None:
        """Erase some voices for good, and note that no voice with any of these names is to be kept."""
        with self._database.writing() as connection:
            for folded in {fold(name) for name in names}:
                connection.execute(delete(erased_people).filter_by(name_folded=folded))
                connection.execute(insert(erased_people).values(name_folded=folded))
            for voice in theirs:
                if connection.execute(delete(voices).where(_is(voice))).rowcount:
                    moment = {"video_id": voice.video_id, "time": sum(voice.sample) / 2}
                    connection.execute(delete(erased_voices).filter_by(**moment))
                    connection.execute(insert(erased_voices).values(moment))
            _queue(connection, {voice.video_id for voice in theirs})
        self._database.empty_log()

    def _read(self, condition: ColumnElement[bool]) -> list[KeptVoice]:
        with self._database.reading() as connection:
            return [_kept_voice(row) for row in connection.execute(select(voices).where(condition))]


def _epoch_if_on(connection: Connection) -> int:
    epoch = connection.scalar(select(counters.c.value).filter_by(name=_EPOCH)) or 0
    return epoch if epoch % 2 else 0


def _is(voice: KeptVoice) -> ColumnElement[bool]:
    return (voices.c.folder == voice.folder) & (voices.c.number == voice.number)


def _queue(connection: Connection, video_ids: Collection[str]) -> None:
    listed = list(video_ids)
    for start in range(0, len(listed), _BATCH_SIZE):
        lifecycle.queue_facets(connection, listed[start : start + _BATCH_SIZE])


def _kept_voice(row: Row[*tuple[Any, ...]]) -> KeptVoice:
    return KeptVoice(
        number=row.number,
        seconds=row.seconds,
        sample=(row.start, row.end),
        embedding=np.frombuffer(row.embedding, "<f2").astype(np.float32),
        folder=row.folder,
        video_id=row.video_id,
        name=row.name,
        recognised=row.recognised and from_json(Naming, row.recognised),
    )
