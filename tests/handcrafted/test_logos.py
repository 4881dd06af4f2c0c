"""Logos among other lettering, with the real services."""

from dataclasses import replace

import numpy as np

from rushes.detect.model import MATCH
from rushes_services.events.objects import Objects
from rushes_services.pipeline.stages import DCNN
from tests.footage import scene, write
from tests.handcrafted.test_objects import places, view
from tests.objects.lettering import lettering, overlaid
from tests.pipeline.rig import Rig

LOGO = lettering("ABC NEWS", 20)


def shot(name, cover, frames=range(30), **how):
    pictures = enumerate((0.8 * scene(name, 30)).astype(np.uint8))
    return np.array([overlaid(picture, cover, **how) if number in frames else picture for number, picture in pictures])


def test_a_logo_is_found_where_it_is_faint_and_not_in_other_words_with_the_master_or_without(tmp_path, checkpoint):
    shots = [
        shot("car", LOGO, range(25)),
        shot("bunny", lettering("SKY NEWS", 20)),
        shot("street", LOGO, opacity=0.2, plate=False),
    ]
    master = write(tmp_path / "news.mp4", *shots)
    logo = view(shots[0][0], x=40, y=30, width=LOGO.shape[1], height=LOGO.shape[0])
    expected = [("news.mp4", 0, 25), ("news.mp4", 60, 90)]
    with Rig(tmp_path / "data", proxies="none", speech_model="none") as rig:
        video = rig.client.index(master).video
        rig.drain()
        assert places(rig.client.find(logo)) == expected
        rig.client.save_object("ABC", logo)
        rig.do_jobs()
        assert places(rig.client.search(saved_object="abc")) == expected

        master.rename(tmp_path / "on-tape.mp4")
        assert places(rig.client.find(logo)) == [("news.mp4", 0, 30), ("news.mp4", 60, 90)]

        # An earlier release also recorded the other station's logo, and a reindex is due for that.
        catalog = rig.app.catalog
        run = catalog.videos.get(video.id).serving
        (detector,), folder = catalog.objects.active(), run.folders[DCNN.name]
        true = [occurrence for _, occurrence in catalog.occurrences.within(folder, [detector], MATCH)]
        false = replace(true[0], hit=replace(true[0].hit, start=1.2, end=2.4))
        catalog.occurrences.put(detector.model, {folder: [*true, false]})
        assert len(rig.client.search(saved_object="abc")) == 3
        assert Objects(rig.app).tag(run, lambda: None) is not None
        assert places(rig.client.search(saved_object="abc")) == expected

        (tmp_path / "on-tape.mp4").rename(master)
        assert Objects(rig.app).tag(run, lambda: None) is None
        assert places(rig.client.search(saved_object="abc")) == expected
