"""However a video is chunked, it has the same shots and cues, and the shots tile it."""

import dataclasses
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.store.catalog.records import Lane, Profile
from rushes_services.pipeline.stages import DECODE
from tests.footage import bars, black, dissolve, read, scene, write
from tests.pipeline.rig import Rig


@pytest.fixture(scope="module")
def tape(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("tape")
    mixed = dissolve(scene("bunny", 60), scene("street", 60), 20)
    path = write(folder / "a.mp4", bars(30), black(30), mixed, scene("car", 7), scene("bunny", 90), black(20))
    with Rig(folder / "data") as rig:
        yield rig, rig.client.index(path).video.id, [(shot.start, shot.end) for shot in read(path)[1]]


@settings(max_examples=12)
@given(st.floats(1, 12))
def test_shots_tile_the_video_however_it_is_chunked(tape, seconds):
    rig, video, unchunked = tape
    recipe = dataclasses.replace(rig.app.recipe(Profile.FAST), chunk_seconds=seconds)
    rig.app.dispatch.resume(rig.app.catalog.runs.start(video, recipe, Lane.FRESH, reuse=False))
    rig.drain(DECODE)
    shots = [(shot.start, shot.end) for shot in rig.client.shots(video)]
    assert (shots, shots[0][0], shots[-1][1]) == (unchunked, 0, 11.08)
    assert all(before[1] == after[0] for before, after in pairwise(shots))
    assert [(cue.kind, cue.start, cue.end, cue.timecode) for cue in rig.client.cues(video)] == [
        ("bars", 0, 1.2, "00:00:00:00"),
        ("black", 1.2, 2.4, "00:00:01:05"),
        ("black", 10.28, 11.08, "00:00:10:07"),
    ]
