import numpy as np
import pytest

from rushes.features.registry import DEFAULT_ENCODER
from rushes.segment.shots import Shot
from rushes.structure.description.pictures import titled_by_pictures
from rushes.structure.storyboard import Storyboard
from rushes.types.concepts import ConceptScore
from rushes.types.outline import Outline, Segment


@pytest.mark.parametrize(
    ("first", "second", "title", "expected"),
    [
        (("ice hockey", 0.95), ("ice hockey", 0.9), "", "Ice hockey"),
        (("ice hockey", 0.95), ("ice hockey", 0.9), "Leafs win", "Leafs win"),
        (("ice hockey", 0.7), ("ice hockey", 0.7), "", ""),
        (("ice hockey", 0.95), ("mountain", 0.95), "", ""),
        (("state visit", 0.95), ("state visit", 0.95), "", ""),
    ],
    ids=["sure", "has a title", "unsure", "half of the time", "an occasion"],
)
def test_a_chapter_with_no_title_is_named_for_what_it_surely_shows(first, second, title, expected):
    shots = [Shot(0, 5, None, (1,)), Shot(5, 10, None, (6,))]
    tags = [[ConceptScore(*first)], [ConceptScore(*second)]]
    board = Storyboard(shots, np.eye(2), np.eye(2), tags, DEFAULT_ENCODER.calibration.structure)
    whole = (Segment(0, 10, 1, title),)
    assert titled_by_pictures(Outline(whole, whole), board).chapters[0].title == expected
