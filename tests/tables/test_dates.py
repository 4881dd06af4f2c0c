from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.tables.dates import AmbiguousDateError, DateOrder, order_of, read_date

SPELLINGS = {
    "1987-03-25": ["25/03/1987", "3/25/87", "25.3.1987", "19870325", "25th March 1987", "Wed, Mar 25, 1987", "31861"],
    "1987-03": ["March 1987", "MAR-87", "03/1987", "März 1987", "1987-03-00", "mars 1987"],
    "1987": ["1987", " 1987 ", "[1987]", "summer 1987", "00/00/1987"],
    "1975~": ["c. 1975", "c1975", "ca. 1975", "circa 1975", "1975?", "um 1975"],
    "197X": ["1970s", "1970's", "197?", "late 1970s"],
    "1985/1987": ["1985-87", "1985\N{EN DASH}1987", "1985 to 1987"],
    None: ["", "n.d.", "unknown", "?", "00/00/0000"],
}


@pytest.mark.parametrize("meant", SPELLINGS)
def test_a_date_is_read_as_far_as_it_is_known(meant):
    assert {text: read_date(text) for text in SPELLINGS[meant]} == dict.fromkeys(SPELLINGS[meant], meant)


@pytest.mark.parametrize("text", ["31/02/1987", "13/13/1987", "soon", "12", "1987-1985", "Ju 1987", "9" * 50])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(ValueError, match="is not a date"):
        read_date(text)


@given(st.dates(date(1900, 1, 1), date(2030, 1, 1)), st.sampled_from("/.-"))
def test_a_day_and_a_month_are_never_swapped_by_a_guess(day, mark):
    written = {DateOrder.DAY_FIRST: f"{day:%d{mark}%m{mark}%Y}", DateOrder.MONTH_FIRST: f"{day:%m{mark}%d{mark}%Y}"}
    for order, text in written.items():
        assert read_date(text, order) == str(day)
        assert order_of([text, "1987", "March 1987", "1987-03-04"]) == ({order} if day.day > 12 else set())
        if day.day > 12 or day.day == day.month:
            assert read_date(text) == str(day)
        else:
            with pytest.raises(AmbiguousDateError):
                read_date(text)


@given(st.text("0123456789-/. ~?xXcsMar", max_size=14))
def test_any_text_is_a_date_that_reads_the_same_again_or_is_refused(text):
    try:
        found = read_date(text)
    except ValueError:
        return
    assert found is None or (read_date(found) == found and found.first <= found.last)
