"""Embargoes, groups and rights are read as people type them."""

from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.tables.controls import read_embargo, read_rights
from rushes.types.rights import Rights, RightsRange, RightsStatus, Use, VideoRights

LONDON, TODAY = ZoneInfo("Europe/London"), date(2027, 7, 1)


@pytest.mark.parametrize(
    "typed",
    [
        "2027-07-14 18:00",
        "2027-07-14T18:00:00",
        "2027-07-14T17:00:00Z",
        "2027-07-14 19:00 +02:00",
        "14/07/2027 18.00",
        "7/14/2027 6:00 PM",
        " 14 july 2027 at 6pm ",
        "July 14, 2027, 17:00 GMT",
    ],
)
def test_an_embargo_is_the_same_however_it_is_spelled(typed):
    assert read_embargo(typed, LONDON) == "2027-07-14T17:00:00Z"


@pytest.mark.parametrize(
    "typed", ["2027", "July 2027", "03/04/2027", "tomorrow", "2027-07-14 25:00", "2027-07-14 18:00 EST"]
)
def test_an_embargo_that_could_mean_several_times_is_refused(typed):
    with pytest.raises(ValueError, match="YYYY-MM-DD HH:MM"):
        read_embargo(typed, LONDON)


def test_an_hour_that_comes_twice_lifts_an_embargo_the_second_time():
    assert read_embargo("2027-10-31 01:30", LONDON) == "2027-10-31T01:30:00Z"


@pytest.mark.parametrize(
    ("rights", "territory", "is_allowed"),
    [
        (Rights("ours"), "", True),
        (Rights(), "GB", False),
        (Rights("restricted"), "GB", False),
        (Rights("licensed", expires="2027-07-01"), "GB", True),
        (Rights("licensed", expires="2027-06-30"), "GB", False),
        (Rights("licensed", territories="ie/uk"), "GB", True),
        (Rights("licensed", territories="ie/uk"), "FR", False),
        (Rights("licensed", territories="ie/uk"), "", False),
        (Rights("licensed", territories="Worldwide"), "", True),
    ],
)
def test_footage_may_be_used_only_where_and_while_its_rights_say_so(rights, territory, is_allowed):
    assert read_rights(rights).allows(Use(TODAY, territory)) == is_allowed


SPANS = st.lists(st.integers(0, 10), min_size=2, max_size=2, unique=True).map(sorted)
RIGHTS = st.sampled_from(RightsStatus).map(Rights)


@given(RIGHTS, st.lists(st.tuples(SPANS, RIGHTS), max_size=3), st.lists(SPANS, max_size=3), SPANS)
def test_a_range_is_usable_just_if_each_second_is_by_the_last_editors_word_or_else_by_all_others(
    whole, edits, reuses, asked
):
    edited = [RightsRange(*span, rights) for span, rights in edits]
    inherited = [RightsRange(*span, Rights("restricted"), is_inherited=True) for span in reuses]

    def is_usable(second):
        said = [each.rights for each in edited if each.start <= second < each.end]
        if said:
            return said[-1].allows(Use(TODAY))
        return whole.allows(Use(TODAY)) and not any(start <= second < end for start, end in reuses)

    assert VideoRights(whole, edited, inherited).allows(Use(TODAY), *asked) == all(map(is_usable, range(*asked)))
