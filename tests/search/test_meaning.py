import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.search.meaning import MIN_PROBABILITY, MeaningRetriever
from rushes.types.search import SearchScope
from rushes.words.relevance import CALIBRATION
from tests.search.library import EVERYTHING, Library

PASSAGES = st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 40), st.floats(0, 0.8)), max_size=60)


def best(library, text="a dog", scope=EVERYTHING, limit=10, sources=("speech",)):
    return MeaningRetriever(library.backend(), text, sources).find(scope, limit)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(PASSAGES, st.integers(1, 8))
def test_the_best_passages_of_a_scope_never_overlap_and_a_longer_list_only_adds_to_them(passages, limit):
    library = Library()
    for video, start, margin in passages:
        library.discuss(video, start, start + 10, dog=margin)
    scope = SearchScope(runs={"a", "b"})
    every = best(library, scope=scope, limit=100)
    assert best(library, scope=scope, limit=limit) == every[:limit]
    assert not any(hit.overlaps(other) for place, (_, hit) in enumerate(every) for _, other in every[:place])
    assert all(chance >= MIN_PROBABILITY and hit.video_id != "c" for chance, hit in every)
    for video, start, margin in passages:
        if video != "c" and margin >= CALIBRATION.threshold:
            assert any(p >= 0.5 and hit.video_id == video and abs(hit.start - start) < 10 for p, hit in every)


def test_a_probability_is_the_same_whatever_else_the_library_holds():
    library = Library()
    library.discuss("news", 0, 10, dog=CALIBRATION.threshold)
    alone = best(library)
    for number, margin in enumerate(np.linspace(0, CALIBRATION.threshold - 0.01, 2000)):
        library.discuss(f"other {number}", 0, 10, dog=margin)
    assert best(library, limit=1) == alone
    assert alone[0][0] == pytest.approx(0.5)


def test_the_model_is_asked_once_and_only_if_there_are_passages_to_search():
    library = Library()
    best(library)
    library.discuss("news", 0, 10, dog=0.6)
    best(library, sources=("picture", "metadata"))
    assert library.calls["passage encoder"] == 0
    finder = MeaningRetriever(library.backend(), "a dog", ["speech"])
    assert finder.find(EVERYTHING, 1) == finder.find(EVERYTHING, 5) != []
    assert library.calls["passage encoder"] == 1
