"""What every bus promises, and then what only Kafka can get wrong."""

import secrets
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
from confluent_kafka import OFFSET_END, Consumer, TopicPartition
from confluent_kafka.admin import AdminClient

from rushes.bus import Message
from rushes.errors import UnavailableError
from rushes_services.pipeline.buses import open_bus
from rushes_services.pipeline.stages import INGEST_LANES, Topics
from rushes_services.platform import settings
from tests.programs import eventually
from tests.servers.kafka import PASSWORD, USER
from tests.servers.processes import free_port


class Channel:
    """One topic of a bus of its own."""

    def __init__(self, **kafka):
        prefix = f"t{secrets.token_hex(4)}"
        self.bus = open_bus(settings.Kafka(**{"prefix": prefix, "partitions": 2} | kafka))
        self.topic, self.other = (Topics(kafka.get("prefix", prefix)).ingest(lane) for lane in INGEST_LANES)
        self.prefix = prefix

    def close(self):
        self.bus.close()

    def publish(self, numbers):
        self.bus.publish([Message(self.topic, str(number), b"%d" % number) for number in numbers])

    def settled(self, waiting=0):
        try:
            return self.bus.lag(self.topic) == waiting
        except UnavailableError:  # A new broker takes a moment to find its groups' coordinator.
            return False

    @contextmanager
    def consumer(self, handle=lambda messages: None, batch=1, workers=1):
        """Yields the list of the numbers that it has been given."""
        seen, stop = [], threading.Event()

        def note(messages):
            seen.extend(int(message.value) for message in messages)
            handle(messages)

        thread = threading.Thread(target=self.bus.consume, args=(self.topic, note, stop, batch, workers))
        thread.start()
        try:
            yield seen
        finally:
            stop.set()
            thread.join()


@pytest.fixture
def open_channel():
    with ExitStack() as stack:

        def prepared(**kafka):
            channel = stack.enter_context(closing(Channel(**kafka)))
            channel.bus.prepare()
            return channel

        yield prepared


@pytest.fixture(params=["local", pytest.param("kafka", marks=pytest.mark.slow)])
def channel(request, open_channel):
    return open_channel(brokers=request.getfixturevalue("kafka").brokers if request.param == "kafka" else "")


def test_messages_wait_for_a_consumer_and_arrive_whole_on_their_own_topic(channel):
    sent, stop, got = Message(channel.topic, "schlüssel", bytes(range(256))), threading.Event(), []
    channel.bus.publish([Message(channel.other, "", b"elsewhere"), sent])
    eventually(lambda: channel.settled(waiting=1), 30)
    channel.bus.consume(channel.topic, lambda messages: (got.extend(messages), stop.set()), stop, batch=5)
    assert got == [sent]
    assert (channel.bus.lag(channel.topic), channel.bus.lag(channel.other)) == (0, 1)


def test_a_long_queue_comes_in_batches_and_what_is_acknowledged_does_not_come_again(channel):
    sizes = []
    channel.publish(range(3000))
    with channel.consumer(lambda messages: sizes.append(len(messages)), batch=50) as seen:
        eventually(channel.settled)
    assert (sorted(seen), max(sizes)) == (list(range(3000)), 50)
    channel.publish([-1])
    with channel.consumer() as later:
        eventually(channel.settled)
    assert later == [-1]


def test_a_message_whose_handler_raises_is_delivered_again(channel):
    channel.publish([7])
    with pytest.raises(ZeroDivisionError):
        channel.bus.consume(channel.topic, lambda messages: 1 / 0, threading.Event())
    assert channel.bus.lag(channel.topic) == 1
    with channel.consumer() as seen:
        eventually(channel.settled)
    assert seen == [7]


def test_workers_overtake_a_slow_task_but_not_with_its_key_and_a_crash_does_not_lose_it(channel):
    release, failures = threading.Event(), []

    def slow_on_0(messages):
        seen.append(int(messages[0].value))
        if messages[0].key == "0":
            release.wait(60)
            raise ZeroDivisionError

    def consume():
        with pytest.raises(ZeroDivisionError) as failure:
            channel.bus.consume(channel.topic, slow_on_0, threading.Event(), workers=3)
        failures.append(failure)

    seen = []
    channel.publish([0, 0, *range(1, 20)])
    threading.Thread(target=consume, daemon=True).start()
    eventually(lambda: len(seen) >= 20, 30)
    assert sorted(seen) == list(range(20))
    release.set()
    eventually(lambda: failures)
    with channel.consumer(workers=3) as later:
        eventually(channel.settled)
    assert later.count(0) == 2


