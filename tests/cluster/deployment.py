"""Every service in its own process, on real Kafka, PostgreSQL and S3."""

import json
import secrets
import signal
from contextlib import suppress

import obstore

from rushes import Client
from rushes.errors import UnavailableError
from rushes.store import s3
from rushes.v1.video_pb2 import STATE_INDEXING
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import INGEST_LANES, SERVICES, STAGES, lanes_of
from rushes_services.platform.settings import S3, Peers, load
from tests.programs import eventually, start_server
from tests.servers.processes import free_port

TOKENS = {role: f"{role}-{secrets.token_hex(8)}" for role in ("reader", "editor", "admin", "service")}


class Deployment:
    def __init__(self, folder, kafka, postgres, minio, **overrides):
        self.folder, self.kafka, self.postgres, self.minio = folder, kafka, postgres, minio
        self.bucket, self.media = minio.new_bucket(), folder / "media"
        self.media.mkdir(exist_ok=True)
        self._ports = {name: (free_port(), free_port()) for name in SERVICES}
        prefix = f"r{secrets.token_hex(4)}"
        self.settings = {
            "catalog": postgres.new_database(),
            "blobs": f"s3://{self.bucket}/media/rushes/blobs",  # inside the media, as a careless operator might
            "index": f"s3://{self.bucket}/index",
            "media_folders": f"{self.media},s3://{self.bucket}/media",
            "kafka.brokers": kafka.brokers,
            "kafka.prefix": prefix,
            "kafka.partitions": 2,
            **{f"s3.{name}": getattr(minio.access, name) for name in S3.model_fields},
            **{f"tokens.{role}": token for role, token in TOKENS.items()},
            **{f"peers.{name}": self.address(name) for name in Peers.model_fields},
            **overrides,
        }
        self.servers = {}
        self.client = Client(self.address("api"), token=TOKENS["admin"])
        flags = {name: value for name, value in self.settings.items() if name != "kafka.options"}
        self.app = AppContext(load({**flags, "data": folder}))  # for looking behind the API
        self.topics = self.app.topics

    def __enter__(self):
        try:
            for name in SERVICES:
                self.start(name)
            for server in self.servers.values():
                server.wait_until_serving()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for server in self.servers.values():
            server.process.kill()
            server.process.wait()
        self.client.close()
        self.app.close()

    @property
    def variables(self):
        return {f"RUSHES_{key.replace('.', '_').upper()}": str(value) for key, value in self.settings.items()}

    def address(self, name):
        return f"127.0.0.1:{self._ports[name][0]}"

    def start(self, name, *, spare=False):
        """Starts a service at its address, or a spare one beside it."""
        ports = [] if spare else ["--grpc", self.address(name), "--http", f"127.0.0.1:{self._ports[name][1]}"]
        server = start_server(self.folder / name, "--target", name, *ports, env=self.variables)
        self.servers[f"spare {name}" if spare else name] = server
        return server

    def kill_and_restart(self, name):
        self.servers[name].process.send_signal(signal.SIGKILL)
        self.servers[name].process.wait()
        return self.start(name)

    def put_object(self, key, content):
        obstore.put(s3.open_bucket(self.minio.access, self.bucket), key, content)
        return f"s3://{self.bucket}/{key}"

    def finished(self, video):
        def ended():
            with suppress(UnavailableError):
                return (now := self.client.video(video)).state != STATE_INDEXING and now

        return eventually(ended)

    def wait_until_idle(self):
        def idle():
            topics = [self.topics.tasks(stage, lane) for stage in STAGES for lane in lanes_of(stage)]
            with suppress(UnavailableError):
                busy = any(map(self.app.bus.lag, [*map(self.topics.ingest, INGEST_LANES), *topics]))
                return not (busy or self.app.catalog.garbage.due(1) or self.app.catalog.announcements.waiting(1))

        eventually(idle, 90)

    def read(self, topic):
        return [json.loads(value) for value in self.kafka.read(topic)]

    def log(self, name):
        return [json.loads(line) for line in self.servers[name].log.read_text().splitlines()]
