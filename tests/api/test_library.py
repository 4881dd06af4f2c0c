import hashlib
import os
import shutil

import grpc
import numpy as np
import pytest
from PIL import Image, ImageDraw

from rushes import Filter, Metadata
from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.v1 import library_pb2 as pb
from rushes.v1.library_pb2_grpc import LibraryStub
from rushes.v1.video_pb2 import PROFILE_FULL, STATE_INDEXING, STATE_READY, Keyframe
from tests.footage import BIKES, BIKES_CUTS, CAR, black, scene, write
from tests.programs import eventually


def indexed(client, path, **options):
    answer = client.index(path, **options)
    return answer.outcome, client.wait(answer.video.id)


def stored(server):
    return [path for path in (server.data / "blobs").rglob("*") if path.is_file() and "models" not in path.parts]


def test_an_unchanged_moved_or_copied_file_is_recognised_and_not_worked_on(owner, tmp_path):
    _, video = indexed(owner, shutil.copy(CAR, tmp_path / "a.mp4"))
    (tmp_path / "new").mkdir()
    steps = [
        (lambda: tmp_path / "a.mp4", pb.OUTCOME_UNCHANGED, ["a.mp4"]),
        (lambda: (tmp_path / "a.mp4").rename(tmp_path / "b.mp4"), pb.OUTCOME_MOVED, ["b.mp4"]),
        (lambda: shutil.copy(CAR, tmp_path / "new/c.mp4"), pb.OUTCOME_COPY, ["b.mp4", "new/c.mp4"]),
    ]
    for act, outcome, paths in steps:
        answer = owner.index(act())
        assert (answer.outcome, answer.video.id, answer.video.state) == (outcome, video.id, STATE_READY)
        assert answer.video.paths == [str(tmp_path / path) for path in paths]
    assert [hit.path for hit in owner.search("a man in a car")] == [str(tmp_path / "b.mp4")]
    in_new = owner.search("a man in a car", where=Filter(folder=str(tmp_path / "new")))
    assert [hit.path for hit in in_new] == [str(tmp_path / "new/c.mp4")]


def test_a_change_of_one_byte_is_noticed_though_size_and_date_are_put_back(owner, tmp_path):
    path = shutil.copy(CAR, tmp_path / "a.mp4")
    _, old = indexed(owner, path)
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    outcome, new = indexed(owner, path)
    assert outcome == pb.OUTCOME_CHANGED
    assert [video.id for video in owner.videos()] == [old.id, new.id]


def test_a_renamed_video_keeps_its_id_and_title_though_a_new_file_at_its_old_name_is_met_first(owner, tmp_path):
    _, old = indexed(owner, shutil.copy(CAR, tmp_path / "news.mp4"), metadata=Metadata(title="Monday"))
    (tmp_path / "news.mp4").rename(tmp_path / "news_old.mp4")
    indexed(owner, write(tmp_path / "news.mp4", scene("bunny", 5)))
    answer = owner.index(tmp_path / "news_old.mp4")
    assert (answer.outcome, answer.video.id, answer.video.state) == (pb.OUTCOME_MOVED, old.id, STATE_READY)
    assert [(hit.path, hit.title) for hit in owner.search("a man in a car")] == [
        (str(tmp_path / "news_old.mp4"), "Monday")
    ]


def test_hits_follow_a_copy_once_the_original_has_gone(owner, tmp_path):
    for name in ("a.mp4", "b.mp4"):
        indexed(owner, shutil.copy(CAR, tmp_path / name))
    (tmp_path / "a.mp4").unlink()
    assert owner.index(tmp_path / "b.mp4").video.paths == [str(tmp_path / "b.mp4")]


def test_fields_cannot_be_piled_up_past_what_one_announcement_carries(owner):
    _, video = indexed(owner, CAR, metadata=Metadata(fields=dict.fromkeys("abcd", "x" * 10_000)))
    with pytest.raises(InvalidArgumentError, match="50,000 characters in all"):
        owner.update(video.id, Metadata(fields=dict.fromkeys("ef", "x" * 10_000)))


def test_overwriting_one_copy_keeps_the_video_at_its_other(owner, tmp_path):
    for name in ("a.mp4", "b.mp4"):
        _, video = indexed(owner, shutil.copy(CAR, tmp_path / name))
    indexed(owner, write(tmp_path / "a.mp4", scene("bunny", 5)))
    assert owner.video(video.id).paths == [str(tmp_path / "b.mp4")]


def test_asking_for_less_takes_nothing_away(owner):
    indexed(owner, CAR, profile="full")
    assert owner.index(CAR, profile="fast").video.profile == PROFILE_FULL


def test_a_deleted_video_is_gone_at_once_and_its_file_is_untouched(owner, scratch_server, tmp_path):
    _, video = indexed(owner, shutil.copy(CAR, tmp_path / "a.mp4"))
    (hit,) = owner.search("a man in a car")
    owner.delete(tmp_path / "a.mp4")
    assert owner.search("a man in a car", rank_all=True) == []
    for ask in (lambda: owner.video(video.id), lambda: owner.keyframe(hit.keyframe)):
        with pytest.raises(NotFoundError):
            ask()
    eventually(lambda: not stored(scratch_server))
    assert (tmp_path / "a.mp4").read_bytes() == CAR.read_bytes()


