import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from rushes.errors import InvalidArgumentError
from tests import camera, footage
from tests.pipeline.rig import Rig


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    """A rig, and a video in which a pan over a meadow is followed by a fixed shot of a street."""
    folder = tmp_path_factory.mktemp("framing")
    meadow, street = footage.frames(footage.BUNNY)[60], footage.frames(footage.BIKES)[150]
    shots = camera.filmed(np.stack([meadow] * 60), "pan right"), camera.branded(np.stack([street] * 50))
    Image.fromarray(footage.frames(footage.CAR)[0][30:120, 100:210]).save(folder / "face.png")
    with Rig(folder / "data", proxies="none", speech_model="none") as rig:
        video = rig.client.index(footage.write(folder / "item.mp4", *shots)).video
        rig.client.index(folder / "face.png")
        rig.drain()
        yield rig, video.id, folder


def starts(hits):
    return [round(hit.start, 1) for hit in hits]


def test_movements_are_listed_and_exported_as_a_track(indexed):
    rig, video, _ = indexed
    assert [each.text for each in rig.client.annotations(video, "movement")] == ["pan right", "static"]
    table = b"".join(rig.client.export(video, "csv", by="movement")).decode("utf-8-sig")
    assert ["pan right" in row.values() for row in csv.DictReader(io.StringIO(table))] == [True, False]


def test_labels_work_as_words_and_as_filters(indexed):
    client = indexed[0].client
    assert starts(client.search("pan")) == starts(client.search(movements=["Pan Right", "tilt"])) == [0]
    assert client.search("pan left") == client.search("a frying pan") == []
    assert starts(client.search("a cartoon rabbit", movements=["static"], rank_all=True)) == [2.4]
    assert [hit.path.rpartition("/")[2] for hit in client.search(shot_sizes=["close-up"])] == ["face.png"]


def test_an_unknown_value_is_refused_with_the_choices(indexed):
    with pytest.raises(InvalidArgumentError, match=r"'crane' is not a camera movement\. Choose from static, pan-left"):
        indexed[0].client.search("a dog", movements=["crane"])


def test_a_filter_warns_of_a_video_until_it_is_reindexed_in_full(indexed):
    rig, _, folder = indexed
    tilt = camera.filmed(np.stack([footage.frames(footage.BUNNY)[60]] * 50), "tilt up")
    video = rig.client.index(footage.write(folder / "tilt.mp4", tilt), profile="fast").video
    rig.drain()
    warnings = []
    assert rig.client.search(movements=["tilt"], on_warning=warnings.append) == []
    assert [warning.startswith("1 of the videos have not been looked at") for warning in warnings] == [True]

    rig.client.reindex(video.id, profile="full")
    rig.drain()
    assert [hit.video_id for hit in rig.client.search(movements=["tilt"], on_warning=pytest.fail)] == [video.id]
    rig.client.delete(video.id)


def test_labels_come_back_with_an_index_that_was_lost(indexed):
    rig, _, folder = indexed
    shutil.rmtree(folder / "data" / "index")
    rig.new_reconciler().audit()
    assert starts(rig.client.search(movements=["pan"], on_warning=pytest.fail)) == [0]
