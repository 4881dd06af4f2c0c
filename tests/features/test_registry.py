import pytest

from rushes.features.checkpoint import find
from rushes.features.registry import DEFAULT_ENCODER, encoder_spec

LATER_REVISION = "f" * 40


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Return a function that puts one revision of a model in an empty cache, as a download of `main` leaves it."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    def add(model, revision):
        repository = tmp_path / f"models--{model.replace('/', '--')}"
        snapshot = repository / "snapshots" / revision
        snapshot.mkdir(parents=True)
        for name in ("config.json", "tokenizer.json", "model.safetensors"):
            (snapshot / name).touch()
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(revision)
        return snapshot

    return add


@pytest.mark.slow
def test_the_default_stays_at_its_revision_when_the_hub_moves_on(cache):
    pinned = cache(DEFAULT_ENCODER.name, DEFAULT_ENCODER.revision)
    assert find(DEFAULT_ENCODER.name).folder == pinned
    cache(DEFAULT_ENCODER.name, LATER_REVISION)
    assert find(DEFAULT_ENCODER.name).folder == pinned


@pytest.mark.slow
def test_a_model_with_no_entry_is_found_at_any_revision_or_in_a_folder(cache):
    snapshot = cache("someone/siglip", LATER_REVISION)
    for model in ("someone/siglip", str(snapshot)):
        assert find(model).folder == snapshot
        assert encoder_spec(model).calibration == DEFAULT_ENCODER.calibration


def test_text_is_prepared_as_the_model_saw_it():
    assert DEFAULT_ENCODER.preprocessing.text("  A \uff28orse\n on a BEACH ") == "a horse on a beach"
