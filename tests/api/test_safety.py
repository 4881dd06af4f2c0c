"""A server that other machines can reach: tokens, TLS, limits, and the web port's checks."""

import http.client
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from rushes import Client
from rushes.connection import Connection
from rushes.errors import LimitError, UnauthenticatedError, UnavailableError
from rushes.v1.library_pb2 import UploadHeader, UploadVideoRequest, WatchVideoRequest
from rushes.v1.library_pb2_grpc import LibraryStub
from rushes_services.pipeline.stages import DECODE
from tests.footage import BUNNY, CAR
from tests.pipeline.rig import Rig
from tests.programs import eventually, rushes, serving
from tests.servers.kafka import make_certificate

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("guarded")
    cert, key = make_certificate(folder)
    (folder / "settings.toml").write_text(f'[tls]\ncert_file = "{cert}"\nkey_file = "{key}"\n')
    env = {
        "RUSHES_CONFIG": str(folder / "settings.toml"),
        "RUSHES_TOKENS_ADMIN": TOKEN,
        "RUSHES_HTTP_HOSTS": "tv.example",
    }
    with serving(folder / "data", "--http", "0.0.0.0:0", env=env) as server:
        yield server, cert


def get(guarded, path, **headers):
    server, cert = guarded
    trust = ssl.create_default_context(cafile=cert)
    connection = http.client.HTTPSConnection("127.0.0.1", int(server.http.rpartition(":")[2]), context=trust)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--grpc", "--http"])
def test_listening_beyond_loopback_without_tokens_is_refused(tmp_path, flag):
    ran = rushes("--data", tmp_path, "serve", "--grpc=127.0.0.1:0", f"{flag}=0.0.0.0:0", status=1)
    assert "needs tokens" in ran.err


def test_tls_and_a_token_are_both_needed(guarded):
    server, cert = guarded
    with pytest.raises(UnavailableError, match="whether it uses TLS"):
        Client(server.grpc, token=TOKEN).is_empty()
    with pytest.raises(UnavailableError):
        Client(server.grpc, token=TOKEN, tls=True).is_empty()
    with pytest.raises(UnauthenticatedError):
        Client(server.grpc, tls=cert).is_empty()
    rushes("--server", server.grpc, "--ca-file", cert, "index", CAR, env={"RUSHES_TOKEN": TOKEN})
    assert (
        len(rushes("--data", server.data, "search", "a man in a car", "--json").lines) == 1
    )  # the owner needs neither
    assert TOKEN not in server.log.read_text()
    assert (server.data / "server.json").stat().st_mode & 0o077 == 0


def test_probes_are_open_and_metrics_are_not(guarded):
    assert [get(guarded, path) for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 401]
    assert get(guarded, "/metrics", Authorization=f"Bearer {TOKEN}") == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "TV.example:443", "Origin": "https://tv.example:443"}, 200),
        ({"Host": "[::1]:8080"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost", "Origin": "https://other.example"}, 403),
        ({"Host": "localhost", "Origin": "null"}, 403),
    ],
)
def test_another_site_s_host_or_origin_is_refused(guarded, headers, status):
    assert get(guarded, "/healthz", **headers) == status


def refusal(call):
    try:
        call()
    except LimitError as error:
        return str(error)
    return None


def test_of_many_searches_at_once_those_past_the_limit_are_refused_and_the_rest_answered(tmp_path, checkpoint):
    with Rig(tmp_path, limits={"calls": 2}) as rig, ThreadPoolExecutor(12) as pool:
        refusals = list(pool.map(lambda number: refusal(lambda: rig.client.search(f"{number} horses")), range(12)))
    assert refusals.count(None) >= 2
    assert set(refusals) == {None, "The server is at its limit of 2 calls at once. Try again shortly."}


@pytest.mark.slow
def test_past_each_limit_there_is_a_refusal_and_other_calls_go_on(tmp_path):
    with Rig(tmp_path, limits={"upload_size": "1 MB", "streams": 1, "uploads": 1}) as rig:
        assert "past the upload limit" in refusal(lambda: rig.client.upload(BUNNY))
        video, stub = rig.client.upload(CAR).video, LibraryStub(Connection(rig.address, "owner").channel)
        next(watching := stub.WatchVideo(WatchVideoRequest(video=video.id)))
        assert "limit of 1 streams" in refusal(lambda: next(rig.client.watch(video.id)))
        watching.cancel()
        eventually(lambda: refusal(lambda: next(rig.client.watch(video.id))) is None, 10)

        def stalled():
            yield UploadVideoRequest(header=UploadHeader(name="slow.mp4", size_bytes=9))
            yield UploadVideoRequest(data=b"some")
            release.wait(30)

        release = threading.Event()
        uploading = stub.UploadVideo.future(stalled())
        eventually(lambda: any((tmp_path / "blobs/uploads").glob("*/original#*")) or uploading.done(), 10)
        assert "limit of 1 uploads" in refusal(lambda: rig.client.upload(CAR))
        uploading.cancel()
        release.set()
        assert uploading.code() is grpc.StatusCode.CANCELLED
        eventually(lambda: refusal(lambda: rig.client.upload(CAR)) is None, 10)
        rig.reconciler.sweep()
        assert (
            len(list((tmp_path / "blobs/uploads").iterdir())),
            len(rig.bus.on(rig.app.topics.tasks(DECODE, "fresh"))),
        ) == (1, 1)
