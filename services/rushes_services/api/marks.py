"""Ranks a query's likeliest hits anew, by those that a person has marked."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rushes.concepts.margins import unit
from rushes.detect.labels import LabelledRange
from rushes.learn.arrays import logit, sigmoid
from rushes.store.catalog.searchable import Searchable
from rushes.types.hits import KeyframeRecord
from rushes.types.search import Probe, View
from rushes_services.api.ranking import CutOff, Field, Query, Reshape, listed
from rushes_services.pipeline.context import AppContext

_POOL = 500  # rows: the query's best, and as many again that look like the right ones
_LIBRARY = 300  # rows, which stand for all that is searched
_SAMPLED_FROM = 10_000  # rows
_SURE = 3.0  # log-odds; no first answer counts for more than this against the marks


def with_marks(app: AppContext, query: Query, marks: Sequence[LabelledRange], field: Field, reshape: Reshape) -> Query:
    """What is marked right comes first, and what is marked wrong is left out."""
    from rushes.events.marks import reranked  # scikit-learn is slow to import

    likeliest = field.shortlist(query.find, reshape, _POOL)
    pool = {_key(entry): (query.chance(score), query.tagged(score, entry)) for score, entry in likeliest}
    floor = min((chance for chance, _ in pool.values()), default=0.5)
    shots_only = query.finds_shots

    def add(entries: Sequence[KeyframeRecord]) -> None:
        for entry in entries:
            pool.setdefault(_key(entry), (min(floor, 0.5), query.tagged(-np.inf, entry)))

    serving = {
        video.id: video.serving.id
        for video in app.catalog.videos.get_many([m.video_id for m in marks])
        if video.serving
    }
    for_marks = app.index.during([(serving[m.video_id], m.start, m.end) for m in marks if m.video_id in serving])
    marked = [entry for entry, _ in for_marks]
    add(marked if shots_only else [one for one in marked if not any(_overlap(one, hit) for _, hit in pool.values())])
    liked = [vector for entry, vector in for_marks if _marked(entry, marks) is True]
    if liked and shots_only:
        probe = Probe(unit(np.mean(liked, axis=0)), View.ALONE, background_weight=0)
        add([entry for _, entry in field.shortlist(partial(app.index.search, probe), reshape, _POOL)])

    vectors = app.index.vectors([entry for _, entry in pool.values()])
    rows = [row for row in pool.values() if row[1].keyframe in vectors]
    runs = Searchable(app.catalog.database).sample(app.settings.model, field.scope, _LIBRARY, _SAMPLED_FROM)
    library = app.index.sample(runs, _LIBRARY)
    if not rows or not len(library):
        return query
    chances, entries = np.array([chance for chance, _ in rows]), [entry for _, entry in rows]
    said = [_marked(entry, marks) for entry in entries]
    right, wrong = (np.array([one is answer for one in said]) for answer in (True, False))
    prior = _SURE * np.tanh(logit(chances) / _SURE / 2) * 2
    candidates = np.array([vectors[entry.keyframe] for entry in entries])
    scores = sigmoid(reranked(candidates, prior, right, wrong, library, app.calibration.pictures)).clip(0, 0.999999)
    kept = [(1.0 if right[at] else float(scores[at]), entries[at]) for at in np.flatnonzero(~wrong)]
    return Query(listed(kept), CutOff(0.5), lambda score: float(f"{score:.7g}"), warnings=query.warnings)


def _key(entry: KeyframeRecord) -> tuple[str, str, float]:
    return entry.run_id, entry.keyframe, entry.start


def _overlap(one: KeyframeRecord, other: KeyframeRecord) -> bool:
    return one.video_id == other.video_id and one.start < other.end and other.start < one.end


def _marked(entry: KeyframeRecord, marks: Sequence[LabelledRange]) -> bool | None:
    """Whether it is right, by the shortest mark that it overlaps."""
    own = (
        m
        for m in marks
        if m.video_id == entry.video_id
        and entry.start < max(m.end - 1e-3, m.start + 1e-3)
        and m.start + 1e-3 < entry.end
    )
    mark = min(own, key=lambda mark: mark.length, default=None)
    return None if mark is None else not mark.absent
