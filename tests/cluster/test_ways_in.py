import base64
import hashlib
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from rushes import Filter
from rushes.store.catalog.records import Lane
from rushes.v1.video_pb2 import STATE_READY
from tests.cluster.conftest import EVENTS
from tests.cluster.deployment import TOKENS
from tests.footage import BIKES, BUNNY, CAR, read, scene, write
from tests.programs import eventually
from tests.servers.processes import tool


def grpcurl(address, method, *requests, token=TOKENS["editor"]):
    command = [tool("grpcurl"), "-plaintext", "-H", f"authorization: Bearer {token}", "-d", "@", address, method]
    return json.loads(subprocess.check_output(command, input="".join(map(json.dumps, requests)), text=True))


def only_video(cluster):
    (video,) = eventually(lambda: list(cluster.client.videos()))
    return cluster.finished(video.id)


def announcements(cluster, path):
    cluster.wait_until_idle()
    return [one for one in cluster.read(cluster.topics.announcements) if one["video"]["path"] == path]


def test_an_upload_and_an_ingest_message_give_what_one_process_gives(cluster, owner, scratch_server):
    content, api = BIKES.read_bytes(), cluster.address("api")
    header = {"name": "bikes.mp4", "size_bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    grpcurl(api, "rushes.v1.Library/UploadVideo", {"header": header}, {"data": base64.b64encode(content).decode()})
    uri = f"file://{shutil.copy(BUNNY, cluster.media)}"
    metadata = {"title": "Bunny", "house_id": "B-1", "transmission_date": "2008-04-10", "fields": {"desk": "kids"}}
    cluster.kafka.send(cluster.topics.ingest(Lane.FRESH), json.dumps({"uri": uri, "metadata": metadata}))
    eventually(lambda: len(list(cluster.client.videos(states=["ready"]))) == 2)
    for clip in (BIKES, BUNNY):
        owner.wait(owner.index(clip).video.id)

    def results(address, request):
        hits = grpcurl(address, "rushes.v1.Search/Search", request)["hits"]
        return [(Path(h["path"]).name, h["timecode"], h["end"], h["keyframe"]["timecode"], h["score"]) for h in hits]

    image = base64.b64encode(owner.keyframe(owner.search("a rabbit")[0].keyframe)).decode()
    for request in ({"text": "a cartoon rabbit", "rank_all": True}, {"concept": "bicycle"}, {"image": image}):
        alone = [(*hit[:-1], pytest.approx(hit[-1], abs=0.003)) for hit in results(scratch_server.grpc, request)]
        assert results(api, request) == alone
    where = Filter(title="bun", house_id="b-1", from_date="2008-04-10", to_date="2008-04-10", fields={"Desk": "KIDS"})
    (hit,) = cluster.client.search("anything", rank_all=True, where=where)
    assert cluster.client.keyframe(hit.keyframe)[:2] == b"\xff\xd8"

    searchable, complete = announcements(cluster, hit.path)
    assert [one["kind"] for one in (searchable, complete)] == ["KIND_SEARCHABLE", "KIND_COMPLETE"]
    assert (complete["video"]["metadata"]["houseId"], complete["video"]["duration"]) == ("B-1", 5.28)
    assert "Searchable." in [line["message"] for line in cluster.log("indexer") if line.get("video_id") == hit.video_id]


def test_a_master_in_a_bucket_has_its_proxy_by_the_time_it_is_announced_complete(cluster, tmp_path):
    master = write(tmp_path / "a.mxf", scene("bunny", 30), scene("car", 30), codec="mpeg2video", b="2M")
    uri = cluster.put_object("media/masters/a.mxf", master.read_bytes())
    cluster.kafka.send(cluster.topics.ingest(Lane.FRESH), json.dumps({"uri": uri}))
    eventually(lambda: "KIND_COMPLETE" in [one["kind"] for one in announcements(cluster, uri)])
    (tmp_path / "proxy.mp4").write_bytes(b"".join(cluster.client.read_proxy(uri)))
    assert [shot.start for shot in read(tmp_path / "proxy.mp4")[1]] == [0, 1.2]
    assert cluster.client.playback(uri).path.startswith(f"s3://{cluster.bucket}/")


def test_asking_again_for_a_complete_video_is_answered_and_costs_no_work(cluster):
    path = str(shutil.copy(CAR, cluster.media / "again.mp4"))
    cluster.kafka.send(cluster.topics.ingest(Lane.BACKFILL), json.dumps({"uri": path}))
    run = cluster.app.catalog.videos.get(only_video(cluster).id).run
    cluster.kafka.send(cluster.topics.ingest(Lane.FRESH), *[json.dumps({"uri": path})] * 2)
    *_, first, second = told = announcements(cluster, path)
    assert (len(told), first["kind"], first["id"]) == (4, "KIND_COMPLETE", second["id"])
    assert (run.lane, cluster.app.catalog.videos.get(path).run) == (Lane.BACKFILL, run)


def test_bad_messages_are_set_aside_with_their_reasons_and_block_nothing(cluster):
    (cluster.media / "noise.mp4").write_bytes(b"noise" * 999)
    bad = {
        b"\xff\xfe": "not valid IndexVideoRequest JSON",
        b'{"url": "/a.mp4"}': 'no field named "url"',
        b'{"uri": "a.mp4"}': "not an absolute path",
        json.dumps({"uri": str(CAR)}).encode(): "outside the server's media folders",
        json.dumps({"uri": f"{cluster.media}/gone.mp4", "metadata": {"house_id": "G-1"}}).encode(): "no such file",
        json.dumps({"uri": f"{cluster.media}/a.mp4", "metadata": {"transmission_date": "1/2/03"}}).encode(): "YYYY",
    }
    good = [json.dumps({"uri": str(path)}) for path in (cluster.media / "noise.mp4", shutil.copy(CAR, cluster.media))]
    cluster.kafka.send(cluster.topics.ingest(Lane.FRESH), *bad, None, *good, key="one partition")
    eventually(lambda: list(cluster.client.videos(states=["ready"])))
    reasons = {
        base64.b64decode(one.get("value", "")): one["reason"] for one in cluster.read(cluster.topics.dead_letters)
    }
    assert {value: cause for value, cause in bad.items() if cause in reasons[value]} == bad
    (refused,) = announcements(cluster, f"{cluster.media}/gone.mp4")
    assert (refused["kind"], refused["video"]["metadata"]) == ("KIND_FAILED", {"houseId": "G-1"})
    (failed,) = announcements(cluster, f"{cluster.media}/noise.mp4")
    assert (failed["kind"], "not a video" in failed["video"]["error"]) == ("KIND_FAILED", True)


def test_a_bucket_s_own_events_index_its_objects_and_replaying_them_backwards_changes_nothing(cluster, tmp_path):
    key = "media/Köln + 100% #1/late news?.MP4"
    cluster.put_object("media/late news.srt", b"1")
    uri = cluster.put_object(key, CAR.read_bytes())
    old = only_video(cluster)
    assert (old.path, old.state) == (uri, STATE_READY)
    cluster.put_object(key, write(tmp_path / "new.mp4", scene("bunny", 10)).read_bytes())
    eventually(lambda: cluster.client.video(old.id).path_reused)
    new = cluster.finished(uri)
    assert new.duration == 0.4

    def replay():
        cluster.kafka.send(EVENTS, *(event for event in reversed(cluster.kafka.read(EVENTS)) if b"late" in event))
        eventually(lambda: cluster.app.bus.lag(EVENTS) == 0)
        return [video.id for video in cluster.client.videos()]

    assert replay() == [old.id, new.id]
    cluster.client.delete(new.id)
    assert replay() == [old.id]


def test_a_file_dropped_in_a_watch_folder_becomes_searchable(cluster):
    shutil.copy(CAR, cluster.folder / "drop")
    video = only_video(cluster)
    assert [hit.video_id for hit in cluster.client.search("a man in a car")] == [video.id]


def test_the_examples_in_the_manual_run(library, media):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    for old, new in (("localhost:50051", library.grpc), ("/media/news.mxf", f"{media}/news/bikes.mp4")):
        manual = manual.replace(old, new)
    examples = re.findall(r"^grpcurl (.*)", manual.replace("Six O\u2019Clock", "Straße: 100% RAD"), re.MULTILINE)
    outputs = [subprocess.check_output([tool("grpcurl"), *shlex.split(line)], text=True) for line in examples]
    assert ["bikes.mp4" in output for output in outputs] == [False, True, True, False, False, True, True]
