"""Takes a catalogue's rows into the library. A row describes the videos that it matches, or else makes a record."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import Connection, delete, insert, update

from rushes.errors import InvalidArgumentError
from rushes.store.catalog import deliveries, descriptions, history, listing_keys, restrictions
from rushes.store.catalog.database import Database
from rushes.store.catalog.descriptions import Offer
from rushes.store.catalog.history import Editor
from rushes.store.catalog.matchmaking import Candidate, Candidates, best_by_path
from rushes.store.catalog.metadata import check_size, insert_fields, metadata_columns
from rushes.store.catalog.rows import load_metadata
from rushes.store.catalog.schema import NO_DATE, changes, sources, videos
from rushes.text import fold
from rushes.types.dates import DateSource
from rushes.types.metadata import CatalogueRow, Metadata
from rushes.types.search import SearchScope


class Effect(Enum):
    CREATED = auto()
    CHANGED = auto()
    UNCHANGED = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class RowResult:
    row: CatalogueRow
    effect: Effect
    text: str = ""  # what changes, or why it was refused
    video_id: str = ""
    is_overruled: bool = False  # Some value of it gives way to an editor's.


class Import:
    """One table's import. It is given a batch of rows at a time, and each batch is one transaction."""

    def __init__(self, database: Database, editor: Editor, scope: SearchScope, folder: str, *, dry_run: bool) -> None:
        """`folder` is the table's own, from which its relative paths may lead."""
        self._database, self._editor, self._scope = database, editor, scope
        self._folder, self._dry_run = folder, dry_run
        self._described_by: dict[str, str] = {}  # for each video that had a row, the place of that

    def add(self, rows: Sequence[CatalogueRow]) -> list[RowResult]:
        with self._database.reading() if self._dry_run else self._database.writing() as connection:
            house_ids, files = (row.metadata.house_id for row in rows), (row.file for row in rows)
            candidates = Candidates(connection, house_ids, files, self._scope)
            matched = [self._matches(row, candidates) for row in rows]
            batch = _Batch(connection, [each.id for matches in matched for each in matches])
            results = []
            for row, matches in zip(rows, matched, strict=True):
                try:
                    results.append(self._plan(batch, row, matches))
                except InvalidArgumentError as error:
                    results.append(RowResult(row, Effect.REFUSED, str(error)))
            if not self._dry_run:
                batch.write(self._editor, self._database.now())
        return results

    def _matches(self, row: CatalogueRow, candidates: Candidates) -> list[Candidate]:
        house_id = row.metadata.house_id
        of_house_id = candidates.with_house_id(house_id)
        # Two tapes' files may have the same name, so a record is never taken for that of another house id.
        named = [
            each
            for each in candidates.with_file(row.file)
            if not (each.is_record and house_id) or each.house_id in ("", fold(house_id))
        ]
        of_file = best_by_path([each for each in named if each in of_house_id], row.file, self._folder)
        if row.shares_house_id:
            matches = of_file or best_by_path(named, row.file, self._folder)
        elif any(not each.is_record for each in of_house_id):
            matches = of_house_id
        else:  # Its video may have come before its house id was known.
            with_media = [each for each in named if not (each.is_record or (of_house_id and each.house_id))]
            videos_found = best_by_path(with_media, row.file, self._folder) or candidates.named_after(house_id)
            records = of_house_id or best_by_path([each for each in named if each.is_record], row.file, self._folder)
            matches = videos_found + records
        return matches

    def _plan(self, batch: "_Batch", row: CatalogueRow, matches: list[Candidate]) -> RowResult:
        if row.is_repeat:
            return RowResult(row, Effect.UNCHANGED)
        with_media = [each for each in matches if not each.is_record]
        records = [each for each in matches if each.is_record]
        targets = with_media or records
        if not targets:
            check_size(row.metadata)
            record_id = batch.create(row)
            text = f"A new record: {Offer.of(Metadata(), row.metadata, ()).summary}"
            return RowResult(row, Effect.CREATED, text, "" if self._dry_run else record_id)
        self._check(row, targets)

        joined = records[0] if with_media and len(records) == 1 else None
        offers = {each.id: batch.offer(each.id, row.metadata, joined) for each in targets}
        self._described_by |= dict.fromkeys(offers, row.place)
        batch.offers |= offers
        texts = [offer.summary for offer in offers.values()]
        is_changed = any(offer.wanted != offer.saved for offer in offers.values())
        if joined:
            batch.joined[joined.id] = targets[0].id
            texts.insert(0, f"takes the place of the record {joined.id}")
        elif not with_media and row.file and row.file not in records[0].paths:
            batch.awaited_files[records[0].id] = row.file
            texts.insert(0, f"file: “{row.file}”")
        is_changed |= bool(joined) or targets[0].id in batch.awaited_files
        effect = Effect.CHANGED if is_changed else Effect.UNCHANGED
        is_overruled = any(offer.overruled for offer in offers.values())
        return RowResult(row, effect, "; ".join(dict.fromkeys(filter(None, texts))), targets[0].id, is_overruled)

    def _check(self, row: CatalogueRow, targets: list[Candidate]) -> None:
        house_id = fold(row.metadata.house_id)
        if len(targets) > 1 and not all(house_id and each.house_id == house_id for each in targets):
            paths = " and ".join(each.paths[0] for each in targets[:2])
            raise InvalidArgumentError(
                f"It could mean {len(targets):,} videos, such as {paths}. Give its file's folder."
            )
        for each in targets:
            if each.id in self._described_by:
                raise InvalidArgumentError(f"It means the same video as {self._described_by[each.id]}. Keep one.")


