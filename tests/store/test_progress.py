import random
from collections import Counter
from itertools import accumulate
from types import SimpleNamespace

import pytest

from rushes.store.catalog.progress import Steps, share_done
from rushes.store.catalog.records import Profile, Recipe, State

RECIPE = Recipe(Profile.FAST, "model", 120, (("decode", ""), ("indexer", "")))


@pytest.mark.parametrize("seed", range(20))
def test_progress_only_rises_however_long_the_chunks_are_and_whichever_stage_is_ahead(seed):
    chance = random.Random(seed)
    lengths = [chance.choice([120, 121, 900]) for _ in range(chance.randint(0, 6))] + [chance.uniform(1, 119)]
    ends = list(accumulate(lengths))
    run = SimpleNamespace(state=State.INDEXING, recipe=RECIPE, decoded=0, finished=False, is_live=False)
    run.info, run.folders = SimpleNamespace(duration=ends[-1]), {"decode": "d", "indexer": "i"}
    steps, seen = Steps(Counter(), set()), []
    while steps.chunks["i"] < len(ends):
        if steps.chunks["i"] < steps.chunks["d"] and chance.random() < 0.7:
            steps.chunks["i"] += 1
        elif steps.chunks["d"] < len(ends):
            run.decoded = ends[steps.chunks["d"]]
            steps.chunks["d"] += 1
        else:
            steps.whole.add("d")
        seen.append(share_done(run, steps))
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] < 1
