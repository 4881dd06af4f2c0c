"""Lays a new rule of the settings over the videos that were in its folder, or from its channel, before it."""

import hashlib

from sqlalchemy import insert, select

from rushes.store.catalog import descriptions
from rushes.store.catalog.database import Database
from rushes.store.catalog.descriptions import Offer
from rushes.store.catalog.filters import video_conditions
from rushes.store.catalog.history import Editor
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.rows import load_metadata
from rushes.store.catalog.schema import counters, recordings, videos
from rushes.types.metadata import Metadata

_BATCH_SIZE = 1000


def apply_once(database: Database, name: str, folder: str, channel: str, controls: Metadata) -> None:
    """Apply a rule to its videos, unless this very rule has been applied before."""
    about = repr((folder, channel, descriptions.named_controls(controls)))
    marker = f"rule {hashlib.sha256(about.encode()).hexdigest()[:32]}"
    is_applied = select(counters.c.name).filter_by(name=marker)
    query = select(videos.c.id).where(*video_conditions(VideoFilter(folder=folder)))
    if channel:
        query = query.where(videos.c.id.in_(select(recordings.c.video_id).filter_by(channel=channel)))
    with database.reading() as connection:
        if connection.scalar(is_applied):
            return
        video_ids = connection.scalars(query).all()
    for start in range(0, len(video_ids), _BATCH_SIZE):
        with database.writing() as connection:
            saved = load_metadata(connection, video_ids[start : start + _BATCH_SIZE])
            offers = {video_id: Offer(old, _ruled(old, controls), {}) for video_id, old in saved.items()}
            descriptions.take(connection, offers, Editor(f"the rule {name}"), database.now())
    with database.writing() as connection:
        if not connection.scalar(is_applied):
            connection.execute(insert(counters).values(name=marker, value=1))


def _ruled(old: Metadata, controls: Metadata) -> Metadata:
    """Return a video's metadata with each of a rule's values for which it has none, and with the later embargo."""
    return old.overlaid(controls.overlaid(old.controls)).held_back_by(controls)
