"""The Compose file, read as YAML. Running it would take a container engine."""

import re
import tomllib
from string import Template

import pytest
import yaml

from rushes_services.pipeline.stages import SERVICES
from tests.deploy.charts import ROOT

TEXT = (ROOT / "deploy/compose/compose.yaml").read_text()
GIVEN = {
    "POSTGRES_PASSWORD": "p" * 16,
    "S3_SECRET": "k" * 16,
    "SERVICE_TOKENS": "s" * 16,
    "ADMIN_TOKENS": "a" * 16,
    "MEDIA": "/footage",
}


@pytest.fixture(scope="module")
def containers():
    required = re.sub(r"\$\{(\w+):\?[^}]*\}", r"${\1}", re.sub(r"\$\{\w+:-\}", '""', TEXT))
    return yaml.safe_load(Template(required).substitute(GIVEN))["services"]


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_told_of_servers_that_the_file_starts(name, containers, calls, settings_from):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    container = containers[name]
    settings = settings_from(container["environment"])
    assert (container["image"], container["command"]) == (f"rushes:{version}-cpu", ["serve", "--target", name])
    assert dict(settings.peers).items() >= {peer: f"{peer}:50051" for peer in calls[name]}.items()
    assert f"://{settings.kafka.brokers}," in containers["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert container["environment"]["PGPASSWORD"] == containers["postgres"]["environment"]["POSTGRES_PASSWORD"]
    keys = (settings.s3.access_key_id, settings.s3.secret_access_key.get_secret_value())
    assert keys == tuple(containers["s3"]["environment"].values())


def test_postgresql_allows_the_eight_connections_that_each_service_may_open(containers):
    assert int(containers["postgres"]["command"][-1].removeprefix("max_connections=")) > 8 * len(SERVICES)


def test_no_password_or_token_has_a_default():
    secret = re.findall(r"^ +\w*(?:PASSWORD|SECRET|TOKENS)\w*: (.*)", TEXT, re.MULTILINE)
    assert len(secret) == 8
    assert [value for value in secret if not re.fullmatch(r"\$\{\w+:(\?[^}]+|-)\}", value)] == []


def test_ports_are_published_only_on_loopback(containers):
    assert {port.split(":")[0] for one in containers.values() for port in one.get("ports", ())} == {"127.0.0.1"}


def test_footage_is_mounted_read_only_where_it_is_read(containers):
    mount = {"type": "bind", "source": "/footage", "target": "/media", "read_only": True}
    assert {name for name, one in containers.items() if mount in one.get("volumes", ())} == {
        "api",
        "decode",
        "proxy",
        "recorder",
        "speech",
    }
