"""Writes videos' metadata with all that follows from it, for any number of videos in a few statements."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from rushes.errors import InvalidArgumentError
from rushes.store.catalog import additions, listing_keys, restrictions, reuses
from rushes.store.catalog.rows import field_digest, from_json, to_json
from rushes.store.catalog.schema import fields, sources, videos
from rushes.text import fold
from rushes.text.keys import metadata_tokens
from rushes.text.names import name_terms
from rushes.text.terms import joined_terms
from rushes.types.metadata import Metadata

_MAX_FIELD_CHARACTERS = 50_000  # An announcement carries them, and must fit in one message.
_NO_CONTROLS = Metadata()


def check_size(metadata: Metadata) -> None:
    if sum(len(name) + len(value) for name, value in metadata.fields.items()) > _MAX_FIELD_CHARACTERS:
        raise InvalidArgumentError(
            f"A video's fields may hold {_MAX_FIELD_CHARACTERS:,} characters in all. Take some out."
        )


def write_metadata(connection: Connection, by_id: Mapping[str, Metadata]) -> None:
    """Replace the metadata of videos that exist."""
    if not by_id:
        return
    first_paths, copy_rows = {}, []
    copies = select(*sources.c["number", "video_id", "path"]).where(sources.c.video_id.in_(by_id))
    for number, video_id, path in sorted(connection.execute(copies), key=lambda row: -row.number):
        first_paths[video_id] = path
        copy_rows.append({"source": number} | listing_keys.source_keys(by_id[video_id], path))
    if copy_rows:
        connection.execute(update(sources).where(sources.c.number == bindparam("source")), copy_rows)

    video_rows, earlier = [], {}
    saved = select(*videos.c["id", "file_date", "controls"]).where(videos.c.id.in_(by_id))
    for video_id, file_date, controls in connection.execute(saved):
        earlier[video_id] = from_json(Metadata, controls) if controls else _NO_CONTROLS
        keys = listing_keys.sort_keys(by_id[video_id], first_paths.get(video_id, ""), file_date)
        video_rows.append({"video": video_id} | metadata_columns(by_id[video_id]) | keys)
    connection.execute(update(videos).where(videos.c.id == bindparam("video")), video_rows)

    connection.execute(delete(fields).where(fields.c.video_id.in_(by_id)))
    insert_fields(connection, by_id)
    additions.add_metadata(connection, by_id)
    _follow_controls(connection, earlier, by_id)


def _follow_controls(connection: Connection, earlier: Mapping[str, Metadata], by_id: Mapping[str, Metadata]) -> None:
    restricted, sources_of_rights = {}, []
    for video_id, old in earlier.items():
        new = by_id[video_id]
        if old.restriction != new.restriction:
            restricted[video_id] = new
        if old.rights != new.rights and (old.rights.is_inherited or new.rights.is_inherited):
            sources_of_rights.append(video_id)
    restrictions.write(connection, restricted)
    reuses.queue_sources(connection, sources_of_rights)


def metadata_columns(metadata: Metadata) -> dict[str, object]:
    """Return the values of a video's row that follow from its metadata alone."""
    check_size(metadata)
    has_controls = metadata.restriction or metadata.embargo_except or metadata.rights
    return {
        "controls": to_json(metadata.controls) if has_controls else None,
        "rights_status": metadata.rights.status,
        "title": metadata.title,
        "title_terms": name_terms([metadata.title]),
        "house_id": metadata.house_id,
        "house_id_folded": fold(metadata.house_id),
        "transmitted": str(metadata.transmission_date or ""),
        "terms": metadata_tokens(joined_terms(text for _, text in metadata.texts())),
    }


def insert_fields(connection: Connection, by_id: Mapping[str, Metadata]) -> None:
    rows = [
        {"video_id": video_id, "name": name, "value": value, "digest": field_digest(name, value)}
        for video_id, metadata in by_id.items()
        for name, value in metadata.fields.items()
    ]
    if rows:
        connection.execute(insert(fields), rows)
