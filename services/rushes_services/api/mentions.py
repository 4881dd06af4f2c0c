"""Finds where a query's words are said or written, in a video or in its metadata."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from rushes.store.catalog.records import Run
from rushes.store.catalog.searchable import Searchable
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.annotations import TrackName
from rushes.types.hits import METADATA, Quote, SegmentHit, keyframe_key
from rushes.types.search import SearchScope
from rushes.types.timecode import Timecode
from rushes.v1.editing_pb2 import Item
from rushes.words.matching import Match, MatchKind, WordQuery, matches
from rushes_services.api.editing import items
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import DECODE

_LEAST = 100  # passages that are judged
# Videos whose metadata matches equally are ranked in batches, the newest first, so that no page has to read them all.
_BATCH = 2000
_TOGETHER = 3.0  # seconds
# Of equal matches, a name on a banner is where its bearer is seen, and a title is no moment at all.
_ORDER = (METADATA, TrackName.SPEECH, TrackName.SUBTITLE, TrackName.SCREEN)


@dataclass(frozen=True)
class Mention:
    fit: MatchKind
    share: float
    terms: frozenset[str]  # the query's that are there
    moment: SegmentHit
    batch: int = 0

    @property
    def strength(self) -> float:
        """From 0 to 1."""
        tie_break = 0.01 * _ORDER.index(self.moment.sources[0]) - 1e-9 * self.batch
        return (self.fit - 1 + 0.96 * self.share + tie_break) / len(MatchKind)


class Mentions:
    """Finds one query's words. A search asks again and again, for more each time, so each passage is judged once."""

    def __init__(self, app: AppContext, word_query: WordQuery, sources: Collection[str]) -> None:
        self._app, self._word_query, self._sources = app, word_query, sources
        self._judged: dict[Hashable, list[Mention]] = {}

    def best(self, scope: SearchScope, limit: int) -> list[Mention]:
        """Return at least the best `limit`, if there are as many."""
        depth = max(2 * limit, _LEAST)
        found = self._in_passages(scope, limit, depth)
        if METADATA in self._sources:
            found += _joined(_in_metadata(self._app, self._word_query, scope, max(min(depth, _BATCH), limit)))
        return found

    def _in_passages(self, scope: SearchScope, limit: int, depth: int) -> list[Mention]:
        phrases, sought = (
            self._word_query.phrases or self._word_query.unspaced_phrases(),
            self._word_query.search_terms(),
        )
        while True:
            by_passage = list(map(self._judge, self._app.texts.search(phrases, sought, self._sources, scope, depth)))
            found = list(_joined(chain.from_iterable(by_passage)))
            # One mention may take up many passages: they overlap, and each track has its own.
            last = by_passage[-(depth // 4) :]
            has_more = len(by_passage) == depth and 2 * sum(map(bool, last)) >= len(last)
            if len(found) >= limit or not has_more:
                return found
            depth *= 4

    def _judge(self, placed: PlacedPassage) -> list[Mention]:
        passage = placed.passage
        key = placed.run_id, passage.source, passage.track, passage.language, tuple(passage.starts), passage.text
        if key not in self._judged:
            self._judged[key] = [
                _timed(placed, match, self._word_query) for match in matches(self._word_query, passage)
            ]
        return self._judged[key]


def _timed(placed: PlacedPassage, match: Match, word_query: WordQuery) -> Mention:
    passage, timecode = placed.passage, placed.timecode
    first, last = passage.piece(match.places[0]), passage.piece(match.places[-1])
    start = _on_a_frame(passage.starts[first], timecode)
    end = max(_on_a_frame(max(passage.ends[first : last + 1]), timecode), start + float(1 / timecode.rate))
    still = placed.stills[first] if placed.stills else None
    return _mention(match, word_query, placed.run_id, placed.video_id, placed.folder, timecode, still, start, end)


def _in_metadata(app: AppContext, word_query: WordQuery, scope: SearchScope, depth: int) -> Iterator[Mention]:
    """And in editors' chapters and cards."""
    catalog, needed = app.catalog, word_query.phrases or [[term] for term in sorted(word_query.informative_terms("en"))]
    searchable = Searchable(catalog.database)
    for place, video in enumerate(catalog.videos.get_many(searchable.videos_saying(needed, scope, depth))):
        if (run := video.serving) and run.info:
            described = _described(run, word_query, video.metadata.texts(), run.info.poster, 0, run.info.duration)
            yield from (replace(mention, batch=place // _BATCH) for mention in described)
    written = searchable.items_saying(needed, scope, depth)
    serving = {video.id: video.serving for video in catalog.videos.get_many(list(dict(written)))}
    placed = [(run, content) for video_id, content in written if (run := serving.get(video_id))]
    stills = [entry for entry, _ in app.index.during([(run.id, item.start, item.end) for run, item in placed])]
    for run, item in placed:
        own = (one.time for one in stills if one.run_id == run.id and one.start < item.end and item.start < one.end)
        still = min(own, key=lambda time: abs(time - (item.start + item.end) / 2), default=None)
        yield from _described(run, word_query, items.texts(Item.FromString(item.body)), still, item.start, item.end)


def _described(
    run: Run, word_query: WordQuery, texts: Iterable[tuple[str, str]], still: float | None, start: float, end: float
) -> Iterator[Mention]:
    for name, text in texts:
        for match in matches(word_query, Passage(METADATA, "", " ".join(text.split()), [0], [0], [0], name)):
            if info := run.info:
                yield _mention(
                    match, word_query, run.id, run.video_id, run.folders[DECODE.name], info.timecode, still, start, end
                )


def _mention(
    match: Match,
    word_query: WordQuery,
    run_id: str,
    video_id: str,
    folder: str,
    timecode: Timecode,
    still: float | None,
    start: float,
    end: float,
) -> Mention:
    passage, (text, highlights), time = match.passage, match.excerpt(), start if still is None else still
    quote = Quote(
        passage.source, start, end, timecode.at(start), text, tuple(highlights), passage.language, passage.track
    )
    keyframe = "" if still is None else keyframe_key(folder, still)
    place = run_id, video_id, keyframe, time, timecode.at(time), start, end, timecode.at(start)
    terms = frozenset(word_query.forms[passage.terms[place]] for place in match.places)
    return Mention(match.fit, match.share, terms, SegmentHit(*place, words=(quote,), sources=(passage.source,)))


def _on_a_frame(time: float, timecode: Timecode) -> float:
    return float(round(time * timecode.rate) / timecode.rate)


def _joined(found: Iterable[Mention]) -> Iterator[Mention]:
    """Passages overlap, so a match may come twice; and what is said is often on screen too."""
    kept: defaultdict[tuple[str, bool], list[Mention]] = defaultdict(list)
    for mention in sorted(found, key=lambda one: (-one.strength, -len(one.moment.words[0].text))):
        ours = mention.moment
        own = kept[ours.run_id, METADATA in ours.sources]
        for at, theirs in enumerate(one.moment for one in own):
            if abs(ours.start - theirs.start) < _TOGETHER and ours.start < theirs.end and theirs.start < ours.end:
                if ours.sources[0] not in theirs.sources:
                    both = replace(theirs, words=theirs.words + ours.words, sources=theirs.sources + ours.sources)
                    own[at] = replace(own[at], moment=both)
                break
        else:
            own.append(mention)
    return (mention for own in kept.values() for mention in own)
