import ctypes
import gc
import os
import secrets
import shutil
import signal
import sys
import threading
from collections import defaultdict
from functools import cache, partial

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from rushes import Client, Metadata
from rushes.features.checkpoint import DEFAULT_MODEL, fetch, find
from rushes.features.encoders import ImageEncoder, TextEncoder
from rushes.features.sentences import SentenceEncoder
from rushes.sounds.encoder import SoundEncoder
from rushes.store.index.lance.tables import LanceTables
from rushes.store.s3 import S3Access
from rushes.voices.encoder import VoiceEncoder
from rushes.words.entities import EntityTagger
from rushes.words.meaning import PassageEncoder
from rushes.words.screen.reader import TextReader
from rushes.words.speech.transcriber import Transcriber
from rushes_services.host.folder import DataFolder
from tests import footage
from tests.pipeline import spares
from tests.pipeline.rig import Rig
from tests.programs import serving
from tests.servers.kafka import Kafka
from tests.servers.opensearch import OpenSearch
from tests.servers.stores import Minio, Postgres

pytest_plugins = ["tests.tiers"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("RUSHES_")]:
    del os.environ[name]
# A shell ignores Ctrl-C in its background jobs, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Files that need these fixtures run in one process, so that each server starts once. The rest run a folder at a time.
_GROUPS = {"kafka": "cluster", "minio": "cluster", "library": "library", "scratch_server": "library"}
_GROUPS |= {"opensearch": "opensearch", "connect": "opensearch"}
# These two share a process and take turns in it, since together they need over 20 GB.
_HUNGRY_GROUPS = ("cluster", "library")
# These go first, so that the short ones fill in and both processes end together.
_LONG_GROUPS = ("access", "api", "cli", "cluster", "live", "opensearch", "pipeline", "upgrade", "web")
_GROUP = pytest.StashKey()
_RIGS_BETWEEN_COLLECTIONS = 10

_shared_servers = []  # the requests of those that run, which last only as long as a group does


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    fixtures_by_file = defaultdict(set)
    for item in items:
        fixtures_by_file[item.path].update(item.fixturenames)
    for item in items:
        groups = [group for fixture, group in _GROUPS.items() if fixture in fixtures_by_file[item.path]]
        group = item.stash[_GROUP] = groups[0] if groups else item.path.parent.name
        item.add_marker(pytest.mark.xdist_group("hungry" if group in _HUNGRY_GROUPS else group))
    items.sort(key=lambda item: (_group(item) == "library", _group(item) not in _LONG_GROUPS))


def pytest_collection_finish():
    """Keeps the collector from going through the modules and the tests themselves, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


def _group(item):
    return item and item.stash[_GROUP]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """Gives memory back as the tests go on. Each server holds 2 GB of models, and so do the rigs of a group."""
    try:
        return (yield)
    finally:
        while _shared_servers and _group(nextitem) != _group(item):
            request = _shared_servers.pop()
            request._fixturedef.finish(request)  # pytest has no scope for a group. A later test would start another.
        is_last_of_its_file = nextitem is None or nextitem.path != item.path
        is_due = "checkpoint" in item.fixturenames and (is_last_of_its_file or Rig.closed >= _RIGS_BETWEEN_COLLECTIONS)
        if _group(nextitem) != _group(item):
            is_due = True
            for load in _LOADERS.values():
                load.cache_clear()
            spares.end_children()
        if is_due:
            Rig.closed = 0
            gc.collect()
            if sys.platform == "linux":
                ctypes.CDLL("libc.so.6").malloc_trim(0)


_LOADERS = {  # Each keeps its models for as long as a group lasts.
    "rushes_services.dcnn.service.ImageEncoder": cache(ImageEncoder),
    "rushes_services.mapper.texts.TextEncoder": cache(TextEncoder),
    "rushes.words.meaning.PassageEncoder": cache(PassageEncoder),
    "rushes.words.entities.EntityTagger": cache(EntityTagger),
    "rushes.features.sentences.SentenceEncoder": cache(SentenceEncoder),
    "rushes.sounds.encoder.SoundEncoder": cache(SoundEncoder),
    "rushes_services.ocr.service.TextReader": cache(TextReader),
    "rushes_services.speech.service.Transcriber": cache(Transcriber),
    "rushes_services.speech.voices.VoiceEncoder": cache(VoiceEncoder),
}


@pytest.fixture(scope="session")
def one_of_each_encoder():
    """Loading them for each rig would take longer than the tests do."""
    with pytest.MonkeyPatch.context() as patch:
        for name, load in _LOADERS.items():
            patch.setattr(name, load)
        yield


@pytest.fixture(scope="session")
def checkpoint(one_of_each_encoder):
    if os.environ.get("HF_HUB_OFFLINE") and not find(DEFAULT_MODEL):
        pytest.skip("offline, and the model is not on this machine")
    return fetch(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def media(tmp_path_factory):
    """Three real clips and a still, in two folders."""
    root = tmp_path_factory.mktemp("media")
    for folder, clip in (("cartoons", footage.BUNNY), ("news", footage.BIKES), ("news", footage.CAR)):
        (root / folder).mkdir(exist_ok=True)
        shutil.copy(clip, root / folder)
    Image.fromarray(footage.frames(footage.BUNNY)[70]).save(root / "cartoons" / "still.png")
    return root


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A programme of four chunks, one of them black, that needs a proxy; and a photo."""
    folder = tmp_path_factory.mktemp("files")
    Image.fromarray(footage.scene("car", 50)[-1]).save(folder / "photo.png")
    shots = footage.scene("street", 30), footage.scene("bunny", 30), footage.black(30), footage.scene("car", 10)
    return [footage.write(folder / "programme.mkv", *shots), folder / "photo.png"]


