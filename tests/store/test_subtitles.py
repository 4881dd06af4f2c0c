"""Subtitle files that an editor has removed, in SQLite and in PostgreSQL."""

# ruff: noqa: F811

from dataclasses import replace

from rushes.store.catalog.history import Editor
from rushes.store.catalog.records import Lane, SubtitleFile
from rushes_services.api.editing.merge import merge_item
from tests.store.test_catalog import RECIPE, arrival, catalog, location  # noqa: F401

ANN = Editor("Ann")


def admit_with_sidecar(catalog, stem, text, gone=()):
    arriving = replace(arrival(f"/{stem}.mp4"), subtitles=[SubtitleFile(f"{stem}.srt", text)], gone=gone)
    return catalog.intake.admit(arriving, lambda *_: RECIPE, Lane.FRESH).video


def texts(catalog, video):
    return [file.data for file in catalog.subtitles.of(video.id)]


def removed_and_moved(catalog):
    video = admit_with_sidecar(catalog, "six", b"wrong")
    catalog.subtitles.change(video.id, ANN, [], ["six.srt"])
    return admit_with_sidecar(catalog, "renamed", b"wrong", gone=video.sources)


def test_a_removed_file_stays_away_when_its_video_moves_until_it_is_corrected(catalog):
    video = removed_and_moved(catalog)
    assert texts(catalog, video) == []
    admit_with_sidecar(catalog, "renamed", b"right")
    assert texts(catalog, video) == [b"right"]


def test_a_file_that_is_put_back_after_a_move_still_gives_way_to_its_correction(catalog):
    video = removed_and_moved(catalog)
    catalog.edits.undo(video.id, ANN, catalog.edits.next_to_undo(video.id, ANN).number, merge_item)
    assert texts(catalog, video) == [b"wrong"]
    admit_with_sidecar(catalog, "renamed", b"right")
    assert texts(catalog, video) == [b"right"]
