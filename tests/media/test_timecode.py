from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.media.clock import Clock
from rushes.types.timecode import Timecode

NTSC = Fraction(30000, 1001)
tracks = st.sampled_from(
    [Timecode(Fraction(25)), Timecode(Fraction(24000, 1001)), Timecode(NTSC), Timecode(Fraction(50))]
    + [Timecode(rate, drop_frame=True) for rate in (NTSC, 2 * NTSC)]
)


@pytest.mark.parametrize(
    ("track", "frame", "label"),
    [
        (Timecode(NTSC, drop_frame=True), 107957, "01:00:02;05"),
        (Timecode(NTSC), 107957, "00:59:58:17"),
        (Timecode(NTSC, drop_frame=True), 1799, "00:00:59;29"),
        (Timecode(NTSC, drop_frame=True), 1800, "00:01:00;02"),
        (Timecode(NTSC, drop_frame=True), 17982, "00:10:00;00"),
        (Timecode(2 * NTSC, drop_frame=True), 3600, "00:01:00;04"),
        (Timecode.starting_at("23:59:59:24", Fraction(25)), 1, "00:00:00:00"),
    ],
)
def test_frames_get_their_smpte_labels(track, frame, label):
    assert track.label(frame) == label


@given(tracks, st.integers(0, 2_000_000), st.integers(0, 10_000))
def test_a_track_that_starts_at_a_label_counts_on_from_it(track, first, later):
    assert Timecode.starting_at(track.label(first), track.rate).label(later) == track.label(first + later)


@given(tracks, st.integers(0, 2_000_000))
def test_a_time_rounded_to_the_millisecond_names_its_frame(track, frame):
    assert track.at(round(float(frame / track.rate), 3)) == track.label(frame)


@given(st.lists(st.none() | st.integers(-(10**6), 10**6), min_size=1), st.booleans())
def test_times_start_at_zero_and_rise_whatever_the_timestamps_do(stamps, spliced):
    clock = Clock(Fraction(1, 1000), Fraction(25), spliced=spliced)
    times = [clock.tick(stamp, None) for stamp in stamps]
    assert times[0] == 0
    assert times == sorted(set(times))
    assert clock.end > times[-1]


def test_a_splice_in_a_broadcast_stream_leaves_no_hole():
    clock = Clock(Fraction(1, 25), Fraction(25), spliced=True)
    assert [clock.tick(stamp, 1) for stamp in (900, 901, 90_000, 90_001, 5)] == [0, 0.04, 0.08, 0.12, 0.16]