@pytest.fixture(scope="session")
def library(request, tmp_path_factory, media, checkpoint):
    """A running server that has indexed `media`. Tests must leave its library as they found it."""
    described = {
        "bigbuckbunny.mp4": Metadata(title="Big Buck Bunny", transmission_date="2008-04-10"),
        "still.png": Metadata(transmission_date="2008-04-11"),
        "bikes.mp4": Metadata(
            title="Straße: 100% RAD", house_id="N-17", transmission_date="2019-05-01", fields={"Desk": "Köln"}
        ),
        "carphone_pristine.mp4": Metadata(transmission_date="1995-01-01", fields={"Desk": "London"}),
    }
    with serving(tmp_path_factory.mktemp("library") / "data", env={"RUSHES_MEDIA_FOLDERS": str(media)}) as server:
        _shared_servers.append(request)
        with Client(server.grpc) as client:
            for name, metadata in described.items():
                client.wait(client.index(next(media.rglob(name)), metadata=metadata).video.id)
        yield server


@pytest.fixture(scope="session")
def client(library):
    with Client(library.grpc) as client:
        yield client


@pytest.fixture(scope="session")
def scratch_server(request, tmp_path_factory, checkpoint):
    env = {"RUSHES_CHUNK_SECONDS": "2", "RUSHES_TRASH_DAYS": "0"}
    with serving(tmp_path_factory.mktemp("scratch") / "data", env=env) as server:
        _shared_servers.append(request)
        yield server


@pytest.fixture
def owner(scratch_server):
    """The owner's client to a running server whose library is empty."""
    door = DataFolder(scratch_server.data).server()
    with Client(door.address, token=door.token) as client:
        yield client
        for video in client.videos():
            client.delete(video.id)
        for concept in client.concepts():
            if not concept.built_in:
                client.delete_concept(concept.name)


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data") as rig:
        yield rig


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def opensearch(request):
    with OpenSearch(nodes=2) as cluster:
        _shared_servers.append(request)
        yield cluster


@pytest.fixture(params=["embedded", pytest.param("opensearch", marks=pytest.mark.slow)])
def connect(request, tmp_path):
    """Opens a library's empty search index, of each kind in turn. Each call gives what another process would have."""
    if request.param == "opensearch":
        return partial(request.getfixturevalue("opensearch").tables, f"t{secrets.token_hex(4)}")
    return partial(LanceTables, str(tmp_path / "index"), S3Access(), defaultdict(threading.Lock).__getitem__)


@pytest.fixture
def tables(connect):
    return connect()
