"""The commands with no server, when each starts the services in its own process."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.footage import BUNNY, CAR, scene, write
from tests.programs import RUSHES, environment, eventually, rushes

pytestmark = pytest.mark.usefixtures("checkpoint")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "Ctrl-C"])
def test_an_interrupted_run_loses_nothing_and_the_next_goes_on(tmp_path, fate):
    film = write(tmp_path / "film.mp4", *[scene(name, 30) for name in ("bunny", "car", "street") * 8])
    data = ("--data", tmp_path / "data", "--set", "chunk_seconds=2")
    with subprocess.Popen([RUSHES, *data, "index", film], stderr=subprocess.PIPE, env=environment()) as first:
        embedded = eventually(lambda: list((tmp_path / "data").glob("blobs/videos/*/dcnn-*/chunk-00000.safetensors")))
        eventually(lambda: list((tmp_path / "data").glob("blobs/videos/*/dcnn-*/chunk-00001.safetensors")))
        children = psutil.Process(first.pid).children()
        first.send_signal(fate)
        assert b"Traceback" not in first.stderr.read()
    assert psutil.wait_procs(children, 10)[1] == [] or all(c.status() == psutil.STATUS_ZOMBIE for c in children)
    (stopped,), written = rushes(*data, "list", "--json").lines, embedded[0].stat().st_mtime_ns
    assert stopped["state"] == "indexing"

    rushes(*data, "index", CAR)
    (video,) = rushes(*data, "show", stopped["id"], "--json").lines
    assert (video["state"], embedded[0].stat().st_mtime_ns) == ("ready", written)
    hits = rushes(*data, "search", "--concept", "rabbit", "--all", "--json").lines
    assert sorted(round(25 * hit["start"]) for hit in hits if hit["path"] == str(film)) == list(range(0, 720, 30))


def test_two_commands_at_once_take_turns(tmp_path):
    commands = [[RUSHES, "--data", tmp_path, "index", clip] for clip in (BUNNY, CAR)]
    assert [one.wait() for one in [subprocess.Popen(command, env=environment()) for command in commands]] == [0, 0]
    assert [video["state"] for video in rushes("--data", tmp_path, "list", "--json").lines] == ["ready", "ready"]


def test_a_terminal_gets_a_progress_bar_with_speed_and_time_left(tmp_path):
    ours, theirs = pty.openpty()
    env = environment(TERM="xterm", COLUMNS="100")
    with subprocess.Popen([RUSHES, "--data", tmp_path, "index", CAR], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    assert all(words in shown for words in (b"Indexing 0 of 1", b"x real time", b"left", b"1 ready."))


def test_a_data_folder_inside_the_footage_is_not_indexed_and_can_be_moved(tmp_path):
    shutil.copy(CAR, tmp_path)
    for _ in range(2):
        assert len(rushes("--data", tmp_path / "data", "index", tmp_path, "--json").lines) == 1
    moved = (tmp_path / "data").rename(tmp_path / "moved")
    (hit,) = rushes("--data", moved, "search", "--concept", "man", "--json").lines
    assert hit["thumbnail"].startswith(str(moved))
    rushes("--data", moved, "delete", hit["video_id"])
    assert not list(moved.rglob("*.jpg"))


@pytest.mark.parametrize(
    ("model", "cause"), [("./nowhere", "has no config.json"), ("google/not-cached", "cannot be downloaded")]
)
@pytest.mark.parametrize(
    "command", [["index", CAR], ["search", "a"], ["serve", "--grpc=127.0.0.1:0", "--http=127.0.0.1:0"]]
)
def test_a_missing_model_is_a_clear_message(tmp_path, model, cause, command):
    ran = rushes("--data", tmp_path, "--model", model, *command, status=1, env={"HF_HUB_OFFLINE": "1"})
    assert cause in ran.err.splitlines()[-1]


@pytest.mark.parametrize("room", ["16k", "700k"], ids=["no room for the catalog", "full part way"])
def test_a_full_disk_is_a_clear_message_and_indexing_goes_on_once_there_is_room(tmp_path, room):
    """A small file system is mounted where only this test's commands can see it."""
    film = write(tmp_path / "film.mp4", *[scene(name, 10) for name in ("bunny", "car", "street") * 6])
    (tmp_path / "disk").mkdir()
    private = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"]), "sh", "-c"]
    mount = f"mount -t tmpfs -o size={room} none disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=tmp_path).returncode:
        pytest.skip("cannot mount a small file system here")
    index = f'"$0" --data disk/data index {film.name}'
    script = f"{mount}; {index}; echo status $?; mount -o remount,size=50m disk; {index}"
    done = subprocess.run([*private, script, RUSHES], cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.stderr.startswith("Error: The disk is full. Make room"), done.stderr
    assert (done.stdout.split()[:3], done.returncode) == (["status", "1", "ready"], 0)


def test_help_imports_nothing_slow():
    script = "import sys, rushes_services.cli; print(*{'grpc', 'numpy', 'rich', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
