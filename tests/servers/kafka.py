"""Apache Kafka: one KRaft node, with a plain port and one for SASL over TLS."""

import secrets
import socket
import subprocess
import time
from contextlib import closing

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.programs import eventually
from tests.servers.processes import TOOLS, Daemon, free_port, tool

USER, PASSWORD = "rushes", "a password"

_PROPERTIES = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{port},SASL_SSL://127.0.0.1:{secure},CONTROLLER://127.0.0.1:{controller}
advertised.listeners=PLAINTEXT://127.0.0.1:{port},SASL_SSL://localhost:{secure}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=identity.pem
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
log.dirs=data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
log.cleaner.dedupe.buffer.size=4194304
"""  # noqa: E501


def make_certificate(folder):
    """A self-signed certificate for localhost, and its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    command = [tool("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", *names]
    subprocess.run([*command, "-out", cert, "-keyout", key], check=True, capture_output=True)
    return cert, key


class Kafka(Daemon):
    def __init__(self, folder):
        super().__init__(folder)
        secure = free_port()
        self.brokers, self.secure_brokers = f"127.0.0.1:{self.port}", f"localhost:{secure}"
        self.cert, key = make_certificate(folder)
        (folder / "identity.pem").write_text(key.read_text() + self.cert.read_text())
        properties = _PROPERTIES.format(
            port=self.port, secure=secure, controller=free_port(), user=USER, password=PASSWORD
        )
        (folder / "server.properties").write_text(properties)
        quick = [
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        ]
        self._java = [tool("java"), *quick, "-cp", f"{TOOLS}/kafka/*"]
        storage = ["kafka.tools.StorageTool", "format", "-t", "cnVzaGVzLXRlc3RzLTAwMA", "-c", "server.properties"]
        subprocess.run([*self._java, *storage], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    @property
    def _client(self):
        return {"bootstrap.servers": self.brokers, "log_level": 0}

    def command(self):
        return [*self._java, "kafka.Kafka", "server.properties"]

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        try:
            return Producer(self._client).list_topics(timeout=2).brokers
        except KafkaException:
            return False

    def send(self, topic, *values, key=None):
        """As another system would, with a client of its own."""
        producer, errors = Producer(self._client), []
        for value in values:
            producer.produce(topic, value, key, on_delivery=lambda error, _: errors.append(error))
        assert (producer.flush(30), errors) == (0, [None] * len(values))

    def partitions(self, topic):
        return len(Producer(self._client).list_topics(topic, 30).topics[topic].partitions)

    def members(self, group):
        """How many partitions each consumer of a group has."""
        admin = AdminClient(self._client)
        described = admin.describe_consumer_groups([group])[group].result()
        return [len(member.assignment.topic_partitions) for member in described.members]

    def outlast_poll_interval(self, milliseconds):
        """Return once a consumer that has this interval, and stops polling now, has lost its place in its group."""
        name = f"idle-{secrets.token_hex(4)}"
        admin = AdminClient(self._client)
        admin.create_topics([NewTopic(name, 1, 1)])[name].result()
        timeouts = {"max.poll.interval.ms": milliseconds, "session.timeout.ms": milliseconds}
        with closing(Consumer({**self._client, **timeouts, "heartbeat.interval.ms": 300, "group.id": name})) as idle:
            idle.subscribe([name])
            eventually(lambda: idle.poll(0.1) is None and idle.assignment())
            eventually(lambda: not self.members(name))

    def read(self, topic):
        """All that is on a topic now."""
        with closing(Consumer({**self._client, "group.id": "tests", "enable.partition.eof": True})) as consumer:
            open_ends = set(consumer.list_topics(topic, 30).topics[topic].partitions)
            consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in open_ends])
            values, deadline = [], time.monotonic() + 60
            while open_ends:
                assert time.monotonic() < deadline, f"{topic} cannot be read"
                if (record := consumer.poll(1)) is None:
                    continue
                if record.error():
                    open_ends.discard(record.partition())
                else:
                    values.append(record.value())
            return values
