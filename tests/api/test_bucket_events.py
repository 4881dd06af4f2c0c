"""Each sender's way of telling of a new object leads to that object, in a real bucket."""

import json
import secrets
from contextlib import closing
from urllib.parse import quote_plus

import obstore
import pytest

from rushes.bus import Message
from rushes.errors import NotFoundError
from rushes.store import s3
from rushes.store.catalog.records import VideoFilter
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.api import service
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import S3, Settings
from tests.cards import p2_clip
from tests.footage import scene
from tests.soundtracks import tone

TOPIC = "events"
KEYS = ["a+b.mxf", "a b.mxf", "100%25 Köln + 1.mxf"]


class Bucket:
    """A bucket whose folder "new media" the api listens to. No stage runs."""

    def __init__(self, folder, kafka, minio):
        self.name, self._kafka = minio.new_bucket(), kafka
        self._store = s3.open_bucket(minio.access, self.name)
        settings = Settings(
            data=folder,
            media_folders=f"s3://{self.name}/new media",
            s3={name: getattr(minio.access, name) for name in S3.model_fields},
            kafka={"brokers": kafka.brokers, "prefix": self.name, "partitions": 1, "bucket_events_topic": TOPIC},
        )
        self._app = AppContext(settings)
        self._app.catalog.database.migrate()
        self._app.bus.prepare()
        self._service = service.build(self._app)

    def close(self):
        self._service.close()
        self._app.close()

    def put(self, name, folder=None):
        key = f"new media/{folder or secrets.token_hex(4)}/{name}"
        obstore.put(self._store, key, secrets.token_bytes(16))
        return key

    def copy(self, folder):
        """Puts each file in turn, and tells of it."""
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            key = f"new media/{path.relative_to(folder.parent)}"
            obstore.put(self._store, key, path.read_bytes())
            record = {"bucket": {"name": self.name}, "object": {"key": quote_plus(key)}}
            self.tell({"Records": [{"eventSource": "aws:s3", "eventName": "ObjectCreated:Put", "s3": record}]})

    def videos(self, name):
        return [video for video, _ in self._app.catalog.listing.page(VideoFilter(name=name), WHOLE_LIBRARY, 100)]

    def tell(self, event):
        self._service.listeners[TOPIC]([Message(TOPIC, "", json.dumps(event).encode())])

    def is_indexed(self, key):
        try:
            return bool(self._app.catalog.videos.get(f"s3://{self.name}/{key}"))
        except NotFoundError:
            return False

    def dead_letters(self):
        return [json.loads(value)["reason"] for value in self._kafka.read(self._app.topics.dead_letters)]


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, kafka, minio, checkpoint):
    with closing(Bucket(tmp_path_factory.mktemp("events"), kafka, minio)) as bucket:
        yield bucket


def notification(source, bucket, key, name="ObjectCreated:Put"):
    place = {"bucket": {"name": bucket}, "object": {"key": key, "size": 16}}
    return {"Records": [{"eventVersion": "2.1", "eventSource": source, "eventName": name, "s3": place}]}


def amazon(bucket, key, name="ObjectCreated:Put"):
    return notification("aws:s3", bucket, quote_plus(key, safe="/"), name)


def event_bridge(bucket, key, kind="Object Created"):
    detail = {"version": "0", "bucket": {"name": bucket}, "object": {"key": key, "size": 16}}
    return {"version": "0", "source": "aws.s3", "detail-type": kind, "detail": detail}


def sns(event):
    return {"Type": "Notification", "Subject": "Amazon S3 Notification", "Message": json.dumps(event)}


SENDERS = {
    "Amazon": amazon,
    "MinIO": lambda bucket, key: notification("minio:s3", bucket, quote_plus(key), "s3:ObjectCreated:Put"),
    "Ceph": lambda bucket, key: notification("ceph:s3", bucket, key),
    "another that encodes": lambda bucket, key: notification("other:s3", bucket, quote_plus(key)),
    "another that does not": lambda bucket, key: notification("other:s3", bucket, key),
    "SNS": lambda bucket, key: sns(amazon(bucket, key)),
    "SNS through Lambda": lambda bucket, key: {
        "Records": [{"EventSource": "aws:sns", "Sns": sns(amazon(bucket, key))}]
    },
    "EventBridge": event_bridge,
    "EventBridge, encoded": lambda bucket, key: event_bridge(bucket, quote_plus(key, safe="/")),
    "EventBridge through SNS": lambda bucket, key: sns(event_bridge(bucket, key)),
}


@pytest.mark.parametrize("sender", SENDERS)
def test_a_new_object_is_indexed_however_its_sender_writes_the_key(bucket, sender):
    keys = [bucket.put(name) for name in KEYS]
    for key in keys:
        bucket.tell(SENDERS[sender](bucket.name, key))
    assert [key for key in keys if not bucket.is_indexed(key)] == []


@pytest.mark.parametrize("sender", ["Amazon", "MinIO", "Ceph"])
def test_an_event_is_not_taken_for_the_object_with_the_other_spelling(bucket, sender):
    plus, space = (bucket.put(name, folder=sender) for name in ("a+b.mxf", "a b.mxf"))
    bucket.tell(SENDERS[sender](bucket.name, plus))
    assert (bucket.is_indexed(plus), bucket.is_indexed(space)) == (True, False)


def test_other_events_do_nothing_and_only_what_is_no_event_is_set_aside(bucket):
    key, test_event = bucket.put("restored.mxf"), {"Service": "Amazon S3", "Event": "s3:TestEvent"}
    harmless = [test_event, sns(test_event), {"Records": [{"eventName": "s3:BucketCreated:*"}]}]
    harmless += [amazon(bucket.name, key, name) for name in ("ObjectRestore:Completed", "ObjectRemoved:Delete")]
    harmless += [event_bridge(bucket.name, key, kind) for kind in ("Object Restore Completed", "Object Deleted")]
    harmless += [event_bridge(bucket.name, "new media/gone+again.mxf")]
    for event in harmless:
        bucket.tell(event)
    assert (bucket.is_indexed(key), bucket.dead_letters()) == (False, [])

    wrong = [[], {"Records": [7]}, sns("words"), {"Type": "Notification", "Message": "{"}, event_bridge(None, key)]
    for event in wrong:
        bucket.tell(event)
    assert ["not an S3 event notification" in reason for reason in bucket.dead_letters()] == [True] * len(wrong)


def test_a_card_that_is_copied_to_a_bucket_is_one_video(bucket, tmp_path):
    p2_clip(tmp_path / "A012", "0001AB", scene("car", 25), [tone(1), tone(1, 500)], title="Harbour")
    bucket.copy(tmp_path / "A012")
    (video,) = bucket.videos("A012")
    assert (video.metadata.title, [len(part.sounds) for part in video.layout.parts]) == ("Harbour", [2])
