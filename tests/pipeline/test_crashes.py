"""Whatever the bus does, and wherever a worker dies, the library comes out the same."""

import pytest

from rushes.v1.video_pb2 import STATE_INDEXING, STATE_READY
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE
from tests.pipeline.rig import Rig

STEPS = {
    "looking up the run": lambda rig: (rig.app.catalog.runs, "get"),
    "checking the inputs": lambda rig: (rig.app.catalog.runs, "stages_done"),
    "writing a blob": lambda rig: (rig.app.blobs, "put"),
    "writing to the index": lambda rig: (rig.app.index, "put"),
    "recording the step": lambda rig: (rig.app.catalog.stages, "record"),
    "publishing": lambda rig: (rig.bus, "publish"),
    "all but acknowledging": lambda rig: (rig, "deliver"),
}


def test_a_clean_run_holds_the_programme_as_it_was_edited(clean, files):
    state, duration, shots, *_ = clean["videos"][str(files[0])]
    assert (state, duration) == (STATE_READY, 4)
    assert [(start, len(keyframes)) for start, _, _, keyframes in shots] == [(0, 1), (1.2, 1), (2.4, 0), (3.6, 1)]
    assert (clean["best"], clean["rows"]) == ([(str(files[0]), 1.2)], 4)


@pytest.mark.parametrize(("seed", "step"), list(enumerate(STEPS)), ids=STEPS)
def test_a_crash_after_any_step_on_a_bus_that_repeats_and_reorders_changes_nothing(tmp_path, files, clean, seed, step):
    with Rig(tmp_path, seed) as rig:
        for file in files:
            rig.client.index(file)
        mend = rig.crash_after(*STEPS[step](rig))
        rig.drain()
        mend()
        assert rig.crashes >= 2
        assert rig.snapshot() == clean


@pytest.mark.parametrize("done", [[], [DECODE], [DECODE, DCNN, CASCADE]], ids=["at once", "after decode", "at the end"])
def test_the_reconciler_makes_good_a_bus_that_lost_everything(rig, files, clean, done):
    for file in files:
        rig.client.index(file)
    for stage in done:
        rig.drain(stage)
    rig.bus.messages.clear()
    assert {video.state for video in rig.client.videos()} == {STATE_INDEXING}
    rig.new_reconciler().republish()
    rig.drain()
    assert rig.snapshot() == clean


@pytest.mark.parametrize("stage", [DECODE, DCNN, CASCADE], ids=lambda stage: stage.name)
@pytest.mark.parametrize("dies", [False, True], ids=["and carries on", "and dies"])
def test_a_deleted_video_leaves_nothing_though_a_worker_writes_after_the_sweep(rig, files, stage, dies):
    video = rig.client.index(files[0]).video
    for earlier in (DECODE, DCNN, CASCADE)[: (DECODE, DCNN, CASCADE).index(stage)]:
        rig.drain(earlier)
    put = rig.app.blobs.put

    def too_late(key, data):
        rig.app.catalog.intake.delete(video.id)
        rig.reconciler.sweep()
        put(key, data)

    rig.app.blobs.put = too_late
    if dies:
        rig.crash_after(rig.app.blobs, "put")
    rig.drain()
    rig.reconciler.sweep()
    assert (list(rig.client.videos()), rig.app.blobs.keys(), rig.app.index.count()) == ([], [], 0)
