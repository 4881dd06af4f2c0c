"""Every way of running the model, against transformers in float32."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from PIL import Image

from benchmarks.usual_script import PlainImages, PlainTexts
from rushes.concepts import prompts
from rushes.concepts.query_kinds import examples
from rushes.concepts.vocabulary import built_in, phrases
from rushes.errors import ModelError
from rushes.features import torch_towers
from rushes.features.checkpoint import Checkpoint, fetch
from rushes.features.devices import Device
from rushes.features.encoders import ImageEncoder, TextEncoder
from tests.footage import BIKES, BUNNY, CAR, frames

DEVICES = [
    Device.CPU_INT8,
    Device.CPU_BFLOAT16,
    pytest.param(
        Device.CUDA, marks=[pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
    ),
]
IMAGES = [Image.fromarray(frames(clip)[number]) for clip, number in ((BUNNY, 60), (BIKES, 40), (BIKES, 160), (CAR, 9))]
PROMPTS = sorted(concept.prompt for concept in built_in())[::200]
TEXTS = ["a cartoon rabbit", "ein Mann telefoniert im Auto", "自転車に乗る人", "word " * 100, *PROMPTS]


@pytest.fixture(scope="module")
def reference_images(checkpoint):
    return PlainImages().encode(IMAGES)


@pytest.fixture(scope="module")
def reference_texts(checkpoint):
    return PlainTexts().encode(TEXTS)


def cosines(a, b):
    return np.einsum("nd,nd->n", np.array(list(a)), b)


@pytest.mark.parametrize("device", DEVICES)
def test_pictures_embed_as_in_transformers_whatever_their_batch(checkpoint, reference_images, device):
    encoder = ImageEncoder(checkpoint, device, remembered=0)
    together = list(encoder.stream(IMAGES))
    assert cosines(together, reference_images).min() > 0.99
    assert next(encoder.stream(IMAGES[2:3])) @ together[2] > 0.998


@pytest.mark.parametrize("device", DEVICES)
def test_text_embeds_as_in_transformers_in_any_letter_case(checkpoint, reference_texts, device):
    encoder = TextEncoder(checkpoint, device)
    assert cosines(encoder.encode([f" {text.upper()} " for text in TEXTS]), reference_texts).min() > 0.99
    assert [encoder.fits(text) for text in TEXTS[:4]] == [True, True, True, False]


def test_the_gpu_path_is_right_when_run_on_the_cpu(checkpoint, reference_images):
    squares = np.stack([image.resize((224, 224), Image.Resampling.BILINEAR) for image in IMAGES])
    vectors = torch_towers.VisionTower(checkpoint, "cpu")(squares)
    assert cosines(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), reference_images).min() > 0.999


def test_the_shipped_vectors_are_those_of_the_vocabulary(checkpoint, reference_texts):
    key = partial(prompts.key, checkpoint.fingerprint)
    shipped = prompts.unpack(prompts.SHIPPED.read_bytes())
    texts = [*(concept.prompt for concept in built_in()), *phrases(), *examples()]
    assert shipped.keys() == set(map(key, texts)), "run `make concept-vectors`"
    assert cosines([shipped[key(prompt)] for prompt in PROMPTS], reference_texts[4:]).min() > 0.999


def test_running_on_the_cpu_loads_neither_torch_nor_telemetry(checkpoint):
    script = f"""
import pathlib, sys
from rushes.features import checkpoint, devices, encoders
encoders.ImageEncoder(checkpoint.Checkpoint(pathlib.Path({str(checkpoint.folder)!r})), devices.Device.CPU)
print([name for name in ("torch", "openvino_telemetry") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_missing_or_damaged_model_says_what_to_do(checkpoint, tmp_path):
    with pytest.raises(ModelError, match="has no config.json. Make one"):
        fetch(str(tmp_path))
    (tmp_path / "config.json").symlink_to(checkpoint.folder / "config.json")
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"damaged.*download it again"):
        ImageEncoder(Checkpoint(tmp_path))


def test_a_picture_that_comes_again_is_not_encoded_again(checkpoint, monkeypatch):
    encoder, encoded = ImageEncoder(checkpoint, remembered=2), []
    tower = encoder._tower
    monkeypatch.setattr(encoder, "_tower", lambda batch: encoded.append(len(batch)) or tower(batch))
    first, second, first_again = encoder.stream([IMAGES[0], IMAGES[1], IMAGES[0].copy()])
    assert (sum(encoded), first.tolist()) == (2, first_again.tolist())
    assert first @ second < 0.9
    for number, encoded_so_far in ((0, 2), (2, 3), (0, 3), (1, 4)):  # The one that was seen longest ago is forgotten.
        list(encoder.stream([IMAGES[number]]))
        assert sum(encoded) == encoded_so_far
