"""A path is only where a video was last seen."""

import os
import shutil
import threading

import pytest
from sqlalchemy import event
from sqlalchemy.pool import Pool

from rushes import Clip, Filter, Metadata
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.store.catalog.records import Lane
from rushes.store.files import LocalFile
from rushes.v1 import library_pb2 as pb
from rushes.v1.library_pb2_grpc import LibraryStub
from rushes.v1.video_pb2 import STATE_READY, Playback
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.cli.library import find_video
from tests.footage import CAR, scene, write
from tests.pipeline.rig import Rig, srt
from tests.programs import eventually


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data", speech_model="none", entity_model="none") as rig:
        yield rig


@pytest.fixture
def drop(tmp_path):
    for name in ("drop", "archive"):
        (tmp_path / name).mkdir()
    return tmp_path / "drop"


def index(rig, path, **options):
    answer = rig.client.index(path, **options)
    rig.drain()
    rig.reconciler.sweep()
    return answer.outcome, rig.client.video(answer.video.id)


def subtitles(rig, video):
    return sorted(line.text for line in rig.client.lines(video.id) if line.source == "subtitle")


def linked_file(rig, video):
    xml = b"".join(rig.client.export_clips([Clip(video=video.id, start=0, end=0.2)], "xml")).decode()
    return xml.partition("<pathurl>")[2].partition("<")[0]


def played(rig, video):
    request = pb.ReadProxyRequest(video=video.id, or_original=True)
    with rig.client._calling():
        return b"".join(piece.data for piece in LibraryStub(rig.client._connection.channel).ReadProxy(request))


def test_tuesdays_programme_does_not_remove_mondays(rig, drop, tmp_path):
    six = write(drop / "six.mxf", scene("bunny", 25), codec="mpeg2video", b="2M")
    srt(drop / "six.srt", "It is Monday.")
    _, monday = index(rig, six, metadata=Metadata(title="Monday"))
    proxy = b"".join(rig.client.read_proxy(monday.id))
    six.rename(tmp_path / "archive/monday.mxf")
    write(six, scene("car", 25), codec="mpeg2video", b="2M")
    srt(drop / "six.srt", "It is Tuesday.")
    outcome, tuesday = index(rig, six)
    rig.wait(365 * 86400)
    rig.reconciler.wind_up()

    assert (outcome, tuesday.metadata.title, rig.client.video(six).id) == (pb.OUTCOME_CHANGED, "", tuesday.id)
    assert [(video.id, video.path_reused) for video in rig.client.videos()] == [(monday.id, True), (tuesday.id, False)]
    assert [(hit.video_id, hit.path_reused) for hit in rig.client.search("a rabbit")] == [(monday.id, True)]
    assert (subtitles(rig, monday), b"".join(rig.client.read_proxy(monday.id))) == (["It is Monday."], proxy)
    assert (linked_file(rig, monday), linked_file(rig, tuesday)[-len(str(six)) :]) == ("six.mxf", str(six))

    outcome, back = index(rig, tmp_path / "archive/monday.mxf")
    assert (outcome, back.id, back.paths) == (pb.OUTCOME_MOVED, monday.id, [str(tmp_path / "archive/monday.mxf")])
    assert (back.path_reused, subtitles(rig, back)) == (False, ["It is Monday."])


def test_a_path_that_only_several_earlier_videos_had_names_none_of_them(rig, drop):
    ids = [rig.client.index(write(drop / "six.mp4", scene(name, 5))).video.id for name in ("bunny", "car", "street")]
    rig.client.delete(drop / "six.mp4")
    with pytest.raises(InvalidArgumentError, match="Several videos") as refusal:
        rig.client.delete(drop / "six.mp4")
    assert [video_id in str(refusal.value) for video_id in ids] == [True, True, False]
    rig.client.delete(ids[0])
    with pytest.raises(InvalidArgumentError, match=f"name its id, {ids[1]}"):
        rig.client.delete(drop / "six.mp4")
    assert rig.client.video(drop / "six.mp4").id == ids[1]


@pytest.mark.parametrize("mondays", [["It is Monday."], []], ids=["over Monday's", "where there were none"])
@pytest.mark.parametrize("early_by", [10, 3600], ids=["just before Tuesday's", "a correction long before"])
def test_subtitles_that_arrive_before_their_programme_are_not_left_to_the_last(rig, drop, mondays, early_by):
    six = write(drop / "six.mp4", scene("bunny", 25))
    for text in mondays:
        srt(drop / "six.srt", text)
    _, monday = index(rig, six)
    rig.wait(86400)
    Ingestor(rig.app).notice(LocalFile(srt(drop / "six.srt", "The new text.")), IngestOptions("watch", anywhere=True))
    rig.wait(early_by)
    _, tuesday = index(rig, write(six, scene("car", 25)))
    assert subtitles(rig, monday) == (mondays if early_by == 10 else ["The new text."])
    assert subtitles(rig, tuesday) == ["The new text."]


