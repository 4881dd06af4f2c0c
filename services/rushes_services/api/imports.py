"""Imports a catalogue that a caller sends, and sums up what became of its rows."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import BinaryIO

from rushes.decoding import encoding_name
from rushes.errors import InvalidArgumentError, LimitError
from rushes.store.catalog.imports import Effect, Import, RowResult
from rushes.tables.catalogue import MAX_BYTES, BadRow, read_catalogue
from rushes.tables.dates import DateOrder
from rushes.typed_files import CodePage
from rushes.types.metadata import CatalogueRow
from rushes.v1 import archive_pb2 as pb
from rushes_services.api import requests
from rushes_services.api.editing.editors import calling_editor
from rushes_services.api.scopes import scope_for
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits, metrics

_BATCH_SIZE = 2000  # rows in one transaction
_MAX_LISTED_ROWS = 10_000
_MAX_TEXT_CHARACTERS = 300
_MAX_COLUMNS = 200


def import_table(
    app: AppContext, parts: Iterator[pb.ImportTableRequest], checkpoint: Callable[[], None]
) -> pb.ImportTableResponse:
    header = next(parts, pb.ImportTableRequest()).header
    limits.at_most(limits.PATH, header.name, "The table's name")
    limits.at_most(_MAX_COLUMNS, header.columns, "The request", "columns")
    path, response = PurePath(header.name or "The table"), pb.ImportTableResponse()
    order, code_page = _date_order(header.date_order), CodePage(_encoding(app, header), response.warnings.append)
    editor, zone = calling_editor(""), app.settings.time_zone
    editor = replace(editor, name=f"{editor.name}, importing {path.name[:100]}", client="")
    job = Import(app.catalog.database, editor, scope_for(app), str(path.parent), dry_run=header.dry_run)

    with tempfile.TemporaryFile() as file:
        _receive(parts, file, path.name)
        rows = read_catalogue(file, path.name, header.columns, order, code_page, response.warnings.append, zone)
        while batch := [_checked(row) for row in islice(rows, _BATCH_SIZE)]:
            checkpoint()
            results = iter(job.add([row for row in batch if isinstance(row, CatalogueRow)]))
            for row in batch:
                _count(response, row if isinstance(row, BadRow) else next(results))
    for effect in () if header.dry_run else Effect:
        metrics.IMPORTED_ROWS.labels(effect.name.lower()).inc(getattr(response, effect.name.lower()))
    return response


def _receive(parts: Iterator[pb.ImportTableRequest], file: BinaryIO, name: str) -> None:
    for part in parts:
        file.write(part.data)
        if file.tell() > MAX_BYTES:
            raise LimitError(f"{name} is past the limit of {MAX_BYTES // 2**20} MiB for a table. Import it in parts.")
    file.seek(0)


def _checked(row: CatalogueRow | BadRow) -> CatalogueRow | BadRow:
    if isinstance(row, BadRow):
        return row
    try:
        requests.check_text(row.metadata)
        limits.at_most(limits.PATH, row.file, "The file")
    except InvalidArgumentError as error:
        return BadRow(row.place, row.metadata.house_id or row.file, str(error))
    return replace(row, metadata=requests.kept_in_sight(row.metadata)) if row.metadata.embargo_until else row


def _count(response: pb.ImportTableResponse, result: RowResult | BadRow) -> None:
    if isinstance(result, BadRow):
        effect, place, name, text, video_id = Effect.REFUSED, result.place, result.name, result.cause, ""
    else:
        effect, place, text, video_id = result.effect, result.row.place, result.text, result.video_id
        name = result.row.metadata.house_id or result.row.file
        response.overruled += result.is_overruled
    setattr(response, effect.name.lower(), getattr(response, effect.name.lower()) + 1)
    listed = response.refusals if effect is Effect.REFUSED else response.changes
    if text and len(listed) < _MAX_LISTED_ROWS:
        shown = text if len(text) <= _MAX_TEXT_CHARACTERS else f"{text[:_MAX_TEXT_CHARACTERS]}…"
        listed.add(place=place, name=name[: limits.NAME], video_id=video_id, text=shown)


def _date_order(given: str) -> DateOrder | None:
    try:
        return DateOrder(given.lower()) if given else None
    except ValueError:
        raise InvalidArgumentError(f"The order of dates is {given[:40]!r}. Give dmy or mdy.") from None


def _encoding(app: AppContext, header: pb.TableHeader) -> str | None:
    try:
        return encoding_name(header.encoding) if header.encoding else app.settings.text_encoding
    except ValueError as error:
        raise InvalidArgumentError(f"The encoding is {header.encoding[:40]!r}: {error}.") from None
