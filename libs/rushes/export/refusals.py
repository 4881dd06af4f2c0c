"""Says why a format cannot state a list of clips truly."""

from collections import defaultdict
from collections.abc import Iterable, Sized
from dataclasses import dataclass

from rushes.errors import InvalidArgumentError, LimitError, RushesError


@dataclass(frozen=True)
class Refusal:
    """One cause for which a format refuses a list of clips."""

    cause: str  # a whole sentence
    places: tuple[int, ...] = ()  # of the clips to blame, counted from 0; none if the list as a whole is
    error: type[RushesError] = InvalidArgumentError


def by_cause(causes: Iterable[str], error: type[RushesError] = InvalidArgumentError) -> list[Refusal]:
    """Take each clip's cause, which is empty if nothing is wrong with it, and return one refusal for each cause."""
    places = defaultdict(list)
    for place, cause in enumerate(causes):
        if cause:
            places[cause].append(place)
    return [Refusal(cause, tuple(blamed), error) for cause, blamed in places.items()]


def too_many(clips: Sized, limit: int, format_name: str) -> list[Refusal]:
    """Return a refusal if there are more clips than a format takes."""
    if len(clips) <= limit:
        return []
    return [Refusal(f"There are {len(clips):,} clips, and {format_name} takes {limit:,}.", error=LimitError)]
