"""Every panel's query, against a live Prometheus that scrapes the running services."""

import json
from pathlib import Path
from urllib.parse import urlencode

from rushes_services.pipeline.stages import SERVICES
from tests.cluster.deployment import TOKENS
from tests.footage import BUNNY, CAR
from tests.programs import eventually
from tests.servers.processes import Daemon, tool
from tests.servers.stores import fetch

DASHBOARDS = sorted((Path(__file__).parents[2] / "charts/rushes/dashboards").glob("*.json"))


class Prometheus(Daemon):
    def __init__(self, folder, servers):
        super().__init__(folder)
        targets = [
            {
                "targets": [servers[name].http.removeprefix("http://")],
                "labels": {"namespace": "tv", "job": f"rushes-{name}", "service": f"rushes-{name}", "pod": f"{name}-0"},
            }
            for name in SERVICES
        ]
        scrape = {"job_name": "rushes", "scrape_interval": "1s", "static_configs": targets}
        scrape["authorization"] = {"credentials": TOKENS["reader"]}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))

    def command(self):
        listen = f"--web.listen-address=127.0.0.1:{self.port}"
        return [tool("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data", listen]

    def answers(self):
        return fetch(f"http://127.0.0.1:{self.port}/-/ready", timeout=5).status == 200

    def values(self, query):
        answer = json.load(fetch(f"http://127.0.0.1:{self.port}/api/v1/query?{urlencode({'query': query})}"))
        return [float(series["value"][1]) for series in answer["data"]["result"] if series["value"][1] != "NaN"]


def test_every_panel_shows_data(cluster, tmp_path):
    queries = [
        target["expr"].replace("$namespace", "tv").replace("$__rate_interval", "5m")
        for dashboard in DASHBOARDS
        for panel in json.loads(dashboard.read_text())["panels"]
        for target in panel.get("targets", ())
    ]
    assert len(queries) > 10
    with Prometheus(tmp_path, cluster.servers) as prometheus:
        eventually(lambda: prometheus.values("sum(up)") == [len(SERVICES)])
        (before,) = prometheus.values("sum(rushes_video_seconds_total)")
        for clip in (BUNNY, CAR):
            cluster.finished(cluster.client.upload(clip).video.id)
            cluster.client.search("a rabbit")
        eventually(lambda: round(prometheus.values("sum(rushes_video_seconds_total)")[0] - before, 3) == 9.284)
        eventually(lambda: prometheus.values('rushes_videos{state="ready"}') == [2])
        assert [query for query in queries if not prometheus.values(query)] == []
