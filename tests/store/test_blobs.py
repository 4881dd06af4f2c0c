"""What a folder and a bucket both promise."""

import numpy as np
import pytest

from rushes.errors import BadMediaError
from rushes.store.blobs import Blobs
from rushes.store.files import is_missing, media_file
from rushes.store.s3 import S3Access


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.slow)])
def place(request, tmp_path):
    if request.param == "folder":
        return str(tmp_path / "blobs"), S3Access()
    minio = request.getfixturevalue("minio")
    return f"s3://{minio.new_bucket()}/under/here", minio.access


@pytest.fixture
def blobs(place):
    return Blobs(*place)


def test_a_blob_is_the_last_that_was_put(blobs):
    with pytest.raises(FileNotFoundError):
        blobs.get("a/b")
    for content in (b"first", b"second"):
        blobs.put("a/b", content)
    assert (blobs.get("a/b"), blobs.keys()) == (b"second", ["a/b"])


def test_deleting_a_folder_spares_one_whose_name_starts_the_same(blobs):
    for key in ("v/1/a", "v/1/deep/b", "v/10/a"):
        blobs.put(key, b"")
    for _ in range(2):
        blobs.delete_folder("v/1")
    assert blobs.keys() == ["v/10/a"]


def test_a_stream_that_breaks_leaves_nothing(blobs):
    def pieces():
        yield from [bytes(2**20)] * 20
        raise ConnectionResetError

    with pytest.raises(Exception, match="ConnectionResetError|^$"):
        blobs.put_stream("u/original", pieces(), 2**25)
    assert blobs.keys() == []


def test_a_streamed_blob_is_read_in_place_from_any_position(blobs, place):
    content = np.random.default_rng(0).bytes(20 * 2**20)
    blobs.put_stream("u/original", (content[at : at + 2**20] for at in range(0, len(content), 2**20)), len(content))
    file = media_file(blobs.locate("u/original"), place[1])
    with file.open() as stream:
        stream.seek(-5, 2)
        assert (stream.read(), stream.tell()) == (content[-5:], len(content))
        stream.seek(3)
        assert stream.read(10 * 2**20) == content[3 : 3 + 10 * 2**20]


def test_a_media_file_is_known_by_its_bytes_and_missed_when_gone(blobs, place):
    for key, content in (("m/a", b"same"), ("m/b", b"same"), ("m/c", b"diff")):
        blobs.put(key, content)
    a, b, c, gone = (media_file(blobs.locate(f"m/{name}"), place[1]) for name in "abcd")
    assert a.fingerprint() == b.fingerprint() != c.fingerprint()
    assert (is_missing(a), is_missing(gone)) == (False, True)
    with pytest.raises(BadMediaError, match="no such file"):
        gone.open()
