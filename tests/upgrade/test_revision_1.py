"""A library of catalog revision 1, in today's code.

revision-1.tar.gz holds `data`, as commit bc043ae left it, and the `footage` that it indexed at /media/footage. That is
made of `tests.footage.scene`s of a second each: monday.mov is street and car, from 10:00:00:00; tuesday.mp4 is bunny
and street; still.jpg is bunny; and driver.mp4 is car. With that commit on PYTHONPATH, and `--data /media/data`:

    rushes concepts add ours.csv    # our mascot,a big grey cartoon rabbit,Buck,animals
    rushes index /media/footage/news/monday.mov --title "Six O'Clock: Straße" --house-id N-17 --date 2019-05-01 \
        --field Desk=Köln
    rushes index /media/footage

Then driver.mp4 was uploaded to `rushes serve`, in the fast profile and with the house id U-1, and server.json was
deleted. Never make it again with later code. The hits that are expected here are those which that commit gave.
"""

import io

import pytest
from PIL import Image

from rushes import Client, Filter
from tests.footage import scene, write
from tests.programs import eventually, rushes, serving
from tests.upgrade.archives import unpack

MONDAY, TUESDAY = "/media/footage/news/monday.mov", "/media/footage/news/tuesday.mp4"
STILL, UPLOAD = "/media/footage/still.jpg", "driver.mp4"
IN_A_CAR = {(UPLOAD, "00:00:00:00"), (MONDAY, "10:00:01:00")}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    return unpack("revision-1", tmp_path_factory.mktemp("revision-1"))


@pytest.fixture(scope="module")
def old(unpacked, checkpoint):
    """The tests that share this library change nothing in it."""
    with serving(unpacked / "data") as server, Client(server.grpc) as client:
        yield client


@pytest.fixture
def own(tmp_path, checkpoint):
    """The same library, for one test alone, with its folder."""
    settings = {"RUSHES_MEDIA_FOLDERS": str(unpack("revision-1", tmp_path) / "footage")}
    with serving(tmp_path / "data", env=settings) as server, Client(server.grpc) as client:
        yield client, tmp_path


def places(hits):
    return {(hit.path, hit.timecode) for hit in hits}


def size(jpeg):
    return Image.open(io.BytesIO(jpeg)).size


def test_every_video_is_listed_and_shown_with_its_metadata_and_shots(old, unpacked):
    listed = rushes("--data", unpacked / "data", "list", "--json").lines
    assert [(one["path"], one["state"]) for one in listed] == [
        (path, "ready") for path in (MONDAY, STILL, TUESDAY, UPLOAD)
    ]
    (video,) = rushes("--data", unpacked / "data", "show", MONDAY, "--json").lines
    assert video["metadata"] == {
        "title": "Six O'Clock: Straße",
        "house_id": "N-17",
        "transmission_date": "2019-05-01",
        "fields": {"Desk": "Köln"},
        "embargo_until": "",
        "embargo_except": [],
        "restrict_to": [],
    }
    assert [(shot["timecode"], shot["concepts"][0]["name"]) for shot in video["shots"]] == [
        ("10:00:00:00", "barricade"),
        ("10:00:01:00", "medium shot"),
    ]
    assert Image.open(video["shots"][1]["keyframes"][0]["path"]).size == (320, 180)


def test_searches_find_what_they_found(old):
    assert places(hits := old.search("a man in a car")) == IN_A_CAR
    assert size(old.keyframe(hits[0].keyframe)) == (320, 180)
    assert [hit.path for hit in old.search(concept="rabbit")] == [TUESDAY]
    assert [hit.path for hit in old.search("a cartoon rabbit", by="video")] == [STILL, TUESDAY]
    for where in (Filter(fields={"desk": "KÖLN"}), Filter(to_date="2019-05-01"), Filter(folder="/media/footage/news")):
        assert [hit.path for hit in old.search("a man in a car", where=where)] == [MONDAY]


def test_its_own_concept_is_kept(old):
    assert [(one.name, one.synonyms) for one in old.concepts() if not one.built_in] == [("our mascot", ["Buck"])]
    assert [hit.path for hit in old.search(concept="our mascot")] == [TUESDAY, STILL]


def test_every_video_gains_a_poster_and_can_be_found_by_its_metadata(old):
    eventually(lambda: all(video.poster.name for video in old.videos()), 10)
    assert {size(old.keyframe(video.poster)) for video in old.videos()} == {(320, 180)}
    (hit,) = old.search("Köln", sources=["metadata"])
    assert (hit.path, size(old.keyframe(hit.keyframe))) == (MONDAY, (320, 180))


def test_shots_are_exported_in_the_timecode_of_the_source(old):
    edl = b"".join(old.export(MONDAY, "edl")).decode()
    assert ("10:00:00:00 10:00:01:00" in edl, "10:00:01:00 10:00:02:00" in edl) == (True, True)


def test_videos_can_be_deleted_added_and_indexed_again(own):
    old, unpacked = own
    still = old.delete(STILL, erase=True)
    eventually(lambda: not (unpacked / "data/blobs/videos" / still.id).exists(), 10)
    new = write(unpacked / "footage/wednesday.mp4", scene("bunny", 25)[::-1])
    old.wait(old.index(new, profile="fast").video.id)
    assert {hit.path for hit in old.search(concept="our mascot")} == {TUESDAY, str(new)}

    moved, known = unpacked / "footage/news/monday.mov", old.video(MONDAY)
    assert old.index(moved).video.id == known.id
    done = rushes("--data", unpacked / "data", "reindex", "--json", status=1).lines
    # Tuesday's master is nowhere that the library knows of, so its old results go on serving.
    assert {one["path"]: one["state"] for one in done} == {
        str(moved): "ready",
        TUESDAY: "blocked",
        UPLOAD: "ready",
        str(new): "ready",
    }
    assert places(old.search("a man in a car")) == {(UPLOAD, "00:00:00:00"), (str(moved), "10:00:01:00")}
    assert {hit.path for hit in old.search(concept="our mascot")} == {TUESDAY, str(new)}
    assert (old.video(moved).metadata, bool(old.outline(moved).scenes)) == (known.metadata, True)
