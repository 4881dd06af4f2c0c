import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.margins import ConceptBank, text_threshold, unit
from rushes.features.registry import DEFAULT_ENCODER

CALIBRATION = DEFAULT_ENCODER.calibration.text
SENTENCE = "a man is riding a horse along a beach"
SEARCH = DEFAULT_ENCODER.calibration.search
LIKENESSES = st.floats(-1, 1)


@given(everyday=LIKENESSES, in_context=st.booleans())
def test_one_word_always_has_the_same_threshold(everyday, in_context):
    assert text_threshold("Pferd", everyday, SEARCH, in_context=in_context) == SEARCH.concept_threshold


def test_the_threshold_of_an_unusual_text_rises_with_its_length_up_to_a_sentence():
    words = SENTENCE.split()
    thresholds = [text_threshold(" ".join(words[:count]), 0, SEARCH, in_context=False) for count in (1, 2, 4, 7, 9)]
    assert thresholds[0] < thresholds[1] < thresholds[2] < thresholds[3] == thresholds[4]


def test_a_passage_that_suits_every_phrase_loses_to_one_that_suits_only_the_query():
    concept, everyday, query, other = np.eye(4, dtype=np.float32)
    bank = ConceptBank(["one"], concept[None], np.zeros(1), np.ones(1, bool), np.tile(everyday, (16, 1)), CALIBRATION)
    hub, particular = passages = unit(np.array([query + everyday, query + 1.2 * other]))
    assert hub @ query > particular @ query
    assert np.argmax(passages @ query - bank.background_in_context(passages)) == 1
