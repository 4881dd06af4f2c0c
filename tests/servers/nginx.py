"""nginx in front of the web app, with the very configuration that the manual gives."""

import re
import signal
import socket
import subprocess
from pathlib import Path

from tests.servers.processes import Daemon, tool

HOST = "rushes.localhost"  # Browsers take any name under localhost for loopback.

_MANUAL = Path(__file__).parents[2] / "docs/operations.md"
_TEMPORARY_FILES = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx(Daemon):
    stop_signal = signal.SIGTERM

    def __init__(self, folder, upstream):
        super().__init__(folder)
        self.url = f"https://{HOST}:{self.port}"
        self.certificate = folder / "rushes.crt"
        command = [tool("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-days", "1"]
        command += ["-subj", f"/CN={HOST}", "-keyout", folder / "rushes.key", "-out", self.certificate]
        subprocess.run(command, check=True, capture_output=True)

        (server,) = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL)
        for example, real in (
            ("listen 443", f"listen 127.0.0.1:{self.port}"),
            ("rushes.example.org", HOST),
            ("/etc/ssl/rushes", str(folder / "rushes")),
            ("http://127.0.0.1:8080", upstream),
        ):
            assert example in server
            server = server.replace(example, real)
        paths = "".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY_FILES)
        process = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        (folder / "nginx.conf").write_text(f"{process} http {{ access_log off; {paths}\n{server} }}")

    def command(self):
        return [tool("nginx"), "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"]

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port), timeout=5):
            return True
