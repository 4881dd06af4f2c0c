"""Asks handcrafted where an object appears."""

from collections.abc import Callable, Collection, Iterator, Sequence

from rushes.v1 import detectors_pb2, search_pb2, stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext

_TIMEOUT_SECONDS = 7200


def appearances(
    app: AppContext,
    views: Sequence[detectors_pb2.View],
    runs: Collection[str] | None,
    limit: int,
    checkpoint: Callable[[], None] = lambda: None,
    *,
    min_duration: float | None = None,
    max_duration: float | None = None,
) -> list[stages_pb2.Appearance]:
    """Return an object's appearances, best first, in these runs or, if `runs` is None, in all."""
    request = stages_pb2.MatchObjectRequest(
        views=views,
        run_ids=runs,
        everywhere=runs is None,
        limit=limit,
        min_duration=min_duration,
        max_duration=max_duration,
    )
    results = []
    with app.peers.call("handcrafted") as channel:
        stream = stages_pb2_grpc.HandcraftedStub(channel).MatchObject(request, timeout=_TIMEOUT_SECONDS)
        try:
            for appearance in stream:
                checkpoint()
                if appearance.run_id:
                    results.append(appearance)
        finally:
            stream.cancel()
    return results


def check(app: AppContext, views: Sequence[detectors_pb2.View]) -> None:
    """Raise InvalidArgumentError if these views could not be found anywhere."""
    appearances(app, views, (), 0)


def reuse(
    app: AppContext, video_id: str, runs: Collection[str] | None, checkpoint: Callable[[], None] = lambda: None
) -> Iterator[search_pb2.FindReuseResponse]:
    """Yield the places at which these runs, or all if `runs` is None, have a video's footage, and any warnings."""
    with app.peers.call("handcrafted") as channel:
        among = None if runs is None else stages_pb2.MatchFootageRequest.Runs(ids=runs)
        request = stages_pb2.MatchFootageRequest(video_id=video_id, among=among)
        stream = stages_pb2_grpc.HandcraftedStub(channel).MatchFootage(request)
        try:
            for answer in stream:
                checkpoint()
                if answer.HasField("reuse") or answer.warning:
                    yield answer
        finally:
            stream.cancel()
