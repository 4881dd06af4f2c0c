"""The commands with no server, when each starts the services in its own process."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import grpc
import psutil
import pytest

from rushes.v1 import library_pb2 as pb
from rushes.v1.library_pb2_grpc import LibraryStub
from tests.footage import BUNNY, CAR, scene, write
from tests.programs import RUSHES, environment, eventually, rushes, serving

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

    rushes(*data, "index", CAR, "--profile=fast")
    (video,) = rushes(*data, "show", stopped["id"], "--json").lines
    assert (video["state"], embedded[0].stat().st_mtime_ns) == ("ready", written)
    hits = rushes(*data, "search", "--concept", "rabbit", "--all", "--json").lines
    assert sorted(round(25 * hit["start"]) for hit in hits if hit["path"] == str(film)) == list(range(0, 720, 30))


def test_two_commands_at_once_take_turns(tmp_path):
    commands = [[RUSHES, "--data", tmp_path, "index", "--profile=fast", clip] for clip in (BUNNY, CAR)]
    assert [one.wait() for one in [subprocess.Popen(command, env=environment()) for command in commands]] == [0, 0]
    assert [video["state"] for video in rushes("--data", tmp_path, "list", "--json").lines] == ["ready", "ready"]


def test_a_terminal_gets_a_progress_bar_with_speed_and_time_left(tmp_path):
    ours, theirs = pty.openpty()
    env = environment(TERM="xterm", COLUMNS="100")
    with subprocess.Popen(
        [RUSHES, "--data", tmp_path, "index", "--profile=fast", CAR], stdout=theirs, stderr=theirs, env=env
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    assert all(words in shown for words in (b"Indexing 0 of 1", b"x real time", b"left", b"1 ready."))


def test_a_data_folder_inside_the_footage_is_not_indexed_and_can_be_moved(tmp_path):
    shutil.copy(CAR, tmp_path)
    for _ in range(2):
        assert len(rushes("--data", tmp_path / "data", "index", tmp_path, "--profile=fast", "--json").lines) == 1
    moved = (tmp_path / "data").rename(tmp_path / "moved")
    (hit,) = rushes("--data", moved, "search", "--concept", "man", "--json").lines
    assert hit["thumbnail"].startswith(str(moved))
    rushes("--data", moved, "delete", hit["video_id"], "--erase")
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


def on_a_small_disk(folder, room, script):
    """Runs a script with `disk` mounted where only it can see it. In the script, `r` is the program."""
    (folder / "disk").mkdir()
    private = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"]), "sh", "-c"]
    mount = f"mount -t tmpfs -o size={room} none disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=folder).returncode:
        pytest.skip("cannot mount a small file system here")
    whole = f'r() {{ "$0" --data disk/data "$@"; }}; {mount}; {script}'
    return subprocess.run([*private, whole, RUSHES], cwd=folder, env=environment(), capture_output=True, text=True)


@pytest.mark.parametrize("room", ["16k", "700k"], ids=["no room for the catalog", "full part way"])
def test_a_full_disk_is_a_clear_message_and_indexing_goes_on_once_there_is_room(tmp_path, room):
    write(tmp_path / "film.mp4", *[scene(name, 10) for name in ("bunny", "car", "street") * 6])
    script = "r index film.mp4; echo status $?; mount -o remount,size=50m disk; r index film.mp4"
    done = on_a_small_disk(tmp_path, room, script)
    assert done.stderr.startswith("Error: The disk is full. Make room"), done.stderr
    assert (done.stdout.split()[:3], done.returncode) == (["status", "1", "ready"], 0)


def test_videos_are_listed_and_deleted_on_a_disk_that_something_else_keeps_full(tmp_path):
    for name in ("bunny", "car", "street"):
        write(tmp_path / f"{name}.mp4", scene(name, 10))
    script = """
        set -e
        full() { cat /dev/zero >> disk/filler 2> /dev/null || true; r "$@"; }
        r index *.mp4 --profile fast > /dev/null
        full list --json | wc -l
        full delete bunny.mp4
        full trash erase --all
        full delete car.mp4 --erase
        full list --json | wc -l
        ls disk/data/blobs/videos | wc -l
    """
    done = on_a_small_disk(tmp_path, "20m", script)
    assert (done.stdout.split(), done.returncode) == (["3", "1", "1"], 0), done.stderr


def test_nothing_is_kept_of_an_upload_during_which_the_server_was_killed(tmp_path):
    killed = threading.Event()

    def parts():
        yield pb.UploadVideoRequest(header=pb.UploadHeader(name="a.mxf", size_bytes=2**30))
        yield from [pb.UploadVideoRequest(data=bytes(2**20))] * 40
        killed.wait(60)

    def stored():
        return [path for path in tmp_path.glob("data/blobs/uploads/*/*") if path.is_file()]

    with serving(tmp_path / "data") as server, grpc.insecure_channel(server.grpc) as channel:
        call = LibraryStub(channel).UploadVideo.future(parts())
        eventually(stored)
        server.process.kill()
        assert call.exception().code() == grpc.StatusCode.UNAVAILABLE
        killed.set()
    assert stored()
    with serving(tmp_path / "data"):
        eventually(lambda: not stored(), 20)


def test_help_imports_nothing_slow():
    script = "import sys, rushes_services.cli; print(*{'grpc', 'numpy', 'rich', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