def test_an_upload_is_kept_once_and_goes_with_its_video(owner, scratch_server):
    video = owner.wait(owner.upload(CAR, name="../desk/car.mp4").video.id)
    assert (video.path, video.state) == ("../desk/car.mp4", STATE_READY)
    again = owner.upload(CAR, name="again.mp4")
    assert (again.video.id, again.outcome) == (video.id, pb.OUTCOME_COPY)
    assert [path.read_bytes() for path in stored(scratch_server) if path.name == "original"] == [CAR.read_bytes()]
    owner.delete("again.mp4")
    eventually(lambda: not stored(scratch_server))


def test_two_uploads_of_one_name_are_two_videos(owner):
    ids = {owner.upload(clip, name="news.mp4").video.id for clip in (CAR, BIKES)}
    assert {video.id for video in owner.videos()} == ids
    with pytest.raises(InvalidArgumentError, match="Several videos have the path news.mp4"):
        owner.delete("news.mp4")


@pytest.mark.parametrize(
    "promise",
    [{"size_bytes": 9}, {"size_bytes": 11}, {"size_bytes": 10, "sha256": hashlib.sha256(b"other").hexdigest()}, {}],
    ids=["too long", "cut short", "corrupt", "no size"],
)
def test_an_upload_that_is_not_what_it_promised_leaves_nothing(owner, scratch_server, promise):
    parts = [
        pb.UploadVideoRequest(header=pb.UploadHeader(name="a.mp4", **promise)),
        pb.UploadVideoRequest(data=bytes(10)),
    ]
    with pytest.raises(grpc.RpcError) as refusal:
        LibraryStub(grpc.insecure_channel(scratch_server.grpc)).UploadVideo(iter(parts))
    assert (refusal.value.code(), refusal.value.details()[:6]) == (grpc.StatusCode.INVALID_ARGUMENT, "a.mp4:")
    assert owner.is_empty()
    eventually(lambda: not stored(scratch_server))


def test_watching_shows_progress_that_only_rises(owner):
    seen = list(owner.watch(owner.index(BIKES).video.id))
    assert (seen[0].state, seen[-1].state, seen[-1].progress) == (STATE_INDEXING, STATE_READY, 1)
    assert [video.progress for video in seen] == sorted(video.progress for video in seen)


def test_shots_and_videos_page_across_chunks(owner, scratch_server):
    videos = [indexed(owner, clip)[1] for clip in (BIKES, CAR)]
    stub = LibraryStub(grpc.insecure_channel(scratch_server.grpc))
    first = stub.ListShots(pb.ListShotsRequest(video=videos[0].id, page_size=3))
    second = stub.ListShots(pb.ListShotsRequest(video=videos[0].id, page_size=3, page_token=first.next_page_token))
    assert [round(25 * shot.start) for shot in (*first.shots, *second.shots)] == [0, *BIKES_CUTS]
    assert not second.next_page_token
    first = stub.ListVideos(pb.ListVideosRequest(page_size=1))
    second = stub.ListVideos(pb.ListVideosRequest(page_size=1, page_token=first.next_page_token))
    assert ([*first.videos, *second.videos], second.next_page_token) == (videos, "")


def test_metadata_is_overlaid_unless_a_field_is_named_to_be_replaced(owner):
    _, video = indexed(owner, CAR, metadata=Metadata(title="Old", house_id="H1", fields={"desk": "a"}))
    owner.index(CAR, metadata=Metadata(title="New", fields={"rights": "b"}))
    assert owner.video(video.id).metadata == Metadata(title="New", house_id="H1", fields={"desk": "a", "rights": "b"})
    assert owner.update(video.id, Metadata(), replace=["fields", "title"]).metadata == Metadata(house_id="H1")


def test_an_all_black_video_says_that_it_cannot_be_found(owner, tmp_path):
    _, video = indexed(owner, write(tmp_path / "black.mp4", black(10)))
    assert (video.state, "Every frame is black" in video.warnings[0]) == (STATE_READY, True)


def test_a_pipe_is_refused_and_not_waited_on(owner, tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(BadMediaError, match="pipe.mp4: it is a folder, a pipe or a device"):
        owner.index(tmp_path / "pipe.mp4")


def test_only_keyframes_can_be_fetched(client):
    video = next(client.videos())
    folder = next(client.shots(video.id)).keyframes[0].name.rpartition("/")[0]
    for name in (f"{folder}/chunk-00000.json", f"{folder}/../../../../catalog.sqlite", f"{folder}/1.jpg"):
        with pytest.raises(NotFoundError):
            client.keyframe(Keyframe(name=name))


def test_a_clapperboard_in_the_middle_of_rushes_is_a_slate(owner, tmp_path):
    picture = Image.fromarray(scene("street", 1)[0]).resize((640, 360))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((160, 70, 480, 330), "black")
    for left in range(165, 440, 64):
        pen.polygon([(left + 20, 72), (left + 50, 72), (left + 30, 100), (left, 100)], "white")
        pen.polygon([(left, 104), (left + 30, 104), (left + 50, 132), (left + 20, 132)], "white")
    for top, words in ((145, "PROD."), (205, "SCENE 4    TAKE 2    ROLL 7"), (265, "DIRECTOR")):
        pen.text((175, top + 10), words, "white", font_size=22)
        pen.line((170, top + 50, 470, top + 50), "white", 3)
    board = np.stack([np.asarray(picture.reduce(2))] * 25)
    video = owner.wait(owner.index(write(tmp_path / "a.mp4", scene("car", 50), board, scene("bunny", 25))).video.id)
    assert [(cue.kind, cue.start, cue.end) for cue in owner.cues(video.id)] == [("slate", 2, 3)]
