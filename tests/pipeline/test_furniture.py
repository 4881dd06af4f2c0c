"""What a station lays over every shot is kept apart from what an item is about."""

import csv
import io

import cv2
import pytest

from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.soundtracks import with_banner


@pytest.fixture(scope="module")
def item(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("furniture")
    pictures = with_banner(scene("car", 1).repeat(75, axis=0), range(10, 70), "Ada Lovelace", "Mathematician")
    for picture in pictures:
        picture[15:55, 490:625] = 20
        cv2.putText(picture, "ZENITH", (500, 46), 0, 1, (255, 255, 255), 2)
    write(folder / "item.mp4", pictures)
    with Rig(folder / "data", speech_model="none") as rig:
        video = rig.client.index(folder / "item.mp4").video
        rig.drain()
        yield rig.client, video.id


def test_a_logo_is_found_only_on_request(item):
    client, video = item
    assert client.search('"zenith"') == []
    assert [list(hit.sources) for hit in client.search('"zenith"', sources=["furniture"])] == [["furniture"]]
    assert [logo.text for logo in client.annotations(video, "furniture")] == ["ZENITH"]


def test_a_name_banner_is_listed_and_exported_with_its_person_job_and_box(item):
    client, video = item
    (banner,) = client.lines(video)
    assert (banner.role, banner.person, banner.job) == ("name", "Ada Lovelace", "Mathematician")
    assert (banner.box.x, banner.box.y, banner.box.height) == pytest.approx((50, 274, 60), abs=12)
    (row,) = csv.DictReader(io.StringIO(b"".join(client.export(video, "csv", by="screen")).decode("utf-8-sig")))
    assert row["tags"] == "name, Ada Lovelace, Mathematician"
