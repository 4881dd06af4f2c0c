"""Objects, reuse, scenes and chapters, with the real services."""

import io
import shutil
import threading
from functools import partial
from time import sleep

import cv2
import grpc
import numpy as np
import pytest
from PIL import Image

from rushes import Box, Filter, Label, View, mark
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.v1.detectors_pb2 import DETECTOR_KIND_OBJECT, Job
from rushes.v1.search_pb2 import FindObjectRequest, FindReuseRequest
from rushes_services.handcrafted.keypoint_store import KeypointStore
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, HANDCRAFTED, INDEXER
from tests.footage import BUNNY, CAR, dissolve, frames, poster, scene, set_in, write
from tests.pipeline.rig import Rig


def view(picture, **box):
    Image.fromarray(picture).save(png := io.BytesIO(), "PNG")
    return View(image=png.getvalue(), box=Box(**box) if box else None)


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    moving = set_in(scene("bunny", 150), poster(), range(37, 112), x=20, y=40, scale=0.6, pace=2)
    turned = set_in(scene("car", 50), poster(1), range(50), x=130, y=150, scale=0.7, turn=80)
    write(folder / "gallery.mov", moving, turned, size=(960, 540), tags={"timecode": "10:00:00:00"})
    write(folder / "street.mp4", scene("street", 40), set_in(scene("car", 30), poster(), range(30)))
    Image.fromarray(set_in(scene("street", 1), poster(), [0], x=10, y=20)[0]).save(folder / "photo.png")
    return folder


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, footage, checkpoint):
    with Rig(data := tmp_path_factory.mktemp("indexed"), proxies="none") as rig:
        for name in ("gallery.mov", "photo.png"):
            rig.client.index(footage / name)
        rig.drain()
    return data


@pytest.fixture
def rig(indexed, tmp_path):
    with Rig(shutil.copytree(indexed, tmp_path / "data"), proxies="none") as rig:
        yield rig


def places(hits):
    return sorted((hit.path.rpartition("/")[2], round(25 * hit.start), round(25 * hit.end)) for hit in hits)


def test_an_object_is_found_from_its_first_frame_to_its_last_with_its_box_all_the_way(rig):
    hits = rig.client.find(view(set_in(scene("car", 1), poster(), [0])[0], x=80, y=30, width=160, height=120))
    assert places(hits) == [("gallery.mov", 37, 112), ("photo.png", 0, 1)]
    hit = next(hit for hit in hits if "gallery" in hit.path)
    assert (hit.timecode, len(hit.track) > 15) == ("10:00:01:12", True)
    for time, box in [(hit.keyframe.time, hit.box), *((one.time, one.box) for one in hit.track)]:
        expected = 3 * np.array([20 + 2 * (25 * time - 37), 40, 96, 72])
        assert [box.x, box.y, box.width, box.height] == pytest.approx(expected, abs=8)
    assert rig.client.keyframe(hit.keyframe).startswith(b"\xff\xd8")

    assert places(rig.client.find(view(poster()), view(poster(1)), where=Filter(min_duration=1))) == [
        ("gallery.mov", 37, 112),
        ("gallery.mov", 150, 200),
    ]
    assert rig.client.find(view(poster(2))) == []


def test_a_long_appearance_is_shown_by_the_frame_that_its_box_is_in(rig, tmp_path):
    street, scales = scene("street", 1), np.linspace(0.5, 1.3, 425)
    nearing = np.concatenate([set_in(street, poster(4), [0], x=40, y=10, scale=scale) for scale in scales])
    rig.client.index(write(tmp_path / "nearing.mp4", nearing))
    rig.drain(DECODE, DCNN, CASCADE, INDEXER, HANDCRAFTED)
    (hit,) = rig.client.find(view(poster(4)))
    assert hit.end - hit.start > 16
    assert hit.box.width == pytest.approx(160 * scales[round(25 * hit.keyframe.time)], abs=1.5)
    assert hit.box in [one.box for one in hit.track if one.time == hit.keyframe.time]


def test_what_cannot_be_found_or_searched_is_said(rig, footage):
    with pytest.raises(InvalidArgumentError, match="View 2: The picture has too little texture"):
        rig.client.find(view(poster()), view(np.zeros((90, 90, 3), np.uint8)))
    with pytest.raises(InvalidArgumentError, match="not inside the picture"):
        rig.client.find(view(poster(), x=100, y=0, width=100, height=50))
    rig.client.index(footage / "street.mp4", profile="fast")
    rig.drain()
    assert len(rig.client.find(view(poster()), on_warning=(warnings := []).append)) == 2
    assert "1 of the videos were not searched" in warnings[0]


