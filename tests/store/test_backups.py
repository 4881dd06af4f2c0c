"""A backup is of one moment, is restored whole, and is never trusted once it is damaged."""

import pytest

from rushes.errors import InvalidArgumentError
from rushes.store.backups import back_up, restore, verify
from rushes.store.blobs import Blobs
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.s3 import S3Access
from tests.store.test_catalog import admit, catalog, location  # noqa: F401
from tests.store.test_imports import Library, row


def folder(path):
    return Blobs(str(path), S3Access())


@pytest.fixture
def source(catalog, tmp_path):  # noqa: F811
    library, blobs = Library(catalog), folder(tmp_path / "blobs")
    for name in "ab":
        blobs.put(f"videos/{admit(catalog, f'/{name}.mp4', name).video.id}/decode-1/0.jpg", name.encode())
    library.imported(row("T1", "Harbour", "1975~", Shelf="7"))
    return library, blobs


@pytest.fixture
def empty(request, location, tmp_path):  # noqa: F811
    is_local = not isinstance(location, str)
    database = Database(tmp_path / "new.sqlite" if is_local else request.getfixturevalue("postgres").new_database())
    database.migrate()
    yield Catalog(database), folder(tmp_path / "new-blobs")
    database.close()


def test_a_library_that_changes_during_its_backup_is_restored_as_it_was(source, empty, tmp_path, monkeypatch):
    library, blobs = source
    before, keys = library.videos(), blobs.keys()

    def meanwhile(folder=""):
        library.catalog.intake.delete(before[0].id)
        library.catalog.database.now.time += 300
        assert library.catalog.garbage.due(10) == []
        blobs.put(f"videos/{admit(library.catalog, '/late.mp4', 'late').video.id}/decode-1/0.jpg", b"late")
        return Blobs.each_key(blobs, folder)

    with monkeypatch.context() as patch:
        patch.setattr(blobs, "each_key", meanwhile)
        back_up(library.catalog, blobs, folder(tmp_path / "backup"))
    assert library.catalog.garbage.due(10)

    restore(folder(tmp_path / "backup"), *empty)
    restored = Library(empty[0])
    assert (restored.videos(), sorted(empty[1].keys())) == (before, sorted(keys))
    assert restored.house_ids(words="harbours") == ["T1"]
    admit(restored.catalog, "/next.mp4", "next")
    assert len(restored.videos()) == 4


def test_nothing_is_written_over(source, tmp_path):
    library, blobs = source
    back_up(library.catalog, blobs, folder(tmp_path / "backup"))
    with pytest.raises(InvalidArgumentError, match="is not empty"):
        back_up(library.catalog, blobs, folder(tmp_path / "backup"))
    with pytest.raises(InvalidArgumentError, match="empty"):
        restore(folder(tmp_path / "backup"), library.catalog, blobs)


@pytest.mark.parametrize("pattern", ["catalog.sqlite", "SHA256SUMS", "backup.json", "blobs/**/0.jpg"])
@pytest.mark.parametrize("location", ["sqlite"], indirect=True)
def test_a_file_that_has_changed_or_gone_is_named_and_no_row_is_restored(source, empty, tmp_path, pattern):
    back_up(source[0].catalog, source[1], backup := folder(tmp_path / "backup"))
    assert verify(backup).rows["videos"] == 3
    file = next((tmp_path / "backup").glob(pattern))
    for damage in (lambda: file.write_bytes(file.read_bytes()[:-1] + b"!"), file.unlink):
        damage()
        for attempt in (lambda: verify(backup), lambda: restore(backup, *empty)):
            with pytest.raises(InvalidArgumentError, match=file.name):
                attempt()
    assert Library(empty[0]).videos() == []
