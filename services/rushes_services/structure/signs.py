"""Looks in a video for the bumper and the name banner of each programme profile."""

from collections.abc import Callable

from rushes.store.catalog.records import Run
from rushes.structure.outline import ProfileMatches, firsts
from rushes.structure.profile import shots_showing
from rushes.structure.storyboard import Storyboard
from rushes.v1 import detectors_pb2, programmes_pb2, search_pb2
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext

_LARGE = 0.35  # of the frame's height or width: the least of a bumper's picture, and the most of a banner's
_LONGEST = 20.0  # seconds
_MOST_SHARE = 0.5  # of the programme; a picture that is there for longer is the station's logo
_MOST = 1000  # appearances


def signs(app: AppContext, run: Run, board: Storyboard, checkpoint: Callable[[], None]) -> ProfileMatches | None:
    """Those of the profile that has most, if any has two: one may be only a trailer for that programme."""
    assert run.info is not None
    if len(board) <= 1:
        return None
    info, found = run.info, []

    def appearances(view: detectors_pb2.View) -> list[search_pb2.Hit]:
        return [one.hit for one in objects.appearances(app, [view], [run.id], _MOST, checkpoint)]

    def is_large(hit: search_pb2.Hit) -> bool:
        return max(hit.box.width / info.width, hit.box.height / info.height) >= _LARGE

    for stored in app.catalog.programmes.all():
        profile = programmes_pb2.Programme.FromString(stored)
        of_bumper = appearances(profile.bumper) if profile.HasField("bumper") else []
        of_banner = (
            appearances(profile.banner)
            if profile.HasField("banner")
            else [one for one in of_bumper if not is_large(one)]
        )
        bumpers = [(hit.start, hit.end) for hit in of_bumper if is_large(hit) and hit.end - hit.start <= _LONGEST]
        banners = [(hit.start, hit.end) for hit in of_banner]
        if sum(end - start for start, end in banners) > _MOST_SHARE * info.duration:
            banners = []
        found.append(ProfileMatches(shots_showing(board, bumpers), shots_showing(board, banners), not profile.cuts))
    best = max(found, key=_count, default=None)
    return best if best and _count(best) >= 2 else None


def _count(signs: ProfileMatches) -> int:
    """Of showings. One may run over a cut."""
    return sum(len(firsts(shots)) for shots in (signs.bumpers, signs.banners & ~signs.bumpers))
