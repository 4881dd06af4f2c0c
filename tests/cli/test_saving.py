"""No command overwrites a file that it was not told to replace."""

import shutil

import pytest
from PIL import Image

from rushes.errors import InvalidArgumentError
from rushes.features.registry import DEFAULT_ENCODER
from rushes_services.cli import saving
from tests.programs import rushes

ONLY_THE_ENCODER = [f"--set={name}_model=none" for name in ("sentence", "speech", "entity", "passage", "sound")]


@pytest.fixture
def run(library, tmp_path):
    return lambda *arguments, **options: rushes("--data", library.data, *arguments, cwd=tmp_path, **options)


@pytest.mark.parametrize(
    "command",
    [
        "search --image photo.png --sheet photo.png",
        "search bicycle --sheet link.png",
        "links bikes.mp4 --sheet photo.png",
        "export bikes.mp4 --format csv --output photo.png",
        "export bikes.mp4 --format csv --output dangling.png",
        "proxy bikes.mp4 photo.png",
    ],
)
def test_a_file_that_exists_is_left_as_it_is(run, media, tmp_path, command):
    original = media / "cartoons/still.png"
    shutil.copy(original, tmp_path / "photo.png")
    (tmp_path / "link.png").symlink_to("photo.png")
    (tmp_path / "dangling.png").symlink_to("nowhere")
    arguments = [media / "news" / word if word == "bikes.mp4" else word for word in command.split()]
    assert "exists already" in run(*arguments, status=1).err
    assert (tmp_path / "photo.png").read_bytes() == original.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dangling.png", "link.png", "photo.png"]


@pytest.mark.parametrize("name", ["hits.jpg", "hits.PNG", "hits.webp"])
def test_a_sheet_is_replaced_by_the_next_until_somebody_changes_it(run, tmp_path, name):
    def search(limit, status=0):
        run("search", "a street", "--all", "--limit", limit, "--sheet", name, status=status)
        with Image.open(sheet) as picture:
            return picture.copy()

    sheet = tmp_path / name
    sheet.touch()  # as mktemp leaves it
    narrow, wide = search(1), search(2)
    assert narrow.width < wide.width
    wide.rotate(180).save(sheet)
    assert search(1, status=1).width == wide.width


def test_a_sheet_with_a_wrong_name_is_refused_before_the_search(run):
    ran = run("search", "a street", "--sheet", "hits.txt", status=1)
    assert (ran.out, "not a picture's name" in ran.err) == ("", True)


def test_models_are_copied_again_but_never_over_other_files(run, checkpoint, tmp_path):
    theirs = tmp_path / "tuned" / DEFAULT_ENCODER.files[-1]
    theirs.parent.mkdir()
    theirs.write_text("a week of training")
    assert "exists already" in run(*ONLY_THE_ENCODER, "download-model", "tuned", status=1).err
    assert (list(theirs.parent.iterdir()), theirs.read_text()) == ([theirs], "a week of training")

    small = tmp_path / "small"
    small.mkdir()
    for name in DEFAULT_ENCODER.files:  # The large files are links, which saves copying them.
        if (checkpoint.folder / name).stat().st_size > 2**20:
            (small / name).symlink_to(checkpoint.folder / name)
    for _ in range(2):
        run(*ONLY_THE_ENCODER, "download-model", small)
    assert sorted(path.name for path in small.iterdir()) == sorted(DEFAULT_ENCODER.files)
    assert (small / "config.json").read_bytes() == (checkpoint.folder / "config.json").read_bytes()


def test_a_file_that_appears_during_a_download_is_kept(tmp_path):
    def pieces():
        yield b"ours"
        (tmp_path / "six.mp4").write_bytes(b"theirs")

    with pytest.raises(InvalidArgumentError, match="exists already"):
        saving.save(pieces(), tmp_path / "six.mp4")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"theirs"]


def test_a_download_that_fails_leaves_nothing(tmp_path):
    def pieces():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        saving.save(pieces(), tmp_path / "six.mp4")
    assert not any(tmp_path.iterdir())