class _Batch:
    """What one transaction is to write."""

    def __init__(self, connection: Connection, video_ids: Sequence[str]) -> None:
        self._connection = connection
        self._saved = load_metadata(connection, video_ids)
        self._typed = history.typed_values(connection, video_ids)
        self._new: dict[str, CatalogueRow] = {}
        self._ids = _neighbouring_ids()
        self.offers: dict[str, Offer] = {}
        self.awaited_files: dict[str, str] = {}  # by record
        self.joined: dict[str, str] = {}  # for a record, the video that takes its place

    def create(self, row: CatalogueRow) -> str:
        record_id = next(self._ids)
        self._new[record_id] = row
        return record_id

    def offer(self, video_id: str, given: Metadata, joined: Candidate | None) -> Offer:
        """Return what a video takes of a row. What an editor has cleared stays clear, as that is their work too."""
        if joined:
            of_record = self._saved[joined.id]
            given = Offer.of(of_record, given, self._typed[joined.id]).wanted
        offer = Offer.of(self._saved[video_id], given, self._typed[video_id])
        check_size(offer.wanted)
        return offer

    def write(self, editor: Editor, now: float) -> None:
        connection = self._connection
        for record_id, path in self.awaited_files.items():
            keys = listing_keys.source_keys(self._saved[record_id], path)
            connection.execute(update(sources).filter_by(video_id=record_id).values(path=path, **keys))
        for record_id, video_id in self.joined.items():
            connection.execute(update(changes).filter_by(video_id=record_id).values(video_id=video_id))
            was_held = connection.scalar(delete(videos).filter_by(id=record_id).returning(videos.c.is_held))
            if was_held:
                connection.execute(update(videos).filter_by(id=video_id).values(is_held=True))
            deliveries.add_deletion(connection, record_id, "", self._saved[record_id].house_id, now)
        descriptions.take(connection, self.offers, editor, now)
        if self._new:
            self._insert_records(now)

    def _insert_records(self, now: float) -> None:
        video_rows, source_rows = [], []
        for record_id, row in self._new.items():
            keys = metadata_columns(row.metadata) | listing_keys.sort_keys(row.metadata, row.file, NO_DATE)
            video_rows.append({"id": record_id, "fingerprint": f"record:{record_id}"} | keys)
            source_rows.append(
                {"video_id": record_id, "path": row.file} | listing_keys.source_keys(row.metadata, row.file)
            )
        no_media = {"size": 0, "run_id": "", "file_date": NO_DATE, "date_source": DateSource.NONE, "copies": 1}
        self._connection.execute(insert(videos).values(created=now, **no_media), video_rows)
        self._connection.execute(insert(sources).values(uri="", stamp="", uploaded=False, replaced=True), source_rows)
        by_id = {record_id: row.metadata for record_id, row in self._new.items()}
        insert_fields(self._connection, by_id)
        restrictions.write(self._connection, {key: metadata for key, metadata in by_id.items() if metadata.restriction})


def _neighbouring_ids() -> Iterator[str]:
    """Yield new ids that begin alike. Random ones would each change a page of their own in every index."""
    while True:
        start = secrets.token_hex(8)[:-3]
        yield from (f"{start}{number:03x}" for number in range(16**3))
