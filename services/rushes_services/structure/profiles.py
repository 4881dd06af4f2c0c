"""Looks in a video for the bumper and the name banner of each programme profile."""

from collections.abc import Callable

from rushes.store.catalog.records import Run
from rushes.structure.outline import ProfileMatches
from rushes.structure.storyboard import Storyboard, firsts
from rushes.v1 import detectors_pb2, programmes_pb2, search_pb2
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext

_LARGE_SHARE = 0.35  # of the frame's height or width: the least of a bumper's picture, and the most of a banner's
_MAX_BUMPER_SECONDS = 20.0
_MAX_BANNER_SHARE = 0.5  # of the programme; a picture that is there for longer is the station's logo
_MAX_APPEARANCES = 1000


def match_profiles(
    app: AppContext, run: Run, board: Storyboard, checkpoint: Callable[[], None]
) -> ProfileMatches | None:
    """Return the matches of the profile that has most, if any has two. One may be only a trailer for a programme."""
    assert run.info is not None
    if len(board) <= 1:
        return None
    info = run.info
    candidates = []

    def appearances(view: detectors_pb2.View) -> list[search_pb2.Hit]:
        matched = objects.appearances(app, [view], [run.id], _MAX_APPEARANCES, checkpoint)
        return [appearance.hit for appearance in matched]

    def is_large(hit: search_pb2.Hit) -> bool:
        return max(hit.box.width / info.width, hit.box.height / info.height) >= _LARGE_SHARE

    for stored in app.catalog.programmes.all():
        profile = programmes_pb2.Programme.FromString(stored)
        of_bumper = appearances(profile.bumper) if profile.HasField("bumper") else []
        if profile.HasField("banner"):
            of_banner = appearances(profile.banner)
        else:
            of_banner = [hit for hit in of_bumper if not is_large(hit)]
        large = filter(is_large, of_bumper)
        bumpers = [(hit.start, hit.end) for hit in large if hit.end - hit.start <= _MAX_BUMPER_SECONDS]
        banners = [(hit.start, hit.end) for hit in of_banner]
        if sum(end - start for start, end in banners) > _MAX_BANNER_SHARE * info.duration:
            banners = []
        matches = ProfileMatches(board.shots_showing(bumpers), board.shots_showing(banners), not profile.cuts)
        candidates.append(matches)
    best = max(candidates, key=_count, default=None)
    return best if best and _count(best) >= 2 else None


def _count(matches: ProfileMatches) -> int:
    """Count the showings of a bumper or a banner. One showing may run over a cut."""
    return sum(len(firsts(shots)) for shots in (matches.bumpers, matches.banners & ~matches.bumpers))
