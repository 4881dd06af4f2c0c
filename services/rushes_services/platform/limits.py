"""Defines the fixed limits on a request. Those that an operator may change are in `settings.Limits`."""

from collections.abc import Sized

from rushes.errors import InvalidArgumentError

QUERY = 1000  # characters
NAME = 200  # characters, of a concept
PATH = 4096  # characters
PAGE = 1000
CONCEPTS = 1000  # in one training
EVENTS = 100
VIEWS = 8  # of an object
MARKS = 200
IMAGE = 3 * 2**20  # bytes


def at_most(limit: int, value: Sized, what: str, units: str = "characters") -> None:
    if len(value) > limit:
        raise InvalidArgumentError(f"{what} has {len(value):,} {units}; the limit is {limit:,}.")
    if isinstance(value, str) and "\0" in value:
        raise InvalidArgumentError(f"{what} holds a NUL character. Take it out.")


def rows_in_a_message(columns: int) -> int:
    """Return how many rows of a matrix fit in one call."""
    return min(IMAGE // (4 * columns), PAGE)


def page_size(asked: int, default: int) -> int:
    if not 0 <= asked <= PAGE:
        raise InvalidArgumentError(f"page_size is {asked:,}; it must be from 1 to {PAGE:,}.")
    return asked or default
