import json

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from tests.cluster.deployment import Deployment
from tests.feeds import free_udp_port
from tests.receivers import SECRET, Receiver
from tests.servers.stores import Minio

EVENTS = "bucket-events"


@pytest.fixture(scope="package")
def mam():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, kafka, postgres, checkpoint, mam):
    admin = AdminClient({"bootstrap.servers": kafka.brokers})
    admin.create_topics([NewTopic(EVENTS, 1, 1)])[EVENTS].result()
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "drop").mkdir()
    settings = {
        "chunk_seconds": 2,
        "overdue_seconds": 15,
        "trash_days": 0,
        "retention.news.channel": "news",
        "retention.news.days": 90,
        "watch.folders": str(folder / "drop"),
        "watch.interval": 0.5,
        "watch.settle": 1,
        "webhooks.mam.url": mam.url,
        "webhooks.mam.secret": SECRET,
        "channels.news.url": f"udp://127.0.0.1:{free_udp_port()}",
        "channels.news.profile": "fast",
        "kafka.bucket_events_topic": EVENTS,
        "kafka.options": json.dumps({"session.timeout.ms": 4000, "max.poll.interval.ms": 4000}),
    }
    minio = Minio(folder / "minio")
    minio.offer_events(kafka.brokers, EVENTS)
    with minio, Deployment(folder, kafka, postgres, minio, **settings) as deployment:
        minio.send_events(deployment.bucket)
        yield deployment


@pytest.fixture
def cluster(deployment):
    """The deployment, with an empty library."""
    yield deployment
    for video in deployment.client.videos():
        deployment.client.delete(video.id)
    deployment.wait_until_idle()
