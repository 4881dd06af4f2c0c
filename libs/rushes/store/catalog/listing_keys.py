"""Works out the columns by which videos are found and sorted. They all follow from other columns."""

from datetime import date

from sqlalchemy import Connection, select, update

from rushes.store.catalog.rows import load_metadata
from rushes.store.catalog.schema import sources, videos
from rushes.text.names import file_stem, name_terms, sort_name
from rushes.types.metadata import Metadata


def source_keys(metadata: Metadata, path: str) -> dict[str, str]:
    """Return the keys of one of a video's copies."""
    return {"name_terms": name_terms([metadata.title, metadata.house_id, path]), "stem": file_stem(path)}


def sort_keys(metadata: Metadata, first_path: str, file_date: date) -> dict[str, object]:
    transmitted = metadata.transmission_date
    return {
        "sort_name": sort_name(metadata.title, first_path or metadata.house_id),
        "date": transmitted.first if transmitted else file_date,
        "last_date": transmitted.last if transmitted else file_date,
    }


def update_sort_keys(connection: Connection, video_id: str) -> None:
    """Call this when a video's file date or its first copy has changed."""
    first_path = select(sources.c.path).filter_by(video_id=video_id).order_by(sources.c.number).limit(1)
    file_date = connection.execute(select(videos.c.file_date).filter_by(id=video_id)).scalar_one()
    keys = sort_keys(load_metadata(connection, [video_id])[video_id], connection.scalar(first_path) or "", file_date)
    connection.execute(update(videos).where(videos.c.id == video_id).values(keys))
