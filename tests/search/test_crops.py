"""A search scores its first keyframes again by their crops."""

from hypothesis import given
from hypothesis import strategies as st

from rushes.search.query import Unit
from tests.search.library import Library, places

MARGINS = st.integers(-60, 60).map(lambda thousandths: thousandths / 1000)


def test_a_thing_that_is_plain_in_a_crop_is_found_and_one_that_is_barely_there_is_not(archive):
    archive.shot("whole", 0, 4, dog=0.01)
    archive.shot("small", 0, 4, dog=-0.02)
    archive.crop(dog=-0.05)
    archive.crop(dog=0.05)
    archive.shot("lucky", 0, 4, dog=-0.02)
    archive.crop(dog=0.01)
    assert [video for video, _, _ in archive.found("a dog")] == ["small", "whole"]
    assert [video for video, _, _ in archive.found("a dog", unit=Unit.VIDEO)] == ["whole"]


@given(st.lists(st.tuples(MARGINS, MARGINS), min_size=1, max_size=8), st.integers(1, 30))
def test_crops_lose_no_hit_and_a_short_page_is_the_start_of_a_long_one(margins, size):
    plain, cropped = Library(), Library()
    for number, (whole, crop) in enumerate(margins * 20):
        for library in (plain, cropped):
            library.shot(f"v{number}", 0, 4, dog=whole + number / 1e6)
        cropped.crop(dog=crop + number / 1e6)
    everything = cropped.found("a dog", size=200)
    assert set(plain.found("a dog", size=200)) <= set(everything)
    assert places(cropped.search("a dog", size=size)) == everything[:size]
