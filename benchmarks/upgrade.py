"""An upgrade of a running installation of the first release. Run `make servers` first."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, report
from rushes import Client
from rushes.errors import UnavailableError
from rushes.v1.video_pb2 import STATE_READY
from tests.cluster.deployment import Deployment
from tests.programs import environment, eventually
from tests.servers.kafka import Kafka
from tests.servers.stores import Minio, Postgres

_RELEASE = "49570a3"


def upgrade(bench: Bench) -> None:
    """The first release runs on Kafka, PostgreSQL and S3, and is replaced while its topics still have messages."""
    clips = sorted((bench.data / "msvd").rglob("*.mp4"))[:12]
    released = _install_release(bench.scratch / "release")
    with (
        bench.library() as folder,
        Kafka(folder / "kafka") as kafka,
        Postgres() as postgres,
        Minio(folder / "minio") as minio,
    ):
        cluster = Deployment(folder, kafka, postgres, minio)
        with closing(cluster.app), cluster.client as client:
            # Each time fewer services run, so work is left at each depth of the pipeline.
            for targets, some in (
                ((), clips[:3]),
                (("api", "decode", "dcnn"), clips[3:6]),
                (("api", "decode"), clips[6:9]),
            ):
                with _running(released, cluster, targets):
                    ids = [client.upload(clip).video.id for clip in some]
                    eventually(partial(_has_got_on, client, ids, is_whole=not targets), 600)
            with _running(released, cluster, ["api"]):
                for clip in clips[9:]:
                    client.upload(clip)
                waiting = {topic: len(kafka.read(topic)) for topic in _fresh_topics(cluster)}
                report("messages that the release has written", str(waiting))
                report("videos that it has left unfinished", str(len(list(client.videos(states=["indexing"])))))
                subprocess.run(
                    [Path(sys.executable).with_name("rushes"), "prepare"], env=_variables(cluster), check=True
                )
            with _running(Path(sys.executable).with_name("rushes"), cluster, ()):
                eventually(lambda: not client.count_videos(states=["indexing"]), 900)
                videos = list(client.videos())
                keyframes = sum(len(shot.keyframes) for video in videos for shot in client.shots(video.id))
                found = {hit.video_id for hit in client.search("a person", rank_all=True, limit=None)}
                ready = sum(video.state == STATE_READY for video in videos)
                report("after the upgrade", f"{ready} of {len(videos)} ready; a search finds {len(found)}")
                report("keyframes", f"{keyframes} in the shots, {cluster.app.index.count()} rows in the index")
                report("dead letters", str(len(kafka.read(cluster.topics.dead_letters))))


def _install_release(folder: Path) -> Path:
    """Return the `rushes` program of the first release, with the very packages that it was locked to."""
    root, uv = Path(__file__).parents[1], Path(sys.executable).with_name("uv")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", root, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", _RELEASE], cwd=folder, check=True)
    subprocess.run([uv, "venv", "--quiet", "--python", "3.11"], cwd=folder, check=True)
    install = ["pip", "install", "--quiet", "--python", ".venv/bin/python", "--constraint", "requirements.txt", "."]
    subprocess.run([uv, *install], cwd=folder, check=True)
    return folder / ".venv/bin/rushes"


def _fresh_topics(cluster: Any) -> list[str]:
    return [f"{cluster.topics.prefix}.{stage}.fresh" for stage in ("decode", "dcnn", "cascade", "indexer")]


def _has_got_on(client: Client, ids: list[str], *, is_whole: bool) -> bool:
    videos = list(map(client.video, ids))
    return all(video.state == STATE_READY if is_whole else video.progress > 0 for video in videos)


def _variables(cluster: Any) -> dict[str, str]:
    """Return the cluster's settings, but for the addresses of services that share a process here."""
    own = {name: value for name, value in cluster.variables.items() if not name.startswith("RUSHES_PEERS_")}
    return dict(environment(**own, RUSHES_DATA=str(cluster.folder / "data")))


@contextmanager
def _running(program: Path, cluster: Any, targets: Sequence[str]) -> Iterator[None]:
    options = [f"--target={target}" for target in targets]
    peers = {name: value for name, value in cluster.variables.items() if targets and name.startswith("RUSHES_PEERS_")}
    command = [str(program), "serve", *options, "--grpc", cluster.address("api"), "--http", "127.0.0.1:0"]
    with (
        (cluster.folder / "log").open("w") as log,
        subprocess.Popen(command, env=_variables(cluster) | peers, stderr=log) as server,
    ):
        try:

            def answers() -> bool:
                if server.poll() is not None:
                    raise subprocess.SubprocessError((cluster.folder / "log").read_text()[-2000:])
                with suppress(UnavailableError):
                    return cluster.client.is_empty() in (True, False)
                return False

            eventually(answers, 300)
            yield
        finally:
            server.terminate()
