import numpy as np
import pytest

from tests.feeds import BROADCAST
from tests.footage import scene, write
from tests.soundtracks import track, with_banner


@pytest.fixture(scope="session")
def bulletin(tmp_path_factory):
    """Twenty seconds with cuts at 6 and 12, a banner from 1 to 5, and speech that runs across segments' joins."""
    pictures = np.concatenate([scene("car", 150), scene("bunny", 150), scene("street", 200)])
    sound = track(
        20,
        at_1="Good evening. The harbour bridge was closed this morning.",
        at_7="Engineers found a crack in one of the towers.",
        at_13="Traffic will be diverted through the tunnel until Friday.",
    )
    path = tmp_path_factory.mktemp("bulletin") / "bulletin.ts"
    return write(
        path, with_banner(pictures, range(25, 125), "Anna Lindqvist", "Reporter"), sound=[sound[None]], **BROADCAST
    )


@pytest.fixture(scope="session")
def silent(tmp_path_factory):
    """Twelve seconds with cuts at 3 and 7."""
    path = tmp_path_factory.mktemp("silent") / "silent.ts"
    return write(path, scene("car", 75), scene("bunny", 100), scene("street", 125), **BROADCAST)
