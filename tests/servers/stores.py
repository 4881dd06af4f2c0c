"""PostgreSQL, PgBouncer, and MinIO for S3."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psycopg

from rushes.store.s3 import S3Access
from tests.servers.processes import NOT_AS_ROOT, TOOLS, Daemon, free_port, tool

fetch = build_opener(ProxyHandler({})).open

_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={postgres_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = transaction
server_round_robin = 1
"""


class Postgres(Daemon):
    stop_signal = signal.SIGQUIT  # as near to a crash as leaves no children behind

    def __init__(self, *settings):
        self._settings = settings
        # It will not run as root, and another user cannot enter pytest's folders.
        super().__init__(Path(tempfile.mkdtemp(prefix="rushes-postgres-")))
        if NOT_AS_ROOT:
            shutil.chown(self.folder, "nobody")
        initdb = [
            tool("initdb"),
            "--no-sync",
            "--auth=trust",
            "--username=rushes",
            "--encoding=UTF8",
            "--no-locale",
            "data",
        ]
        subprocess.run([*NOT_AS_ROOT, *initdb], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def command(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", *self._settings]
        options = [f"--{setting}" for setting in settings]
        return [*NOT_AS_ROOT, tool("postgres"), "-D", "data", "-p", str(self.port), *options]

    def answers(self):
        return subprocess.run([tool("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]).returncode == 0

    def new_database(self):
        name, server = f"rushes_{secrets.token_hex(4)}", f"postgresql://rushes@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


class PgBouncer(Daemon):
    """Pools transactions, and gives each the server connection that has been idle longest."""

    def __init__(self, postgres):
        libraries = os.pathsep.join(map(str, TOOLS.glob("debian/usr/lib/*-linux-gnu")))
        super().__init__(postgres.folder / "pgbouncer", env={"LD_LIBRARY_PATH": libraries})
        self._postgres = postgres
        (self.folder / "users").write_text('"rushes" ""\n')
        (self.folder / "pgbouncer.ini").write_text(_PGBOUNCER.format(postgres_port=postgres.port, port=self.port))

    def command(self):
        return [*NOT_AS_ROOT, tool("pgbouncer"), "pgbouncer.ini"]

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def new_database(self):
        return self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self.port}/")


class Minio(Daemon):
    def __init__(self, folder):
        key, secret = "rushes", secrets.token_hex(16)
        self.variables = {"MINIO_ROOT_USER": key, "MINIO_ROOT_PASSWORD": secret, "HOME": str(folder)}
        self.variables |= dict.fromkeys(["MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"], "off")
        super().__init__(folder, env=self.variables)
        self.access = S3Access(f"http://127.0.0.1:{self.port}", "us-east-1", key, secret)
        self._console = free_port()

    def command(self):
        ports = ["--address", f"127.0.0.1:{self.port}", "--console-address", f"127.0.0.1:{self._console}"]
        return [tool("minio"), "server", "--quiet", *ports, "data"]

    def answers(self):
        return fetch(f"{self.access.endpoint}/minio/health/cluster", timeout=5).status == 200

    def request(self, path, body=""):
        """A signed PUT, for what obstore has no call for."""
        user = f"{self.access.access_key_id}:{self.access.secret_access_key}"
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", user, "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        put = ["-sS", "--fail-with-body", "--noproxy", "*", "-X", "PUT", "--data-binary", body]
        subprocess.run([tool("curl"), *signed, *put, f"{self.access.endpoint}/{path}"], check=True)

    def new_bucket(self):
        self.request(name := f"bucket-{secrets.token_hex(4)}")
        return name

    def offer_events(self, brokers, topic):
        """Call it before starting."""
        target = {"ENABLE": "on", "BROKERS": brokers, "TOPIC": topic, "QUEUE_DIR": str(self.folder / "events")}
        self.variables |= {f"MINIO_NOTIFY_KAFKA_{name}_TESTS": value for name, value in target.items()}

    def send_events(self, bucket):
        events = "<Event>s3:ObjectCreated:*</Event><Event>s3:ObjectRemoved:*</Event>"
        queue = f"<QueueConfiguration><Queue>arn:minio:sqs::TESTS:kafka</Queue>{events}</QueueConfiguration>"
        self.request(f"{bucket}?notification=", f"<NotificationConfiguration>{queue}</NotificationConfiguration>")
