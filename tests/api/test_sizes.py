"""What the manual allows passes through the command, the client and the web port. One more gets Rushes' refusal."""

import io
import json
import random
from contextlib import contextmanager

import httpx2
import pytest
from google.protobuf.json_format import MessageToJson
from PIL import Image

from rushes import Client, Filter, Metadata
from rushes.errors import InvalidArgumentError, LimitError
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.v1.concepts_pb2 import AddConceptsRequest, Concept
from rushes.v1.detectors_pb2 import Label, View
from rushes.v1.editing_pb2 import Card, ChangeEditsRequest, Item
from rushes.v1.exports_pb2 import Clip, ExportRequest
from rushes.v1.library_pb2 import BatchGetVideosRequest, BatchGetVideosResponse, ChangeSubtitlesRequest
from rushes.v1.search_pb2 import SearchRequest
from rushes.v1.video_pb2 import SubtitleFile
from rushes_services.host.folder import DataFolder
from tests.footage import BUNNY, CAR, frames
from tests.programs import rushes, serving

MIB = 2**20
WIDE = "\N{CLAPPER BOARD}"  # four bytes in UTF-8


@pytest.fixture(scope="module")
def server(tmp_path_factory, checkpoint):
    with serving(tmp_path_factory.mktemp("sizes") / "data") as server:
        yield server


def owner_of(server):
    door = DataFolder(server.data).server()
    return Client(door.address, token=door.token)


@pytest.fixture(scope="module")
def client(server):
    with owner_of(server) as client:
        yield client


@pytest.fixture(scope="module")
def video(client):
    return client.wait(client.upload(CAR, profile="fast").video.id).id


@pytest.fixture(scope="module")
def post(server):
    with posting_to(server) as post:
        yield post


@contextmanager
def posting_to(server):
    def send(call, request, form="application/x-protobuf"):
        body = MessageToJson(request, indent=None) if form == "application/json" else request.SerializeToString()
        return web.post(f"/api/{call}", content=body, headers={"content-type": form})

    with httpx2.Client(base_url=server.http, trust_env=False, timeout=120) as web:
        yield send


def picture(size):
    """A photo of exactly so many bytes."""
    encoded = io.BytesIO()
    Image.fromarray(frames(BUNNY)[70]).save(encoded, "PNG")
    return encoded.getvalue().ljust(size, b"\0")


def subtitles(path, size):
    path.write_bytes(f"1\n00:00:00,000 --> 00:00:01,000\n{path.stem}\n".encode().ljust(size, b"\n"))
    return path


def test_20_000_hits_with_words_are_exported(server, post, video, tmp_path):
    def export(count, status=0):
        hit = {"video_id": video, "start": 0.4, "end": 2, "words": [{"text": words}]}
        (tmp_path / "hits.json").write_text(f"{json.dumps(hit)}\n" * count)
        return rushes("--data", server.data, "export", "--hits", tmp_path / "hits.json", "--format=csv", status=status)

    words = "наводнение " * 20
    assert export(20_000).out.count(words.strip()) == 20_000
    assert "csv takes 20,000" in export(20_001, status=1).err
    request = ExportRequest(format="csv", clips=[Clip(video=video, start=0.4, end=2, note=words)] * 20_000)
    assert post("Exports/Export", request, "application/json").text.count(words.strip()) == 20_000


def test_a_request_may_have_32_mib_and_not_a_byte_more(client, post, video):
    largest = ExportRequest(format="csv", clips=[Clip(video=video, end=1, note="n" * 9000)] * 3700)
    missing = 32 * MIB - largest.ByteSize()
    for number, clip in enumerate(largest.clips):
        clip.note += "n" * len(range(number, missing, len(largest.clips)))
    assert largest.ByteSize() == 32 * MIB
    assert b"".join(client.export_clips(largest.clips, "csv")).count(b"\n") == len(largest.clips) + 1
    assert post("Exports/Export", largest).status_code == 200
    largest.clips[-1].note += "n"
    with pytest.raises(LimitError, match="past the limit of 32 MiB"):
        list(client.export_clips(largest.clips, "csv"))
    for form in ("application/x-protobuf", "application/json"):
        refusal = post("Exports/Export", largest, form)
        assert (refusal.status_code, refusal.json()["reason"]) == (413, "LIMIT_EXCEEDED")
        assert "past the limit of 32 MiB" in refusal.json()["message"]


