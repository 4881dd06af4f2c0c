"""A library stays searchable while it moves from one encoder to another, and a new one gets the right encoder."""

import io
import shutil

import pytest
from PIL import Image

from rushes.errors import ModelError
from rushes.features.devices import Device
from rushes.features.registry import DEFAULT_ENCODER, GPU_ENCODER
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.v1.video_pb2 import STATE_READY
from rushes_services.pipeline.model_choice import chosen_model
from rushes_services.platform.settings import Settings
from tests.footage import scene, write
from tests.pipeline.rig import Rig

RABBIT, CAR = "a cartoon rabbit", "a man in a car"


@pytest.fixture
def earlier_model(tmp_path, checkpoint):
    """The default's weights under another name, which is another model to a library."""
    folder = tmp_path / "earlier-model"
    folder.mkdir()
    for name in DEFAULT_ENCODER.files:
        (folder / name).symlink_to((checkpoint.folder / name).resolve())
    return folder


@pytest.fixture
def videos(tmp_path, earlier_model):
    """The ids of two videos that the earlier model has indexed."""
    with Rig(tmp_path / "data", model=str(earlier_model)) as rig:
        files = {
            RABBIT: write(tmp_path / "a.mp4", scene("bunny", 25)),
            CAR: write(tmp_path / "b.mp4", scene("car", 25)),
        }
        ids = {query: rig.client.index(file, profile="fast").video.id for query, file in files.items()}
        rig.drain()
    return ids


def found(rig, text=None, **options):
    warnings = []
    hits = rig.client.search(text, on_warning=warnings.append, **options)
    return [(hit.video_id, pytest.approx(hit.score, abs=0.02)) for hit in hits], warnings


def photo(name):
    Image.fromarray(scene(name, 1)[0]).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


def test_every_video_is_found_at_every_step_of_a_move(tmp_path, videos):
    def answers():
        by_text = [found(rig, query, by=unit)[0] for query in videos for unit in ("shot", "video")]
        by_photo = [found(rig, image=photo(name))[0] for name in ("bunny", "car")]
        filtered = [found(rig, concept="rabbit")[0], found(rig, CAR, tags=[tag])[0]]
        return [[video_id for video_id, _ in hits] for hits in (*by_text, *by_photo, *filtered)]

    rabbit, car = [videos[RABBIT]], [videos[CAR]]
    expected = [rabbit, rabbit, car, car, rabbit, car, rabbit, car]
    with Rig(tmp_path / "data") as rig:
        tag = next(iter(rig.client.shots(videos[CAR]))).concepts[0].name
        before, warnings = found(rig, RABBIT)
        assert "2 of the videos still have another model" in warnings[0]
        for video_id in videos.values():
            assert answers() == expected
            rig.client.reindex(video_id)
            while rig.step():
                assert [video_id for video_id, _ in found(rig, f"{RABBIT} OR {CAR}")[0]] in (rabbit + car, car + rabbit)
        assert answers() == expected
        assert ([(hit.video_id, hit.score) for hit in rig.client.search(RABBIT)], found(rig, RABBIT)[1]) == (before, [])
        assert rig.app.earlier_models() == []


def test_if_the_earlier_model_is_away_the_rest_is_searched_and_the_gap_is_told(tmp_path, videos, earlier_model):
    shutil.rmtree(earlier_model)
    with Rig(tmp_path / "data") as rig:
        rig.client.reindex(videos[CAR])
        rig.drain()
        assert [video_id for video_id, _ in found(rig, CAR)[0]] == [videos[CAR]]
        hits, warnings = found(rig, RABBIT)
        assert hits == []
        assert "an earlier model were not searched" in warnings[0]


def test_a_run_that_began_with_the_earlier_model_gets_no_vector_of_the_new(tmp_path, videos, earlier_model):
    with Rig(tmp_path / "data", model=str(earlier_model)) as rig:
        begun = rig.client.index(write(tmp_path / "c.mp4", scene("street", 25)), profile="fast").video
    with Rig(tmp_path / "data") as rig:
        rig.reconciler.republish()
        rig.drain()
        assert "began with the model" in rig.client.video(begun.id).error
        assert rig.client.video(videos[CAR]).state == STATE_READY


def test_a_caller_cannot_have_a_model_loaded_that_no_video_has(tmp_path, earlier_model):
    request = stages_pb2.MapTextRequest(text=CAR, model=str(earlier_model))
    with (
        Rig(tmp_path / "data") as rig,
        pytest.raises(ModelError, match="No video of this library"),
        rig.app.peers.call("mapper") as channel,
    ):
        stages_pb2_grpc.MapperStub(channel).MapText(request)


@pytest.mark.parametrize(("has_gpu", "encoder"), [(True, GPU_ENCODER), (False, DEFAULT_ENCODER)])
def test_a_new_library_gets_the_encoder_for_its_hardware_and_keeps_it(
    tmp_path, monkeypatch, checkpoint, has_gpu, encoder
):
    monkeypatch.setattr(Device, "allows_cuda", lambda _: has_gpu)
    assert chosen_model(Settings(data=tmp_path)) == encoder.name
    with Rig(tmp_path) as rig:
        rig.app.catalog.models.check(rig.app.settings.model, "its weights")
    monkeypatch.setattr(Device, "allows_cuda", lambda _: not has_gpu)
    assert chosen_model(Settings(data=tmp_path)) == encoder.name
    assert chosen_model(Settings(data=tmp_path, model="someone/siglip")) == "someone/siglip"


def test_to_search_with_the_larger_encoder_does_not_move_a_library_and_to_index_with_it_does(
    tmp_path, files, checkpoint
):
    with Rig(tmp_path) as rig:
        rig.client.index(files[0])
        for model in (DEFAULT_ENCODER, GPU_ENCODER):
            rig.app.catalog.models.check(model.name, "its weights")
    assert chosen_model(Settings(data=tmp_path)) == DEFAULT_ENCODER.name
    with Rig(tmp_path, model=GPU_ENCODER.name) as rig:
        rig.client.index(files[1])
    assert chosen_model(Settings(data=tmp_path)) == GPU_ENCODER.name


def test_processes_that_share_a_catalog_agree_whatever_their_hardware(tmp_path, monkeypatch):
    monkeypatch.setattr(Device, "allows_cuda", lambda _: True)
    assert chosen_model(Settings(data=tmp_path, catalog="postgresql://localhost/rushes")) == DEFAULT_ENCODER.name
