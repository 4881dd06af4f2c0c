"""Names voices from the name banners that are up while they speak. A wrong name is worse than none.

A banner names the person in the picture, who need not be the one who is heard. The two are told apart by how news is
cut: a sound bite begins with its shot, or just before it, whereas a reporter's voice runs over shot after shot.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from rushes.text import fold
from rushes.types.ranges import TimeRange, shared_seconds
from rushes.types.speakers import NameSource, Naming, Turn

_MIN_SPOKEN_SECONDS = 1.0  # under a banner
_MIN_VOICE_SHARE = 0.8  # of the speech under a banner
_EDGE_SECONDS = 0.5  # The screen is read twice a second, so a banner's ends are no surer than this.
_MAX_PAUSE_SECONDS = 2.0  # A voice that comes back within this has not stopped.
_MAX_LEAD_SECONDS = 4.0  # for which a sound bite is heard before its speaker is seen
_MIN_SHOT_SECONDS = 1.0  # Anything shorter is a flash, or a graphic that moves.
_NARRATED_SHOTS = 3  # A voice that runs over so many other shots in a row is a voice-over.
_SAME_NAME_RATIO = 85  # Two readings of one banner may differ by a letter.


@dataclass(frozen=True)
class Banner:
    name: str
    start: float
    end: float


@dataclass(frozen=True)
class _Claim:
    """Says that a banner seems to name whoever speaks in a stretch."""

    banner: Banner
    stretch: Turn


def named_turns(turns: Sequence[Turn], banners: Sequence[Banner], shots: Sequence[TimeRange]) -> list[Turn]:
    """Return the turns, with names on those of each voice that a banner names.

    A voice that gets two names may be two people who sound alike. Only the stretch under each banner is then named.
    """
    stretches = _stretches(turns)
    under = {banner: _stretch_under(banner, stretches) for banner in banners}
    possible = [_Claim(banner, stretch) for banner, stretch in under.items() if stretch]
    claims_by_voice: defaultdict[int, list[_Claim]] = defaultdict(list)
    for claim in possible:
        claims = claims_by_voice[claim.stretch.voice]
        of_stretch = [other for other in possible if other.stretch == claim.stretch]
        has_narrated = not claims and _has_narrated(claim.stretch, stretches, shots)
        if not (
            _has_rival(claim.banner, banners) or has_narrated or _is_voice_over(claim.stretch, claim.banner, shots)
        ):
            # Claims that disagree name nobody, but they show that the voice may be of several people.
            claims += [claim] if _agree(of_stretch) else of_stretch
    return [replace(turn, naming=_naming(turn, claims_by_voice[turn.voice])) for turn in turns]


def _stretches(turns: Sequence[Turn]) -> list[Turn]:
    """Return the turns, joined where one voice goes on after a pause."""
    stretches: list[Turn] = []
    for turn in turns:
        last = stretches[-1] if stretches else None
        if last and last.voice == turn.voice and turn.start - last.end <= _MAX_PAUSE_SECONDS:
            stretches[-1] = replace(last, end=turn.end)
        else:
            stretches.append(turn)
    return stretches


def _stretch_under(banner: Banner, stretches: Sequence[Turn]) -> Turn | None:
    """Return the longest stretch under a banner, if its voice has nearly all of the speech there."""
    span = banner.start + _EDGE_SECONDS / 2, banner.end - _EDGE_SECONDS / 2
    under = {stretch: shared_seconds(span, (stretch.start, stretch.end)) for stretch in stretches}
    longest = max(under, key=under.__getitem__, default=None)
    if longest is None:
        return None
    spoken = sum(seconds for stretch, seconds in under.items() if stretch.voice == longest.voice)
    return longest if spoken >= max(_MIN_SPOKEN_SECONDS, _MIN_VOICE_SHARE * sum(under.values())) else None


def _has_rival(banner: Banner, banners: Sequence[Banner]) -> bool:
    """Return whether somebody else's banner is up too, as in a split screen."""
    return any(
        shared_seconds((banner.start, banner.end), (other.start, other.end)) > _EDGE_SECONDS
        and fold(banner.name) != fold(other.name)
        for other in banners
    )


def _is_voice_over(stretch: Turn, banner: Banner, shots: Sequence[TimeRange]) -> bool:
    own_shots = [shot for shot in shots if shared_seconds(shot, (banner.start, banner.end)) > _EDGE_SECONDS]
    start, end = (own_shots[0][0], own_shots[-1][1]) if own_shots else (banner.start, banner.end)
    if start - stretch.start > _MAX_LEAD_SECONDS:
        return True
    return any(_count_shots(side, shots) >= _NARRATED_SHOTS for side in ((stretch.start, start), (end, stretch.end)))


def _has_narrated(stretch: Turn, stretches: Sequence[Turn], shots: Sequence[TimeRange]) -> bool:
    """Return whether a voice has already been heard over a run of pictures."""
    earlier = [other for other in stretches if other.voice == stretch.voice and other.end <= stretch.start]
    return any(_count_shots((other.start, other.end), shots) >= _NARRATED_SHOTS for other in earlier)


def _count_shots(span: TimeRange, shots: Sequence[TimeRange]) -> int:
    return sum(shared_seconds(span, shot) >= _MIN_SHOT_SECONDS for shot in shots)


def _naming(turn: Turn, claims: Sequence[_Claim]) -> Naming | None:
    if not _agree(claims):
        claims = [claim for claim in claims if claim.stretch.start <= turn.start < claim.stretch.end]
    if not (claims and _agree(claims)):
        return None
    ((name, _),) = Counter(claim.banner.name for claim in claims).most_common(1)
    first = next(claim.banner for claim in claims if claim.banner.name == name)
    return Naming(name, NameSource.BANNER, first.start)


def _agree(claims: Sequence[_Claim]) -> bool:
    return all(_is_same_name(claim.banner.name, claims[0].banner.name) for claim in claims)


def _is_same_name(first: str, second: str) -> bool:
    return fuzz.ratio(fold(first), fold(second)) >= _SAME_NAME_RATIO
