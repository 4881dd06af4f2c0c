import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.margins import ConceptBank, text_threshold, unit
from rushes.features.registry import DEFAULT_ENCODER

CALIBRATION = DEFAULT_ENCODER.calibration.text
SENTENCE = "a man is riding a horse along a beach"
LIKENESSES, SIZES = st.floats(-1, 1), st.integers(0, 10**8)


@given(everyday=LIKENESSES, keyframes=SIZES, in_context=st.booleans())
def test_one_word_has_the_same_threshold_in_any_library(everyday, keyframes, in_context):
    assert text_threshold("Pferd", everyday, keyframes, CALIBRATION, in_context=in_context) == 0


@given(everyday=LIKENESSES, sizes=st.lists(SIZES, min_size=2, max_size=2).map(sorted))
def test_a_sentences_threshold_rises_with_the_library_but_is_the_same_in_all_archives(everyday, sizes):
    small, large, five_thousand = (
        text_threshold(SENTENCE, everyday, size, CALIBRATION, in_context=False) for size in (*sizes, 5000)
    )
    assert small <= large <= five_thousand
    assert text_threshold(SENTENCE, everyday, 80, CALIBRATION, in_context=False) < five_thousand


def test_a_passage_that_suits_every_phrase_loses_to_one_that_suits_only_the_query():
    concept, everyday, query, other = np.eye(4, dtype=np.float32)
    bank = ConceptBank(["one"], concept[None], np.zeros(1), np.ones(1, bool), np.tile(everyday, (16, 1)), CALIBRATION)
    hub, particular = passages = unit(np.array([query + everyday, query + 1.2 * other]))
    assert hub @ query > particular @ query
    assert np.argmax(passages @ query - bank.background_in_context(passages)) == 1
