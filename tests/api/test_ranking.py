from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from rushes.store.catalog.records import VideoFilter
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord
from rushes.v1.search_pb2 import UNIT_SHOT
from rushes_services.api.ranking import CutOff, Field, listed

NO_CATALOG = SimpleNamespace(videos=None)  # With no filter, rows that are at hand need none.


@given(tagged=st.sets(st.integers(0, 299)), above=st.integers(0, 60), count=st.integers(1, 100))
def test_a_short_page_is_the_start_of_a_long_one_however_many_hits_are_borderline(tagged, above, count):
    def row(place):
        tags = (ConceptScore("dog", 0.6),) if place in tagged else ()
        return (above - place - 0.5) / 1e5, KeyframeRecord("run", "video", "", place, "", place, place + 1, "", tags)

    field, find = Field(NO_CATALOG, VideoFilter(), UNIT_SHOT), listed(map(row, range(300)))
    short, long = (field.rank(find, CutOff(0, frozenset({"dog"}), 0.015), size) for size in (count, 1000))
    assert short == long[:count]
    assert {entry.time for _, entry in long} == {*range(above), *(place for place in tagged if place < 40)}