def test_objects_outlive_their_index_and_their_master_but_not_their_video(rig, footage, tmp_path):
    video = rig.client.index(shutil.copy(footage / "street.mp4", tmp_path)).video
    rig.drain()
    assert ("street.mp4", 40, 70) in (before := places(rig.client.find(view(poster()))))
    (tmp_path / "street.mp4").unlink()
    shutil.rmtree(next(rig.app.settings.data.glob("keypoints-*")))
    assert places(rig.client.find(view(poster()))) == before
    rig.client.delete(video.id)
    rig.reconciler.sweep()
    assert places(rig.client.find(view(poster()))) == before[:2]
    assert not rig.app.blobs.keys(f"videos/{video.id}")


@pytest.mark.parametrize(
    "reached",
    [[], [DECODE, DCNN, CASCADE, INDEXER], [DECODE, DCNN, CASCADE, INDEXER, HANDCRAFTED]],
    ids=["later", "indexed", "plated"],
)
def test_a_saved_object_tags_the_library_and_any_video_on_its_way(rig, footage, reached):
    video = rig.client.index(footage / "street.mp4").video
    for stage in reached:
        rig.drain(stage)
    job = rig.client.save_object("The Poster", view(poster()))
    rig.do_jobs()
    assert rig.client.wait_for_job(job.number).state == Job.STATE_DONE
    rig.drain()
    expected = [("gallery.mov", 37, 112), ("photo.png", 0, 1), ("street.mp4", 40, 70)]
    assert places(rig.client.search(saved_object="the poster")) == expected
    (tag,) = rig.client.occurrences(video.id)
    (annotation,) = rig.client.annotations(video.id, "object", "event")
    assert (annotation.track, annotation.text, annotation.box) == ("object", tag.name, tag.hit.box)
    assert (tag.name, tag.kind, round(tag.hit.box.x / 4)) == ("The Poster", DETECTOR_KIND_OBJECT, 20)
    assert [one.name for one in rig.client.matches(after=0, follow=False)] == ["The Poster"]
    assert places(rig.client.search("bicycles in a street THEN object:the poster")) == [("street.mp4", 0, 70)]
    rig.client.delete_detector("the poster", kind="object")
    with pytest.raises(NotFoundError, match="no object"):
        rig.client.search(saved_object="the poster")


def test_marks_correct_a_saved_object_under_any_later_name(rig):
    rig.client.save_object("The Poster", view(poster()), must_be_new=True)
    rig.do_jobs()
    with pytest.raises(ConflictError, match="already an object"):
        rig.client.save_object("the poster", view(poster(1)), must_be_new=True)
    photo, gallery = sorted(rig.client.search(saved_object="the poster"), key=lambda hit: hit.end)
    missed = Label(video=gallery.video_id, start="10:00:07:00")
    rig.client.teach("the poster", [mark(gallery, right=False), missed], kind="object")
    rig.do_jobs()
    rig.client.rename_detector("the poster", "Artwork", kind="object")
    rig.client.reindex(gallery.video_id, from_scratch=True)
    rig.drain()
    assert places(rig.client.search(saved_object="artwork")) == [("gallery.mov", 150, 200), *places([photo])]

    rig.client.teach("artwork", removed=rig.client.labels("artwork", kind="object"), kind="object")
    rig.do_jobs()
    assert places(rig.client.search(saved_object="artwork")) == places([gallery, photo])


def test_a_new_video_is_searched_for_saved_objects_without_listing_the_library(indexed, footage, tmp_path, monkeypatch):
    as_if_videos_were_long = partial(KeypointStore, frames_per_segment=1)
    monkeypatch.setattr("rushes_services.handcrafted.keypoint_index.KeypointStore", as_if_videos_were_long)
    with Rig(shutil.copytree(indexed, tmp_path / "data"), proxies="none") as rig:
        rig.client.save_object("The Poster", view(poster()))
        rig.do_jobs()
        monkeypatch.delattr("rushes.store.catalog.runs.Runs.finished_folders")
        video = rig.client.index(footage / "street.mp4").video
        rig.drain()
        assert places(one.hit for one in rig.client.occurrences(video.id)) == [("street.mp4", 40, 70)]