def test_no_more_tasks_are_in_hand_than_there_are_workers(channel):
    together, in_hand, most = threading.Barrier(4), set(), []

    def meet(messages):
        in_hand.add(messages[0].key)
        together.wait(30)
        most.append(len(in_hand))
        together.wait(30)
        in_hand.remove(messages[0].key)

    channel.publish(range(12))
    with channel.consumer(meet, workers=4):
        eventually(channel.settled)
    assert most == [4] * 12


def test_a_consumer_that_joins_mid_task_takes_a_share_and_nothing_is_lost(channel):
    release = threading.Event()
    channel.publish(range(40))
    with channel.consumer(lambda messages: release.wait(60)) as first:
        eventually(lambda: first)
        with channel.consumer() as second:
            eventually(lambda: len(second) > 5)
            assert channel.bus.lag(channel.topic) > 0
            release.set()
            eventually(channel.settled)
    assert set(first) | set(second) == set(range(40))
    assert len(first) + len(second) <= 41  # only the task in hand may be done twice


def test_a_task_that_outlasts_the_poll_interval_is_delivered_once(kafka, open_channel):
    impatient = {"max.poll.interval.ms": 2000, "session.timeout.ms": 2000, "heartbeat.interval.ms": 300}
    channel = open_channel(brokers=kafka.brokers, options=impatient)
    channel.publish([1])
    with channel.consumer(lambda messages: kafka.outlast_poll_interval(4000)) as seen:
        eventually(channel.settled, 30)
    assert seen == [1]


def test_sasl_over_tls_works_and_a_wrong_password_is_named(kafka, open_channel):
    secure = {"brokers": kafka.secure_brokers, "ca_file": kafka.cert, "sasl_mechanism": "PLAIN", "username": USER}
    channel = open_channel(**secure, password=PASSWORD)
    channel.publish([1])
    with channel.consumer() as seen:
        eventually(lambda: seen)
    with pytest.raises(UnavailableError, match="Authentication failed") as refusal:
        open_channel(**secure, password="not the password")
    assert "not the password" not in str(refusal.value)


def test_a_message_that_cannot_be_delivered_is_an_outage():
    channel = Channel(brokers=f"127.0.0.1:{free_port()}", options={"message.timeout.ms": 500})
    with closing(channel), pytest.raises(UnavailableError, match="did not take a message.*refused"):
        channel.publish([1])


def test_topics_grow_when_more_partitions_are_asked_for_and_never_shrink(kafka, open_channel):
    channel = open_channel(brokers=kafka.brokers)
    for partitions in (3, 1):
        open_channel(brokers=kafka.brokers, prefix=channel.prefix, partitions=partitions)
    eventually(lambda: kafka.partitions(channel.topic) == 3, 20)


def test_a_consumer_commits_its_place_when_the_offsets_and_the_messages_have_expired(kafka, open_channel):
    """KEDA takes a partition with no committed offset to be as far behind as its end offset."""
    channel = open_channel(brokers=kafka.brokers)
    channel.publish(range(10))
    admin = AdminClient({"bootstrap.servers": kafka.brokers})
    expiries = admin.delete_records([TopicPartition(channel.topic, number, OFFSET_END) for number in (0, 1)])
    ends = {partition.partition: expiry.result().low_watermark for partition, expiry in expiries.items()}
    assert sum(ends.values()) == 10
    eventually(channel.settled)
    with closing(Consumer({"bootstrap.servers": kafka.brokers, "group.id": channel.topic})) as onlooker:

        def committed():
            return {place.partition: place.offset for place in onlooker.committed(list(expiries), 10)}

        assert max(committed().values()) < 0
        with channel.consumer() as seen:
            eventually(lambda: committed() == ends, 20)
    assert seen == []
