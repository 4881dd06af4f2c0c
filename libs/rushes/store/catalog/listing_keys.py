"""Keeps up to date the columns by which videos are found by name, and sorted. They all follow from other columns."""

from sqlalchemy import Connection, bindparam, func, select, update

from rushes.store.catalog.schema import sources, videos
from rushes.text.names import name_terms, sort_name


def source_terms(connection: Connection, video_id: str, path: str) -> str:
    """Return the `name_terms` of a video's copy."""
    return name_terms([*_title_and_house_id(connection, video_id), path])


def update_name_terms(connection: Connection, video_id: str) -> None:
    """Call this when a video's title or house id has changed."""
    title, house_id = _title_and_house_id(connection, video_id)
    connection.execute(update(videos).where(videos.c.id == video_id).values(title_terms=name_terms([title])))
    rows = []
    for number, path in connection.execute(select(sources.c.number, sources.c.path).filter_by(video_id=video_id)):
        rows.append({"source": number, "name_terms": name_terms([title, house_id, path])})
    if rows:
        connection.execute(update(sources).where(sources.c.number == bindparam("source")), rows)


def update_sort_keys(connection: Connection, video_id: str) -> None:
    """Call this when a video's title, one of its dates or its first copy has changed."""
    title, _ = _title_and_house_id(connection, video_id)
    first_path = select(sources.c.path).filter_by(video_id=video_id).order_by(sources.c.number).limit(1)
    keys = {
        "sort_name": sort_name(title, connection.scalar(first_path) or ""),
        "date": func.coalesce(videos.c.transmission_date, videos.c.file_date),
    }
    connection.execute(update(videos).where(videos.c.id == video_id).values(keys))


def _title_and_house_id(connection: Connection, video_id: str) -> tuple[str, str]:
    title, house_id = connection.execute(select(videos.c.title, videos.c.house_id).filter_by(id=video_id)).one()
    return title, house_id
