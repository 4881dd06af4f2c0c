from functools import cache

import pytest
from PIL import Image

from rushes.features.encoders import ImageEncoder, TextEncoder
from tests.footage import black, scene, write
from tests.pipeline.rig import Rig


@pytest.fixture(scope="session", autouse=True)
def one_of_each_encoder():
    """Loading them for each rig would take longer than the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rushes_services.dcnn.service.ImageEncoder", cache(ImageEncoder))
        patch.setattr("rushes_services.mapper.service.TextEncoder", cache(TextEncoder))
        yield


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """A programme of four chunks, one of them black, that needs a proxy; and a photo."""
    folder = tmp_path_factory.mktemp("files")
    Image.fromarray(scene("car", 50)[-1]).save(folder / "photo.png")
    programme = write(folder / "programme.mkv", scene("street", 30), scene("bunny", 30), black(30), scene("car", 10))
    return [programme, folder / "photo.png"]


@pytest.fixture(scope="session")
def clean(tmp_path_factory, files, checkpoint):
    """The library that an undisturbed run makes of `files`."""
    with Rig(tmp_path_factory.mktemp("clean")) as rig:
        for file in files:
            rig.client.index(file)
        rig.drain()
        return rig.snapshot()


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data") as rig:
        yield rig
