"""The watcher's look at its folders sees every change, and costs no more in a large tree than in a small one."""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.store.files import LocalFile
from rushes_services.api.ingest import scanner
from rushes_services.api.ingest.scanner import Scanner

LONG_AGO = (1e9, 1e9)


def scanner_of(root):
    return Scanner([root], root / "data", lambda path: path.suffix == ".mxf")


def test_a_quiet_tree_is_looked_at_in_turns_and_a_new_file_is_seen_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(scanner, "_TURN", 10)
    files = [tmp_path / f"{number % 8}" / f"{number}.mxf" for number in range(200)]
    for path in files:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    for path in (*tmp_path.rglob("*"), tmp_path):
        os.utime(path, LONG_AGO)
    looking = scanner_of(tmp_path)
    assert set(looking.changes([])) == set(files)

    looked_at, stat = [], LocalFile.stat
    monkeypatch.setattr(LocalFile, "stat", lambda file: looked_at.append(file) or stat(file))
    assert (looking.changes([]), len(looked_at)) == ({}, 10)
    (new := tmp_path / "3" / "new.mxf").touch()
    assert (list(looking.changes([])), len(looked_at)) == ([new], 21)
    files[77].write_bytes(b"written over in place")
    assert [path for _ in range(20) for path in looking.changes([])] == [files[77]]


_NAMES = st.sampled_from(["a", "b", "a/c", "a/c/d", "data", ".hidden"])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["write", "remove", "remove folder", "look"]), _NAMES), max_size=20))
def test_its_changes_add_up_to_what_is_there(steps):
    with tempfile.TemporaryDirectory() as folder:
        root, sizes = Path(folder), {}
        looking = scanner_of(root)
        for size, (action, name) in enumerate([*steps, ("look", "")]):
            if action == "write":
                (root / name).mkdir(parents=True, exist_ok=True)
                (root / name / "clip.mxf").write_bytes(bytes(size))
            elif action == "remove":
                (root / name / "clip.mxf").unlink(missing_ok=True)
            elif action == "remove folder":
                shutil.rmtree(root / name, ignore_errors=True)
            else:
                sizes |= {path: stat and stat.size for path, stat in looking.changes([]).items()}
                there = [path for path in root.rglob("*.mxf") if path.parent.name not in ("data", ".hidden")]
                assert {path: size for path, size in sizes.items() if size is not None} == {
                    path: path.stat().st_size for path in there
                }


def test_a_mount_whose_folders_keep_their_times_and_a_link_in_a_circle_hide_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(scanner, "_TURN", 10)
    (tmp_path / "circle").symlink_to(tmp_path / "circle")

    def add(*names):
        for name in names:
            (tmp_path / f"{name}.mxf").touch()
        os.utime(tmp_path, LONG_AGO)

    add(*range(50))
    looking = scanner_of(tmp_path)
    assert len(looking.changes([])) == 50
    add("first")
    assert [path.stem for _ in range(7) for path in looking.changes([])] == ["first"]
    add("second")
    assert [path.stem for path in looking.changes([])] == ["second"]
