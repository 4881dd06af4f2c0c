"""Opens the bus that the settings ask for."""

from rushes.bus import Bus
from rushes.bus.local import LocalBus
from rushes.errors import InvalidArgumentError
from rushes_services.pipeline.stages import Topics
from rushes_services.platform.settings import Kafka


def open_bus(kafka: Kafka) -> Bus:
    topics = Topics(kafka.prefix)
    if not kafka.brokers:
        if kafka.bucket_events_topic:
            raise InvalidArgumentError("kafka.bucket_events_topic needs kafka.brokers.")
        return LocalBus(unread=(topics.announcements, topics.matches, topics.dead_letters))
    from rushes.bus.kafka import KafkaBus
    from rushes.bus.kafka_admin import TopicShape

    return KafkaBus(
        _config(kafka), kafka.prefix, dict.fromkeys(topics, TopicShape(kafka.partitions, kafka.replication))
    )


def _config(kafka: Kafka) -> dict[str, object]:
    if bool(kafka.username) != bool(kafka.sasl_mechanism):
        raise InvalidArgumentError("SASL needs kafka.sasl_mechanism, kafka.username and kafka.password.")
    tls = kafka.tls or kafka.ca_file or kafka.cert_file
    protocols = ("sasl_ssl", "sasl_plaintext") if kafka.sasl_mechanism else ("ssl", "plaintext")
    given = {
        "bootstrap.servers": kafka.brokers,
        "security.protocol": protocols[0] if tls else protocols[1],
        "ssl.ca.location": kafka.ca_file or (tls and "probe"),  # "probe" finds the system's authorities
        "ssl.certificate.location": kafka.cert_file,
        "ssl.key.location": kafka.key_file,
        "sasl.mechanism": kafka.sasl_mechanism,
        "sasl.username": kafka.username,
        "sasl.password": kafka.password.get_secret_value(),
    }
    return {name: str(value) for name, value in given.items() if value} | {**kafka.options}
