import numpy as np
import pytest

from rushes.structure.embeddings import with_embeddings
from rushes.types.annotations import Annotation, Track
from rushes.types.outline import Outline, Segment
from rushes.types.words import ScreenRole

CHAPTERS = (Segment(0, 100, None), Segment(100, 200, None))


def embedded(*tracks):
    """Return the outline's embeddings, by an encoder that knows only whether a text is about rivers."""

    def embed(texts):
        return np.float32([[0.6, -0.8] if "river" in text.lower() else [0.8, 0.6] for text in texts])

    return with_embeddings(Outline(CHAPTERS, CHAPTERS), tracks, embed, "model").embeddings


def test_every_sentence_is_in_one_short_passage_within_its_chapter():
    lines = [Annotation(at, at + 4, f"The river has now risen by {at} centimetres.") for at in range(0, 200, 5)]
    embeddings = embedded(Track("speech", tuple(lines), "en"))
    assert sum(passage.length for passage in embeddings) == sum(len(line.text) + 1 for line in lines)
    assert 200 < max(passage.length for passage in embeddings) <= 400
    assert not [passage for passage in embeddings if passage.start < 100 < passage.end]
    assert np.frombuffer(embeddings[0].codes, np.int8).tolist() == [95, -127]


def test_greetings_and_sounds_are_not_embedded():
    texts = ["Good evening and welcome.", "[RIVER ROARS]", "The river is rising.", "Thank you for watching."]
    lines = [Annotation(at, at + 1, text) for at, text in enumerate(texts)]
    (passage,) = embedded(Track("subtitle", tuple(lines), "en"))
    assert (passage.start, passage.end) == (2, 3)


@pytest.mark.parametrize("role", [*ScreenRole, None])
def test_of_the_screens_text_only_headlines_and_captions_are_embedded(role):
    line = Annotation(1, 5, "RIVER BURSTS ITS BANKS", attributes={"role": role} if role else {})
    assert len(embedded(Track("screen", (line,)))) == (role in ("headline", "caption"))


def test_a_language_that_the_model_does_not_know_is_not_embedded():
    line = Annotation(1, 5, "The river is rising.")
    assert [len(embedded(Track("speech", (line,), language))) for language in ("pt-BR", "ml")] == [1, 0]
