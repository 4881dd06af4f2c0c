"""Events reach the receiver signed, however long it is away and whenever the sender dies."""

import pytest

from rushes import Metadata
from rushes.errors import NotFoundError
from rushes.store.catalog.deliveries import BACK_OFF
from rushes_services.api import webhooks
from rushes_services.api.saved.checker import SavedSearchChecker
from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.receivers import SECRET, Receiver


@pytest.fixture
def mam():
    with Receiver() as receiver:
        yield receiver


def started(tmp_path, mam, **more):
    rig = Rig(tmp_path / "data", webhooks={"mam": {"url": mam.url, "secret": SECRET} | more})
    webhooks.subscribe(rig.app, only=True)
    return rig


def send(rig, after=0):
    rig.skipped_seconds += after
    webhooks.send_before_ending(rig.app)


def indexed(rig, path):
    video = rig.client.index(write(path, scene("bunny", 10)), profile="fast").video
    rig.drain()
    return video


def test_a_videos_life_is_told_in_order(tmp_path, mam, checkpoint):
    with started(tmp_path, mam) as rig:
        rig.client.search("a rabbit", save_as="Rabbits")
        video = indexed(rig, tmp_path / "a.mp4")
        SavedSearchChecker(rig.app).poll(at_once=True)
        rig.client.update(video.id, Metadata(title="Größe <b>", house_id="N-1"))
        (tmp_path / "bad.mp4").write_bytes(b"not a video")
        rig.client.index(tmp_path / "bad.mp4")
        rig.drain()
        send(rig)
        rig.client.delete(video.id)
        send(rig)

        assert mam.types == ["video.ready", "match.found", "video.changed", "video.failed", "video.deleted"]
        ready, match, changed, failed, deleted = mam.events
        assert (ready["video"]["state"], match["match"]["name"]) == ("STATE_READY", "Rabbits")
        assert changed["video"]["metadata"]["title"] == "Größe <b>"
        assert "bad.mp4" in failed["video"]["error"]
        assert deleted["video"] == {"id": video.id, "path": video.path, "metadata": {"houseId": "N-1"}}
        log = [(each.id, each.state, each.result) for each in rig.client.deliveries()]
        assert log == [(event["id"], "delivered", "HTTP 204") for event in reversed(mam.events)]
        assert "private-part" not in str(rig.client.webhooks())


def test_an_event_outlasts_a_restart_and_an_outage_and_follows_no_redirect(tmp_path, mam, checkpoint):
    mam.status = 307
    with started(tmp_path, mam, events=["video.ready"]) as rig:
        rig.client.update(indexed(rig, tmp_path / "a.mp4").id, Metadata(title="Not wanted"))
        assert rig.app.catalog.deliveries.take_due("mam")  # The process dies in the middle of an attempt.

    with started(tmp_path, mam, events=["video.ready"]) as rig:
        send(rig, after=60)
        for attempts, wait in enumerate(BACK_OFF, 1):
            send(rig, after=wait - 1.5)
            assert len(mam.paths) == attempts
            send(rig, after=1.5)
        (given_up,) = rig.client.deliveries(state="failed")
        assert (given_up.attempts, given_up.result, set(mam.paths)) == (13, "HTTP 307", {"/hooks/private-part"})

        mam.status = 204
        assert rig.client.redeliver("mam") == 1
        send(rig)
        assert [event["id"] for event in mam.events] == [given_up.id]
        assert rig.client.ping_webhook("mam").state == "delivered"
        with pytest.raises(NotFoundError):
            rig.client.ping_webhook(mam.url)
