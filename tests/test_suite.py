"""The rules that the tests themselves keep."""

import socket

import grpc
import pytest

from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.words.screen.reader import TextReader
from tests.programs import rushes
from tests.servers.stores import Minio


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
