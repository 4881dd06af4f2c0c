import numpy as np
import pytest
from PIL import Image, ImageDraw

from rushes.features.checkpoint import DEFAULT_MODEL
from rushes.features.encoders import ImageEncoder
from rushes.features.framing.shot_size import PROMPTS, ShotSizeClassifier, shipped_prompt_vectors
from tests import footage

SHIPPED = shipped_prompt_vectors(DEFAULT_MODEL)


def size_of(*vectors):
    labelled = ShotSizeClassifier(SHIPPED, temperature=0.01).classify(np.array(vectors))
    return labelled and labelled[0]


def described(text):
    return SHIPPED[PROMPTS.index(text)]


def test_every_description_ships_for_the_default_model_and_for_no_other():
    assert len(SHIPPED) == len(PROMPTS)
    assert shipped_prompt_vectors("another/model") is None


def test_a_shot_whose_keyframes_disagree_has_no_size():
    face, landscape = described("a close-up of a man's face"), described("a wide view of a landscape")
    assert [size_of(face), size_of(landscape), size_of(face, landscape)] == ["close-up", "wide", None]


@pytest.mark.slow
def test_real_pictures_get_their_sizes_and_a_title_card_gets_none(checkpoint):
    card = Image.new("RGB", (320, 180))
    ImageDraw.Draw(card).text((60, 70), "THE END", font_size=48)
    face = Image.fromarray(footage.frames(footage.CAR)[0][30:120, 100:210])
    meadow = Image.fromarray(footage.frames(footage.BUNNY)[0])
    assert list(map(size_of, ImageEncoder(checkpoint).stream([face, meadow, card]))) == ["close-up", "wide", None]
