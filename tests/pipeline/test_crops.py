"""The full profile embeds crops of each keyframe, by which a small thing is found."""

import shutil

import numpy as np
from PIL import Image

from tests.footage import scene
from tests.pipeline.rig import Rig

QUERY = "a man in a car"


def test_a_small_thing_scores_higher_with_crops_and_again_after_the_index_is_lost(tmp_path, checkpoint):
    meadow = Image.fromarray(scene("bunny", 1)[0]).resize((640, 360))
    meadow.paste(Image.fromarray(scene("car", 100)[-1]).resize((130, 73)), (40, 60))
    meadow.save(tmp_path / "meadow.png")

    def score():
        (hit,) = rig.client.search(QUERY, rank_all=True)
        return hit.score

    with Rig(tmp_path / "data") as rig:
        video = rig.client.index(tmp_path / "meadow.png", profile="fast").video
        rig.drain()
        whole = score()
        rig.client.reindex(video.id, profile="full")
        rig.drain()
        cropped = score()
        assert cropped > 3 * whole

        shutil.rmtree(tmp_path / "data/index")
        rig.reconciler.audit()
        assert score() == cropped


def test_a_picture_of_one_pixel_has_crops(tmp_path, checkpoint):
    Image.fromarray(np.full((1, 1, 3), 200, np.uint8)).save(tmp_path / "dot.png")
    with Rig(tmp_path / "data") as rig:
        rig.client.index(tmp_path / "dot.png", profile="full")
        rig.drain()
        assert rig.app.index.crops.rows_by_run().total() == rig.app.index.count() == 1
