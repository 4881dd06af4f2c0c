"""A format's check and its writer agree, and an error suggests only formats that work."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.errors import LimitError, RushesError
from rushes.export import FORMATS
from rushes.export.clips import Clip
from tests.export.masters import DROP, FILM, PAL, PHOTO, export, master

WEB = master("web", Fraction(25, 2))
SPORT = master("sport", 50)
MASTERS = [PAL, FILM, DROP, PHOTO, WEB, SPORT, master("late", timecode="23:59:59:00"), master("short", duration=1)]
CLIPS = st.builds(
    lambda source, start, length: Clip(source, start, start + length),
    st.sampled_from(MASTERS),
    st.sampled_from([0, 0.5, 2]),
    st.sampled_from([0, 0.04, 3]),
)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(CLIPS, max_size=4))
def test_a_format_that_is_offered_or_suggested_writes_the_clips(clips):
    written = set()
    suggested = set()
    for name, form in FORMATS.items():
        if not form.refusals(clips):
            form.write("Selects", clips)
            written.add(name)
            continue
        with pytest.raises(RushesError) as refusal:
            form.write("Selects", clips)
        suggested.update(re.search(r"Export (\w+) or (\w+) instead", str(refusal.value)).groups())
    assert suggested <= written


def test_every_clip_that_is_to_blame_is_named_and_no_other():
    clips = [Clip(source, 0, 1) for source in (PAL, FILM, PHOTO, PAL, WEB, PAL, FILM)]
    assert [refusal.places for refusal in FORMATS["edl"].refusals(clips)] == [(1, 6), (4,)]
    assert [refusal.places for refusal in FORMATS["xml"].refusals(clips)] == [(4,)]
    clips = [Clip(source, 0, 1) for source in (SPORT, PAL, SPORT, PHOTO)]
    assert [refusal.places for refusal in FORMATS["edl"].refusals(clips)] == [(1,)]


def test_an_edl_s_error_does_not_suggest_an_xml_that_has_no_such_rate():
    with pytest.raises(RushesError, match="Export otio or fcpxml instead"):
        export("edl", Clip(WEB, 0, 1))


def test_a_list_that_is_too_long_for_every_format_is_sent_to_no_other():
    with pytest.raises(LimitError, match=r"csv takes 20,000\. Export them in parts"):
        export("csv", *[Clip(PAL, 0, 1)] * 20_001)
