import pytest

from tests.pipeline.rig import Rig


@pytest.fixture(scope="session")
def clean(tmp_path_factory, files, checkpoint):
    """The library that an undisturbed run makes of `files`."""
    with Rig(tmp_path_factory.mktemp("clean")) as rig:
        for file in files:
            rig.client.index(file)
        rig.drain()
        return rig.snapshot()
