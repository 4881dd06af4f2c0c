"""An OpenSearch cluster, and nginx in front of it for TLS and passwords, since its own plugin for those is not here."""

import json
import os
import secrets
import shutil
import signal
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request

from rushes.store.index.opensearch.cluster import Cluster, ClusterAccess
from rushes.store.index.opensearch.documents import Layout
from rushes.store.index.opensearch.tables import OpenSearchTables
from rushes_services.platform.settings import OpenSearch as Defaults
from tests.programs import eventually
from tests.servers.kafka import make_certificate
from tests.servers.processes import NOT_AS_ROOT, TOOLS, Daemon, free_port, tool
from tests.servers.stores import fetch

USER, PASSWORD = "rushes", "a pässword"

_HOME = TOOLS / "opensearch/libexec/opensearch"
_SEARCH_WIDTH = Defaults().search_width
_QUICK_START = "-XX:TieredStopAtLevel=1"
_JAVA_OPTIONS = """
-Xms{heap}
-Xmx{heap}
-XX:+UseG1GC
-XX:-AlwaysPreTouch
--add-modules=jdk.incubator.vector
-Djava.io.tmpdir={folder}
"""


class Node(Daemon):
    def __init__(self, folder, heap, is_tuned, **settings):
        config = folder / "config"
        variables = {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": str(folder), "PATH": os.environ["PATH"]}
        variables["OPENSEARCH_JAVA_HOME"] = str(TOOLS / "opensearch/lib/jvm")
        super().__init__(folder, env=variables)
        self.url, self.transport = f"http://127.0.0.1:{self.port}", free_port()
        shutil.copytree(_HOME / "config", config)
        options = _JAVA_OPTIONS.format(heap=heap, folder=folder) + f"-javaagent:{_HOME}/agent/opensearch-agent.jar\n"
        (config / "jvm.options").write_text(options + ("" if is_tuned else _QUICK_START))
        own = {"http.port": self.port, "transport.port": self.transport, "network.host": "127.0.0.1"}
        own |= {"node.name": folder.name, "path.data": str(folder / "data"), "path.logs": str(folder / "logs")}
        own["cluster.routing.allocation.disk.threshold_enabled"] = False
        own["discovery.seed_hosts"] = [f"127.0.0.1:{self.transport}"]
        (config / "opensearch.yml").write_text(json.dumps(own | settings))
        for path in (folder, *folder.rglob("*")) if NOT_AS_ROOT else ():
            shutil.chown(path, "nobody")

    def command(self):
        return [*NOT_AS_ROOT, _HOME / "bin/opensearch"]

    def answers(self):
        return fetch(f"{self.url}/_cluster/health?local=true", timeout=5).status == 200


class OpenSearch:
    """The first node manages the cluster, so any other may be killed. An untuned one starts sooner, and is slower."""

    def __init__(self, nodes=1, heap="512m", *, is_tuned=False):
        self.folder = Path(tempfile.mkdtemp(prefix="rushes-opensearch-"))  # Another user cannot enter pytest's.
        self.folder.chmod(0o755)
        shared = {"cluster.name": self.folder.name}
        first = Node(self.folder / "0", heap, is_tuned, **shared, **{"cluster.initial_cluster_manager_nodes": ["0"]})
        shared |= {"node.roles": ["data"], "discovery.seed_hosts": [f"127.0.0.1:{first.transport}"]}
        self.nodes = [first, *(Node(self.folder / f"{number}", heap, is_tuned, **shared) for number in range(1, nodes))]
        self.hosts = [node.url for node in self.nodes]

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as pool:
                list(pool.map(Node.start, self.nodes))
            self.wait_until_whole()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.stop()
        shutil.rmtree(self.folder)

    def call(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.hosts[0] + path, data, {"Content-Type": "application/json"}, method=method)
        return json.load(fetch(request, timeout=1800))

    def wait_until_whole(self):
        def is_whole():
            health = self.call("GET", "/_cluster/health?local=true")
            return (health["status"], health["number_of_nodes"]) == ("green", len(self.nodes))

        eventually(is_whole)

    def tables(self, prefix="", *, shards=2, replicas=0, search_width=_SEARCH_WIDTH, access=None):
        """A connection to a library's tables, which are new unless `prefix` has been used before."""
        prefix = prefix or f"t{secrets.token_hex(4)}"
        cluster = Cluster(access or ClusterAccess(self.hosts))
        return OpenSearchTables(cluster, lambda: prefix, Layout(shards, replicas), search_width)


class Gate(Daemon):
    """Asks for TLS, a client's certificate and a password."""

    stop_signal = signal.SIGTERM

    def __init__(self, folder, upstream):
        super().__init__(folder)
        self.url = f"https://localhost:{self.port}"
        self.cert, self.key = make_certificate(folder)
        (folder / "users").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n", "utf-8")
        paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}"
            f"http {{ access_log off; {paths}"
            f"server {{ listen 127.0.0.1:{self.port} ssl; ssl_certificate {self.cert}; ssl_certificate_key {self.key};"
            f"ssl_client_certificate {self.cert}; ssl_verify_client on; auth_basic index; auth_basic_user_file users;"
            f"location / {{ proxy_pass {upstream}; }} }} }}"
        )

    def command(self):
        return [tool("nginx"), "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"]

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port), timeout=5):
            return True
