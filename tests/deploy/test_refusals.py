"""Values that the chart will not install."""

import pytest

from tests.deploy.charts import refusal

pytestmark = pytest.mark.slow

SCALING = {"min": 1, "max": 2, "fresh": 1, "backfill": 1}


def nested(name, value):
    first, _, rest = name.partition(".")
    return {first: nested(rest, value) if rest else value}


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("services.indexer.replicas", 2, "Only one indexer may run"),
        ("services.indexer.scaling", SCALING, "Only one indexer may run"),
        ("services.api.scaling", SCALING, "api takes no tasks from Kafka"),
        ("services.api.replicas", 0, "api answers queries"),
        ("services.mapper.replicas", 0, "mapper answers queries"),
        ("services.dcnn.scaling.min", 0, "dcnn answers queries"),
        ("services.cascade.scaling.min", 0, "cascade answers queries"),
        ("services.events.scaling.min", 0, "events takes jobs"),
        ("services.dcnn.scaling.min", 5, "services.dcnn.scaling.min is above its max"),
        ("services.decode.scaling.max", 13, "decode could have 13 replicas, but only 12 would get tasks"),
        ("services.mapper", None, "calls mapper, which is not among the services"),
        ("services.dcnn.pool", "tpu", "services.dcnn.pool is tpu, but there is no such pool"),
        ("backup.target", "s3://rushes/blobs/backups", "backup.target lies in s3.blobs"),
        ("secrets.webhooks", "", "The webhook mam takes its secret from the key mam"),
        ("settings.webhooks.mam.secret", "whsec_x", "and never from settings"),
        ("channels.news", {"always_on": True}, "The channel news has no address"),
        ("channels.news", {"url": "srt://0.0.0.0:9000", "listen": True}, "needs the port and the protocol"),
        ("networkPolicies.senders", [], "Set networkPolicies.senders"),
        ("settings.channels.news.url", "udp://0.0.0.0:9000", "Use the value channels instead"),
        ("prepare.pool", "tpu", "prepare.pool is tpu"),
        ("pools.gpu.device", "cpu-int8", "pools.gpu has GPUs, but its device is cpu-int8"),
        ("secrets.kafkaUser", "", "SASL needs both"),
        ("kafka.saslMechanism", "", "SASL needs both"),
        ("kafka.tls", False, "but kafka.tls is off"),
        ("s3.index", "s3://rushes/blobs/index", "s3.blobs and s3.index overlap"),
        ("model.claim", "", "Set model.claim"),
        ("model.name", "/models/../siglip", "a folder outside /models"),
        ("media.volumes", [{"claim": "a", "path": "/var"}], "at /var/ overlaps /var/lib/rushes/"),
        ("media.volumes", [{"claim": "a", "path": "/m"}, {"claim": "b", "path": "/m/n"}], "at /m/n/ overlaps /m/"),
        ("settings.tokens.admin", ["a" * 16], "Use the value secrets.tokens instead"),
        ("settings.kafka.password", "word", "Use the value secrets.kafkaUser instead"),
        ("settings.providers.europeana_key", "abcdefgh", "Use the value secrets.europeana instead"),
        ("secrets.europeana", "", "europeana, which needs a key"),
        ("settings.data", "/data", "settings.data is the chart's to set. Leave it out"),
        ("networkPolicies.clients", [{"podSelector": {}}], "Add an ipBlock"),
        ("serviceMonitor.enabled", False, "Turn on serviceMonitor.enabled too"),
        ("prometheusRule.without", ["RushesSearch"], "there is no such alert"),
    ],
)
def test_a_contradiction_is_refused_in_plain_words(name, value, words):
    assert words in refusal(nested(name, value))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kafka.broker", "kafka:9092"),
        ("kafka.brokers", "kafka"),
        ("kafka.saslMechanism", "GSSAPI"),
        ("services.api.replica", 3),
        ("s3.blobs", "/a/folder"),
        ("s3.endpoint", "https://user:password@s3"),
        ("secrets.tokens", ""),
        ("media.volumes", [{"claim": "a", "path": "/one,two"}]),
    ],
)
def test_the_schema_names_a_value_that_is_misspelt_or_malformed(name, value):
    _, _, complaint = refusal(nested(name, value)).partition("schema")
    assert name.rpartition(".")[2] in complaint
