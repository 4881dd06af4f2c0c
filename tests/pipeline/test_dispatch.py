"""No message outgrows Kafka's limit, and none that Kafka refuses holds up another."""

import base64
import json
import secrets
from contextlib import closing

import pytest
from confluent_kafka.admin import AdminClient, NewTopic
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.bus import Message
from rushes.v1.bus_pb2 import Announcement
from rushes.v1.search_pb2 import Hit, Match
from rushes.v1.video_pb2 import STATE_READY, Gap, Metadata, Video
from rushes_services.pipeline.buses import open_bus
from rushes_services.pipeline.dispatch import Dispatch
from rushes_services.pipeline.stages import Topics
from rushes_services.platform.settings import Kafka


class Broker:
    """A real broker's topics for other systems, each with one partition and with Kafka's own limit or `limit`."""

    def __init__(self, kafka, limit=None):
        self.topics = Topics(f"t{secrets.token_hex(4)}")
        self._kafka = kafka
        config = {"max.message.bytes": str(limit)} if limit else {}
        names = (self.topics.announcements, self.topics.matches, self.topics.dead_letters)
        admin = AdminClient({"bootstrap.servers": kafka.brokers})
        for creation in admin.create_topics([NewTopic(name, 1, 1, config=config) for name in names]).values():
            creation.result()
        self._bus = open_bus(Kafka(brokers=kafka.brokers, prefix=self.topics.prefix))
        self.dispatch = Dispatch(self._bus, self.topics, catalog=None)

    def close(self):
        self._bus.close()

    def read(self, topic):
        return [json.loads(value) for value in self._kafka.read(topic)]

    def announcements(self):
        return {news["id"]: news for news in self.read(self.topics.announcements)}


@pytest.fixture(scope="module")
def broker(kafka):
    with closing(Broker(kafka)) as broker:
        yield broker


def announcement(name, **video):
    return Announcement(id=name, kind=Announcement.KIND_COMPLETE, video=Video(id="v", state=STATE_READY, **video))


def fields(count, value):
    return Metadata(house_id="N-17", fields={f"field {number}": value for number in range(count)})


def test_only_the_field_that_does_not_fit_is_left_out_and_it_is_named(broker):
    large = announcement("large", metadata=fields(100, "x" * 10_000), warnings=["Mind the gap."])
    broker.dispatch.announce([large, announcement("behind", metadata=fields(5, "x" * 10_000))])
    told = broker.announcements()
    assert told["large"]["leftOut"] == ["video.metadata.fields"]
    assert told["large"]["video"] == {
        "id": "v",
        "state": "STATE_READY",
        "warnings": ["Mind the gap."],
        "metadata": {"houseId": "N-17"},
    }
    assert ("leftOut" in told["behind"], len(told["behind"]["video"]["metadata"]["fields"])) == (False, 5)


# One, two, four and six bytes in JSON, and one that JSON must escape.
TEXTS = st.builds(str.__mul__, st.sampled_from('xö🎥\x01"'), st.sampled_from([1, 4096, 10_000]))


@settings(max_examples=15)
@given(value=TEXTS, path=TEXTS, warning=TEXTS, count=st.sampled_from([1, 20, 100]))
def test_every_field_of_an_announcement_arrives_whole_or_is_named_as_left_out(broker, value, path, warning, count):
    name = secrets.token_hex(4)
    gaps = [Gap(start=second + 1 / 3, end=second + 2 / 3) for second in range(1000)]
    lists = {"paths": [path] * 20, "warnings": [warning] * count}
    broker.dispatch.announce([announcement(name, path=path, metadata=fields(count, value), gaps=gaps, **lists)])
    told = broker.announcements()[name]
    for field, sent in lists.items():
        assert told["video"].get(field) == (None if f"video.{field}" in told.get("leftOut", ()) else sent)
    kept = 0 if "video.metadata.fields" in told.get("leftOut", ()) else count
    assert list(told["video"]["metadata"].get("fields", {}).values()) == [value] * kept
    assert (told["video"]["path"], len(told["video"]["gaps"])) == (path, 1000)


def test_a_refusal_a_match_and_a_dead_letter_fit_too(broker):
    broker.dispatch.announce([Announcement(id="refused", video=Video(path="🎥" * 300_000, error="No such file."))])
    assert broker.announcements()["refused"]["leftOut"] == ["video.path"]
    broker.dispatch.matches([Match(id="m", hit=Hit(video_id="v", title="\x01" * 200_000))])
    assert broker.read(broker.topics.matches) == [{"id": "m", "hit": {"videoId": "v"}, "leftOut": ["hit.title"]}]
    broker.dispatch.set_aside(Message("ingest", "🎥" * 300_000, bytes(999_000)), "\udcff" * 999_000)
    (letter,) = broker.read(broker.topics.dead_letters)
    assert (base64.b64decode(letter["value"]), letter["leftOut"]) == (bytes(100_000), ["value"])


def test_a_broker_with_a_lower_limit_gets_what_it_takes_of_each_message(kafka):
    with closing(Broker(kafka, limit=5000)) as broker:
        small = [announcement(f"small {number}", warnings=["x" * 1000]) for number in range(20)]
        broker.dispatch.announce([announcement("large", metadata=fields(2, "x" * 5000), warnings=["x" * 1000]), *small])
        told = broker.announcements()
    assert [news["video"]["warnings"] for news in told.values()] == [["x" * 1000]] * 21
    assert {name: news["leftOut"] for name, news in told.items() if "leftOut" in news} == {
        "large": ["video.metadata.fields"]
    }


def test_a_message_that_no_leaving_out_can_save_is_set_aside_and_stalls_nothing(kafka):
    with closing(Broker(kafka, limit=2000)) as broker:
        long_keys = [Announcement(id="refused", video=Video(path=letter * 3000)) for letter in "x🎥"]
        broker.dispatch.announce([*long_keys, announcement("behind")])
        assert list(broker.announcements()) == ["behind"]
        (letter,) = broker.read(broker.topics.dead_letters)  # The other's key is too long for this topic as well.
    assert "max.message.bytes" in letter["reason"]