def test_a_name_that_is_both_an_upload_and_a_file_here_names_neither(rig, drop, monkeypatch):
    uploaded = rig.client.upload(CAR, name="news.mp4").video
    monkeypatch.chdir(drop)
    assert find_video(rig.client, "news.mp4").id == uploaded.id
    local = rig.client.index(write(drop / "news.mp4", scene("bunny", 5))).video
    with pytest.raises(InvalidArgumentError, match=f"{uploaded.id}.*{local.id}"):
        find_video(rig.client, "news.mp4")
    assert find_video(rig.client, "./news.mp4").id == local.id


@pytest.mark.parametrize(
    ("name", "codec", "unwritten"),
    [("live.ts", "mpeg2video", b""), ("live.mxf", "mpeg2video", b""), ("live.ts", "mpeg2video", b"\0")],
    ids=["transport stream", "MXF", "a copy that reserves its room"],
)
def test_a_file_that_has_grown_is_the_same_video_with_its_metadata_and_edits(rig, drop, name, codec, unwritten):
    whole = write(drop / name, scene("bunny", 50), scene("car", 50), codec=codec, b="2M").read_bytes()
    written = len(whole) // 2
    early_header = whole[:written].replace(b"\x01\x02\x04\x00", b"\x01\x02\x01\x00", name.endswith("mxf"))
    (drop / name).write_bytes(early_header + unwritten * (len(whole) - written))
    _, early = index(rig, drop / name, profile="fast", metadata=Metadata(house_id="L-1"))
    rig.client.update(early.id, Metadata(title="Typed"))
    assert early.duration < 3

    (drop / name).write_bytes(whole)
    answer = rig.client.index(drop / name)
    rig.client.reindex(early.id, profile="full")  # Not even a second run may take the shorter file's shots.
    rig.drain()
    (video,) = rig.client.videos()
    assert (answer.outcome, video.id, video.state, video.duration) == (pb.OUTCOME_GROWN, early.id, STATE_READY, 4)
    assert video.metadata == Metadata(title="Typed", house_id="L-1")
    assert [change.summary for change in rig.client.changes(video.id)] == ["Changed its title"]