def test_reused_footage_is_lined_up_and_another_take_is_passed_over(rig, tmp_path):
    car, bunny = frames(CAR), frames(BUNNY)
    cropped = np.array([cv2.resize(picture[15:165, 30:290], (320, 180)) for picture in car[10:50]])
    captioned = bunny[70:130].copy()
    captioned[:, 140:170] = 30
    videos = {"source": (car[:55], bunny[60:]), "copy": (captioned, cropped), "other take": (car[65:],)}
    for name, shots in videos.items():
        rig.client.index(write(tmp_path / f"{name}.mp4", *shots, crf="28"))
    rig.client.delete(next(video.id for video in rig.client.videos() if "gallery" in video.path))
    rig.drain()
    found = list(rig.client.reuse(tmp_path / "source.mp4"))
    assert [one.hit.path for one in found] == [str(tmp_path / "copy.mp4")] * 2
    frame_numbers = 25 * np.array([(one.start, one.end, one.hit.start, one.hit.end) for one in found])
    assert frame_numbers == pytest.approx(np.array([(10, 50, 60, 100), (65, 125, 0, 60)]), abs=1.01)
    (tmp_path / "copy.mp4").unlink()
    assert list(rig.client.reuse(tmp_path / "source.mp4", on_warning=(warnings := []).append)) == []
    assert "copy.mp4 may hold some of this footage" in warnings[0]


@pytest.mark.parametrize("search", ["appearances", "copies"])
def test_a_search_that_finds_nothing_for_long_ends_when_its_caller_goes(rig, footage, monkeypatch, search):
    ended = threading.Event()

    def find_nothing_for_a_minute(*_):
        try:
            for _step in range(6000):
                sleep(0.01)
                yield []
        finally:
            ended.set()

    monkeypatch.setattr(f"rushes_services.handcrafted.service.{search}", find_nothing_for_a_minute)
    stub = rig.client._search
    if search == "copies":
        answers = stub.FindReuse(FindReuseRequest(video=str(footage / "gallery.mov")), timeout=2)
    else:
        answers = stub.FindObject(FindObjectRequest(views=[view(poster())]), timeout=2)
    with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
        list(answers)
    assert ended.wait(20)


def test_a_still_is_lined_up_by_its_start_and_lasts_its_whole_shot_with_no_master(rig, tmp_path):
    held = set_in(scene("street", 1), poster(4), [0]).repeat(200, axis=0)
    for name, quality in (("one", "20"), ("other", "26")):
        rig.client.index(write(tmp_path / f"{name}.mp4", held, crf=quality))
    rig.drain()
    assert [(one.start, one.end, one.hit.start) for one in rig.client.reuse(tmp_path / "one.mp4")] == [(0, 8, 0)]
    (tmp_path / "one.mp4").unlink()
    assert places(rig.client.find(view(poster(4)))) == [("one.mp4", 0, 200), ("other.mp4", 0, 200)]


def test_a_video_of_one_shot_has_one_scene_and_one_chapter(rig, footage):
    outline = rig.client.outline(footage / "photo.png")
    assert [(one.start, one.end) for one in (*outline.scenes, *outline.chapters)] == [(0, 0.04)] * 2
    assert rig.client.keyframe(outline.chapters[0].keyframe)


def test_scenes_are_searched_and_a_profile_finds_the_chapters(rig, tmp_path):
    def item(name, banner):
        close = np.array([cv2.resize(picture[10:150, 40:290], (320, 180)) for picture in scene(name, 110)[60:]])
        return np.concatenate(
            [scene(name, 55), set_in(close, poster(5), range(3, 48 * banner), x=10, y=120, scale=0.42)]
        )

    bumper = set_in(np.full((40, 180, 320, 3), 60, np.uint8), poster(5), range(40))
    middle = dissolve(dissolve(item("car", True), item("street", False), 12), item("bunny", True), 12)
    video = rig.client.index(write(tmp_path / "show.mp4", item("bunny", False), bumper, middle, size=(640, 360))).video
    rig.drain()
    assert rig.client.outline(video.id).basis == "scenes"
    hits = rig.client.search("a man talking in a car", by="scene", where=Filter(folder=str(tmp_path)))
    assert [(hit.start, hit.end) for hit in hits] == [(5.8, pytest.approx(9.76, abs=0.15))]

    rig.client.save_programme("The Show", bumper=view(poster(5)))
    rig.client.reindex(video.id)
    rig.drain()
    outline = rig.client.outline(video.id)
    assert (outline.basis, [one.start for one in outline.chapters]) == (
        "profile",
        pytest.approx([0, 4.2, 13.48], abs=0.15),
    )
    assert "cartoon" in outline.chapters[2].title.lower()
    with pytest.raises(InvalidArgumentError, match="too little texture"):
        rig.client.save_programme("Blank", banner=view(np.zeros((90, 90, 3), np.uint8)))
    assert [one.name for one in rig.client.programmes()] == [rig.client.delete_programme("the show").name]
