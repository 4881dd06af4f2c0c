"""A file that cannot be read now is away. It is never taken for a damaged or a shorter one."""

import io
import os
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from obstore.exceptions import GenericError
from PIL import Image

from rushes.errors import BadMediaError, MediaAwayError
from rushes.media.opening import open_media
from rushes.store.blobs import Blobs
from rushes.store.files import LocalFile, is_missing, media_file
from rushes.store.s3 import S3Access
from tests import footage
from tests.servers.s3_front import S3Front


@pytest.fixture
def front(minio):
    with S3Front(minio) as server:
        yield server


@pytest.fixture
def bucket(minio):
    return Blobs(f"s3://{minio.new_bucket()}", minio.access)


def break_disk_under(path):
    """Makes the system refuse every further read of the open file, by swapping in a descriptor for writing."""
    (descriptor,) = [file.fd for file in psutil.Process().open_files() if Path(file.path) == path]
    with path.open("ab") as unreadable:
        os.dup2(unreadable.fileno(), descriptor)


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_range_is_read_exactly_and_a_missing_file_is_away(place, tmp_path, bucket, minio):
    blobs = bucket if place == "s3" else Blobs(str(tmp_path), S3Access())
    blobs.put("digits", b"0123456789")
    blobs.put("empty", b"")
    digits, empty, gone = (media_file(blobs.locate(name), minio.access) for name in ("digits", "empty", "gone"))
    ranges = [(2, 3), (8, 5), (10, 1), (99, 1), (4, 0)]
    assert [digits.read_at(*span) for span in ranges] == [b"234", b"89", b"", b"", b""]
    empty.check_readable()
    for use in (gone.stat, gone.open, gone.fingerprint, gone.check_readable):
        with pytest.raises(MediaAwayError, match="no such file"):
            use()


def test_a_pipe_is_bad_media_and_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadMediaError, match="pipe") as raised:
        LocalFile(tmp_path / "pipe").check_readable()
    assert not isinstance(raised.value, MediaAwayError)


def test_an_archived_object_is_away_until_it_is_restored(front, bucket):
    bucket.put("a.mp4", Path(footage.CAR).read_bytes())
    file = media_file(bucket.locate("a.mp4"), front.access)
    front.archived = True
    assert not is_missing(file)
    with pytest.raises(MediaAwayError, match="Restore it"):
        file.check_readable()
    with pytest.raises(MediaAwayError, match="Restore it"), file.open() as stream, open_media(stream):
        pass
    front.archived, front.ranges = False, []
    file.check_readable()
    assert front.ranges == ["bytes=0-0"]


def test_an_object_that_the_keys_do_not_open_is_away(bucket, minio):
    bucket.put("a", b"bytes")
    file = media_file(bucket.locate("a"), replace(minio.access, secret_access_key="not the secret"))
    with pytest.raises(MediaAwayError, match="not allowed"):
        file.check_readable()


@pytest.mark.parametrize(("new_size", "reason"), [(None, "no such file"), (5, "overwritten"), (2**24, "overwritten")])
def test_an_object_that_changes_between_two_reads_is_away(bucket, minio, new_size, reason):
    bucket.put("m/a", bytes(2**24))
    stream = media_file(bucket.locate("m/a"), minio.access).open()
    assert stream.read(1) == b"\0"
    if new_size is None:
        bucket.delete_folder("m")
    else:
        bucket.put("m/a", b"x" * new_size)
    stream.seek(-1, io.SEEK_END)
    with pytest.raises(MediaAwayError, match=reason), stream:
        stream.read(1)


def test_a_disk_that_fails_under_a_video_stops_the_decoder(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_bytes(Path(footage.BIKES).read_bytes())
    with closing(LocalFile(path).open()) as stream, open_media(stream) as media:
        frames = media.frames()
        next(frames)
        break_disk_under(path)
        with pytest.raises(MediaAwayError, match="Check the path and the disk"):
            list(frames)


@pytest.mark.parametrize(("name", "options"), [("a.png", {}), ("a.jpg", {}), ("a.tif", {"compression": "tiff_lzw"})])
def test_a_disk_that_fails_under_a_photo_is_not_damage(tmp_path, name, options):
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / name, **options)
    stream = LocalFile(tmp_path / name).open()
    photo = Image.open(stream)
    break_disk_under(tmp_path / name)
    with pytest.raises(MediaAwayError), stream, suppress(Exception):  # as a decoder that swallows the error would
        photo.load()


def test_a_slow_copy_goes_on_for_as_long_as_bytes_come(front, bucket):
    content = np.random.default_rng(0).bytes(100_000)
    bucket.put("a", content)
    front.pause = 0.25
    began = time.monotonic()
    Blobs(bucket.locate(""), replace(front.access, stall_seconds=1.5)).copy("a", "b")
    assert time.monotonic() - began > 1.5
    assert (bucket.get("b"), front.ranges) == (content, [None])


def test_a_stalled_copy_ends_and_leaves_nothing(front, bucket):
    bucket.put("a", bytes(1000))
    front.pause = 600
    with pytest.raises(GenericError, match="(?i)time"):
        Blobs(bucket.locate(""), replace(front.access, stall_seconds=0.2)).copy("a", "b")
    assert bucket.keys() == ["a"]