def test_a_video_with_no_sketch_grows_too_and_says_which_results_are_of_the_shorter_file(tmp_path, drop, checkpoint):
    whole = write(drop / "live.ts", scene("bunny", 50), codec="mpeg2video", b="2M").read_bytes()
    (drop / "live.ts").write_bytes(whole[: len(whole) // 2])
    with Rig(tmp_path / "data", speech_model="none") as rig:
        index(rig, drop / "live.ts")
        with rig.app.catalog.database.writing() as connection:  # as catalog revision 11 left it
            connection.exec_driver_sql("UPDATE videos SET sketch = NULL")
    (drop / "live.ts").write_bytes(whole)
    with Rig(tmp_path / "data", speech_model="none", proxies="none") as rig:
        outcome, video = index(rig, drop / "live.ts")
    assert outcome == pb.OUTCOME_GROWN
    assert video.warnings == ["The result of proxy is from before the file grew, and does not cover its end."]


def test_a_longer_programme_with_the_same_titles_is_another_video(rig, drop):
    titles, options = scene("street", 25), {"codec": "mpeg2video", "b": "2M"}
    first = rig.client.index(write(drop / "six.ts", titles, scene("bunny", 15), **options)).video
    answer = rig.client.index(write(drop / "six.ts", titles, scene("car", 100), **options))
    assert (answer.outcome, answer.video.size_bytes > first.size_bytes) == (pb.OUTCOME_CHANGED, True)


def test_sidecars_follow_a_video_that_is_renamed_with_or_without_them(rig, drop, tmp_path):
    path = write(drop / "six.mp4", scene("bunny", 25))
    srt(drop / "six.srt", "Smith is guilty.")
    srt(drop / "six.de.srt", "Guten Abend.")
    index(rig, path)
    path = path.rename(tmp_path / "archive/2026-six.mp4")
    (drop / "six.srt").rename(path.with_suffix(".srt"))
    assert subtitles(rig, index(rig, path)[1]) == ["Guten Abend.", "Smith is guilty."]
    srt(path.with_suffix(".srt"), "Smith was cleared.")
    assert subtitles(rig, index(rig, path)[1]) == ["Guten Abend.", "Smith was cleared."]
    srt(path.with_suffix(".de.srt"), "Gute Nacht.")
    assert subtitles(rig, index(rig, path)[1]) == ["Gute Nacht.", "Smith was cleared."]
    assert rig.client.search('"guilty"') == []


def test_every_copys_sidecars_count_and_indexing_them_again_changes_nothing(rig, drop, tmp_path):
    paths = [write(drop / "six.mp4", scene("bunny", 25)), shutil.copy(drop / "six.mp4", tmp_path / "archive/six.mp4")]
    for path, text in zip(paths, ("As it went out.", "As it was corrected."), strict=True):
        srt(path.with_suffix(".srt"), text)
        srt(path.with_suffix(".de.srt"), "Guten Abend.")
        _, video = index(rig, path)
    assert subtitles(rig, video) == ["As it was corrected.", "As it went out.", "Guten Abend."]
    assert b"corrected" in b"".join(rig.client.export(video.id, "srt", by="subtitle"))
    assert [rig.client.index(path).video.state for path in paths] == [STATE_READY] * 2

    for suffix in (".srt", ".de.srt"):
        paths[0].with_suffix(suffix).unlink()
    assert subtitles(rig, index(rig, paths[0])[1]) == ["As it was corrected.", "Guten Abend."]


def test_exports_and_playback_use_a_copy_that_exists(rig, drop):
    paths = [shutil.copy(CAR, drop / name) for name in ("a.mp4", "b.mp4", "c.mp4")]
    for path in paths:
        _, video = index(rig, path)
    paths[0].unlink()
    write(paths[2], scene("bunny", 5))
    assert linked_file(rig, video).endswith(str(paths[1]))
    assert (rig.client.playback(video.id).path, played(rig, video)) == (str(paths[1]), CAR.read_bytes())

    paths[1].unlink()
    playback = rig.client.playback(video.id)
    assert (playback.source, "away" in playback.reason) == (Playback.SOURCE_NONE, True)
    with pytest.raises(NotFoundError, match="cannot be played"):
        played(rig, video)


def test_no_request_reads_a_whole_master_and_each_change_is_verified_once(rig, drop, monkeypatch):
    path = shutil.copy(CAR, drop / "a.mp4")
    _, video = index(rig, path)
    hashed_by, fingerprint = [], LocalFile.fingerprint

    def noting(file):
        hashed_by.append(threading.current_thread().name)
        return fingerprint(file)

    def stored():
        return rig.app.catalog.videos.get(video.id).sources[0]

    monkeypatch.setattr(LocalFile, "fingerprint", noting)
    path.chmod(0o640)
    assert (played(rig, video), hashed_by) == (CAR.read_bytes(), [])
    os.utime(path, (1e9, 1e9))
    assert played(rig, video) == CAR.read_bytes()
    eventually(lambda: stored().stamp == LocalFile(path).stat().stamp, 10)
    assert b"".join(rig.client.export_clips([Clip(video=video.id, start=0, end=0.2)], "clips"))
    assert hashed_by == ["verify"]

    other = bytearray(CAR.read_bytes())
    other[len(other) // 2 + 100] ^= 1  # between two samples
    path.write_bytes(other)
    eventually(lambda: rig.client.playback(video.id).source == Playback.SOURCE_NONE, 10)
    assert (stored().replaced, set(hashed_by)) == (True, {"verify"})


def test_the_thousandth_copy_costs_what_the_thirtieth_did_and_any_copy_can_be_named(rig, files, drop):
    ingestor, instructions = Ingestor(rig.app), [0]

    def count():
        instructions[0] += 1

    def watch(connection, *_):
        connection.set_progress_handler(count, 100)

    def cost(number):
        """In hundreds of SQLite's instructions, which, unlike seconds, do not depend on the machine's load."""
        (drop / str(number)).mkdir()
        os.link(photo, drop / f"{number}/a.png")
        before = instructions[0]
        ingestor.in_place(LocalFile(drop / f"{number}/a.png"), IngestOptions("call", lane=Lane.FRESH))
        return instructions[0] - before

    photo = shutil.copy(files[1], drop)
    index(rig, photo, profile="fast")
    event.listen(Pool, "checkout", watch)
    try:
        costs = [cost(number) for number in range(1000)]
    finally:
        event.remove(Pool, "checkout", watch)
    assert 0 < costs[-1] <= 1.2 * costs[30]

    video = rig.client.video(drop / "500/a.png")
    assert (video.path, video.copies, len(video.paths)) == (str(drop / "500/a.png"), 1001, 20)
    there = Filter(folder=str(drop / "700"))
    assert [hit.path for hit in rig.client.search("a man in a car", where=there)] == [str(drop / "700/a.png")]
    assert [video.path for video in rig.client.videos(where=there)] == [str(drop / "700/a.png")]