def test_subtitle_files_of_16_mib_are_taken_however_they_are_sent(server, client, post, video, tmp_path):
    def names(video):
        return sorted(file.name for file in catalog.subtitles.of(video))

    catalog = Catalog(Database(server.data / "catalog.sqlite"))
    files = [subtitles(tmp_path / f"rabbit.{language}.srt", 16 * MIB) for language in ("de", "en", "fr")]
    rushes("--data", server.data, "subtitles", "add", video, *files)
    assert names(video) == [file.name for file in files]
    (tmp_path / "rabbit.mp4").write_bytes(BUNNY.read_bytes())
    (sent,) = rushes("--server", server.grpc, "index", tmp_path / "rabbit.mp4", "--profile=fast", "--json").lines
    assert names(sent["id"]) == [file.name for file in files]
    request = ChangeSubtitlesRequest(video=video, add=[SubtitleFile(name="web.srt", data=files[0].read_bytes())])
    assert post("Library/ChangeSubtitles", request, "application/json").status_code == 200

    request.add[0].data += b"\n"
    refusal = post("Library/ChangeSubtitles", request)
    assert (refusal.status_code, "the limit is 16,777,216" in refusal.text) == (400, True)
    with pytest.raises(LimitError, match=r"long\.srt is past the limit of 16 MiB"):
        client.change_subtitles(
            video, add=[subtitles(tmp_path / "short.srt", 99), subtitles(tmp_path / "long.srt", 16 * MIB + 1)]
        )
    assert "short.srt" not in names(video)


def test_eight_views_of_3_mib_are_taken(client, video):
    views = [View(image=picture(3 * MIB))] * 8
    assert client.find(*views) == []
    assert client.wait_for_job(client.save_object("rabbit", *views).number).error == ""
    assert client.save_programme("Six", bumper=views[0], banner=views[1]).name == "Six"
    with pytest.raises(InvalidArgumentError, match="the limit is 3,145,728"):
        client.find(View(image=picture(3 * MIB + 1)))
    with pytest.raises(InvalidArgumentError, match="from 1 to 8 views"):
        client.find(*views, views[0])


def test_a_search_may_be_at_all_of_its_limits_at_once(client, post, video):
    where = Filter(fields={f"field {number}": WIDE * 10_000 for number in range(100)})
    marks = [Label(video=video, start="0", end="1")] * 200
    assert client.search("a" * 1000, image=picture(3 * MIB), where=where, marks=marks) == []
    request = SearchRequest(image=picture(3 * MIB), filter=where)
    assert post("Search/Search", request, "application/json").status_code == 200


def test_20_000_items_of_3_mib_are_saved_in_one_change(client, post, video):
    cards = [Item(id=f"{number:040}", start=0.5, end=1, card=Card(title="t" * 150)) for number in range(20_000)]
    assert post("Editing/ChangeEdits", ChangeEditsRequest(video=video, put=cards)).status_code == 200
    assert len(client.edits(video).items) == 20_000
    with pytest.raises(LimitError, match="20,000 items"):
        client.change_edits(video, "One more", put=[Item(id="more", end=1, card=Card(title="t"))])


def test_a_full_batch_of_videos_with_full_metadata_is_answered(client, post, video):
    client.update(video, Metadata(fields={str(number): WIDE * 9999 for number in range(5)}))
    assert len(client.poll([video] * 1000).videos) == 1000
    answer = post("Library/BatchGetVideos", BatchGetVideosRequest(ids=[video] * 1000))
    assert len(BatchGetVideosResponse.FromString(answer.content).videos) == 1000
    client.update(video, Metadata(), replace=["fields"])


def test_20_000_described_concepts_are_added_at_once(tmp_path, checkpoint):
    """This has a server of its own, since any later upload to it would have to embed them all."""
    chance = random.Random(0)
    concepts = [Concept(name=f"own {number}", description=chance.randbytes(250).hex()) for number in range(20_001)]
    with serving(tmp_path / "data") as server, owner_of(server) as client, posting_to(server) as post:
        refusal = post("Concepts/AddConcepts", AddConceptsRequest(concepts=concepts))
        assert "at most 20,000 concepts" in refusal.json()["message"]
        assert len(client.add_concepts(concepts[:-1])) == 20_000
