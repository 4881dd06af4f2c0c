"""The rules that the tests themselves keep."""

import socket
from pathlib import Path

import grpc
import pytest

from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.words.screen.reader import TextReader
from tests.programs import rushes
from tests.servers.stores import Minio

ROOT = Path(__file__).parents[1]
WHOLE_SYSTEM = {"access", "cluster", "deploy", "extending", "live", "upgrade", "web"}


def test_each_folder_of_tests_is_named_for_the_source_that_it_tests():
    source = {
        path.stem for package in ("libs/rushes", "services/rushes_services") for path in (ROOT / package).iterdir()
    }
    folders = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    assert folders - source - WHOLE_SYSTEM == set()


@pytest.mark.parametrize(
    ("deed", "attempt"),
    [
        ("load a model", lambda folder: fetch(DEFAULT_MODEL)),
        ("load a model", lambda folder: TextReader()),
        ("start a server", lambda folder: grpc.server(None)),
        ("start a server", lambda folder: Minio(folder).start()),
        ("run the `rushes` program", lambda folder: rushes("--help")),
    ],
    ids=["from the hub", "from a package", "in this process", "in another", "the program"],
)
def test_a_quick_test_fails_if_it_needs_a_model_or_a_server(deed, attempt, tmp_path):
    with pytest.raises(pytest.fail.Exception, match=deed):
        attempt(tmp_path)


def test_a_quick_test_fails_if_it_connects():
    refused = pytest.raises(pytest.fail.Exception, match="use the network")
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as caller, refused:
        caller.connect(listener.getsockname())


def test_a_test_that_needs_the_model_is_slow_without_being_marked(request, checkpoint):
    assert request.node.get_closest_marker("slow")
    assert fetch(DEFAULT_MODEL).folder == checkpoint.folder
