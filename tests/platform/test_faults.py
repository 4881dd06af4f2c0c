import sqlite3

import pytest
from sqlalchemy.exc import IntegrityError, OperationalError

from rushes.errors import BadMediaError, UnavailableError
from rushes_services.platform.outages import as_outage


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (OSError(28, "No space left on device"), "DISK_FULL"),
        (OperationalError("INSERT", (), sqlite3.OperationalError("database or disk is full")), "DISK_FULL"),
        (UnavailableError("The search index cannot be used: No space left on device"), "DISK_FULL"),
        (OperationalError("SELECT", (), OSError("connection refused")), "UNAVAILABLE"),
    ],
)
def test_an_outage_is_known_through_whatever_wraps_it(error, reason):
    assert as_outage(error).reason == reason


@pytest.mark.parametrize(
    "error",
    [
        BadMediaError("Why your disk is full.mp4: it is empty. Copy it again."),
        IntegrityError("INSERT", ("Why your disk is full",), sqlite3.IntegrityError("UNIQUE constraint failed")),
    ],
)
def test_a_name_that_speaks_of_a_full_disk_is_no_outage(error):
    assert as_outage(error) is None
