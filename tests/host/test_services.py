"""Each service's own call, health and reflection."""

import io

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from PIL import Image

from rushes.v1 import stages_pb2 as pb
from rushes.v1 import stages_pb2_grpc as stubs
from tests.footage import BIKES_CUTS, BUNNY, frames

NAMES = [
    "Agsda",
    "Cascade",
    "Concepts",
    "Dcnn",
    "Decode",
    "Detectors",
    "Events",
    "Handcrafted",
    "Indexer",
    "Library",
    "Mapper",
    "Programmes",
    "Proxy",
    "Search",
    "Stacking",
    "Structure",
    "Editing",
    "Enrichment",
    "Speech",
    "Ocr",
    "Exports",
    "Bins",
]
SERVICES = [f"rushes.v1.{name}" for name in NAMES]


@pytest.fixture
def channel(library):
    with grpc.insecure_channel(library.grpc) as channel:
        yield channel


def test_every_service_is_listed_and_healthy(channel):
    assert set(SERVICES) <= set(ProtoReflectionDescriptorDatabase(channel).get_services())
    for name in SERVICES:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name))
        assert answer.status == answer.SERVING


def test_decode_streams_a_file_s_shots(channel, media):
    shots = stubs.DecodeStub(channel).DetectShots(pb.DetectShotsRequest(uri=str(media / "news" / "bikes.mp4")))
    assert [round(25 * shot.start) for shot in shots] == [0, *BIKES_CUTS]


def test_proxy_says_whether_browsers_play_a_file(channel, media):
    answer = stubs.ProxyStub(channel).CheckPlayback(pb.CheckPlaybackRequest(uri=str(media / "news" / "bikes.mp4")))
    assert (answer.media_type, answer.obstacle) == ("video/mp4", "")


def test_dcnn_cascade_and_mapper_agree_on_a_rabbit(channel):
    Image.fromarray(frames(BUNNY)[110]).save(photo := io.BytesIO(), "PNG")
    embeddings = stubs.DcnnStub(channel).EmbedImages(pb.EmbedImagesRequest(images=[photo.getvalue()])).embeddings
    (result,) = stubs.CascadeStub(channel).ScoreConcepts(pb.ScoreConceptsRequest(embeddings=embeddings)).results
    assert "rabbit" in [concept.name for concept in result.concepts]

    rabbit, train = (
        stubs.MapperStub(channel).MapText(pb.MapTextRequest(text=text)) for text in ("ein Hase", "ein Zug")
    )
    assert rabbit.concepts[0].name == "rabbit"
    assert np.dot(embeddings[0].values, rabbit.embedding.values) > np.dot(embeddings[0].values, train.embedding.values)


def test_the_index_has_a_row_for_each_keyframe(channel, client):
    keyframes = sum(len(shot.keyframes) for video in client.videos() for shot in client.shots(video.id))
    assert stubs.IndexerStub(channel).GetIndexStats(pb.GetIndexStatsRequest()).keyframes == keyframes
