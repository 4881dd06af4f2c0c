import numpy as np

from rushes.structure.embeddings import with_embeddings
from rushes.types.annotations import Annotation, Track
from rushes.types.outline import Outline, Segment

CHAPTERS = (Segment(0, 100, None), Segment(100, 200, None))


def embedded(*tracks):
    """Return the outline's embeddings, and the texts that the encoder was given."""
    given = []

    def embed(texts):
        given.extend(texts)
        return np.tile(np.float32([0.6, -0.8]), (len(texts), 1))

    return with_embeddings(Outline(CHAPTERS, CHAPTERS), tracks, embed, "model").embeddings, given


def test_every_line_is_in_one_short_passage_within_its_chapter():
    lines = [Annotation(at, at + 4, f"This is the sentence that is said at {at} seconds.") for at in range(0, 200, 5)]
    embeddings, given = embedded(Track("speech", tuple(lines), "en"))
    assert " ".join(given) == " ".join(line.text for line in lines)
    assert 200 < max(map(len, given)) <= 400
    assert not [passage for passage in embeddings if passage.start < 100 < passage.end]
    assert np.frombuffer(embeddings[0].codes, np.int8).tolist() == [95, -127]


def test_of_the_screens_text_only_headlines_and_captions_are_embedded():
    texts = {
        "headline": "RIVER BURSTS ITS BANKS",
        "caption": "We lost everything.",
        "name": "Ann Example",
        "crawl": "Shares fall",
        "furniture": "Channel Nine",
        "other": "Exit",
    }
    lines = [Annotation(1, 5, text, attributes={"role": role}) for role, text in texts.items()]
    _, given = embedded(Track("screen", (*lines, Annotation(1, 5, "Read before there were roles"))))
    assert given == ["River bursts its banks We lost everything."]
