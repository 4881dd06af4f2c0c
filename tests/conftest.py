import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from rushes import Client, Metadata
from rushes.features.checkpoint import DEFAULT_MODEL, fetch, find
from rushes_services.host.folder import DataFolder
from tests import footage
from tests.programs import serving
from tests.servers.kafka import Kafka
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

# Folders that share servers run in one process.
_TOGETHER = dict.fromkeys(("cluster", "contracts", "deploy"), "cluster") | dict.fromkeys(("api", "cli"), "api")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(_TOGETHER.get(folder, folder)))


@pytest.fixture(scope="session")
def checkpoint():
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
def library(tmp_path_factory, media, checkpoint):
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
        with Client(server.grpc) as client:
            for name, metadata in described.items():
                client.wait(client.index(next(media.rglob(name)), metadata=metadata).video.id)
        yield server


@pytest.fixture(scope="session")
def client(library):
    with Client(library.grpc) as client:
        yield client


@pytest.fixture(scope="session")
def scratch_server(tmp_path_factory, checkpoint):
    with serving(tmp_path_factory.mktemp("scratch") / "data", env={"RUSHES_CHUNK_SECONDS": "2"}) as server:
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
