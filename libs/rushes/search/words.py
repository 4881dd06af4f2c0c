"""Finds where a query's words are said or written, in a video or in what people have written about it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rushes.search.backend import Backend, Description
from rushes.text.keys import Clause
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.hits import METADATA, KeyframeRecord, Quote, SegmentHit, keyframe_key
from rushes.types.search import SearchScope
from rushes.types.timecode import Timecode
from rushes.words.matching import Match, MatchKind, WordQuery, matches

_MIN_PASSAGES = 100  # that are judged
# Videos whose metadata matches equally are ranked in batches, the newest first, so that no page has to read them all.
_BATCH_SIZE = 2000
_MAX_STILLS = 2000  # keyframes that are read to illustrate editors' chapters and cards
_MAX_SPELLINGS = 5  # that are named for one typed word
_SAME_MENTION_SECONDS = 3.0
_MAX_TIE_BREAK = 0.03  # the most that its source adds to a match's share, which is scaled to leave room for it


@dataclass(frozen=True, eq=False)
class Mention:
    """Describes one place at which a query's words are found."""

    kind: MatchKind
    strength: float  # from 0 to 1, among the mentions of its kind
    hit: SegmentHit
    spellings: frozenset[tuple[str, str]] = frozenset()  # each typed word that is there in another spelling, with it


class MentionFinder:
    """Finds one query's words. A search asks again and again, for more each time, so each passage is judged once."""

    def __init__(self, backend: Backend, word_query: WordQuery, sources: Collection[str]) -> None:
        self._backend = backend
        self._word_query = word_query
        self._sources = sources
        self._judged: dict[Hashable, list[Mention]] = {}
        # A title is no moment at all, so metadata comes last among equals.
        tracks = (*backend.sources_on_request, *backend.word_sources)
        step = _MAX_TIE_BREAK / max(len(tracks), 3)
        self._tie_breaks = {source: step * rank for rank, source in enumerate((METADATA, *tracks))}
        self._spellings: dict[tuple[str, str], float] = {}  # each with the strength of its best mention
        self.stopped_early = False  # The last call left candidates unread.

    @property
    def spellings(self) -> dict[str, list[str]]:
        """Map each typed word that has been found in other spellings to those, the best first."""
        by_typed: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for typed, other in sorted(self._spellings, key=lambda pair: (-self._spellings[pair], pair)):
            by_typed[typed].setdefault(other.casefold(), other)
        return {typed: list(others.values()) for typed, others in by_typed.items()}

    @property
    def warnings(self) -> tuple[str, ...]:
        """Say which part of the query could not be looked for, and which other spellings have been used so far."""
        sentences = list(self._word_query.warnings)
        for typed, others in self.spellings.items():
            named = " or ".join(f'"{other}"' for other in others[:_MAX_SPELLINGS])
            more = ", among others" if len(others) > _MAX_SPELLINGS else ""
            sentences.append(f'"{typed}" was found spelt {named}{more}. Put it in quotes to find only your spelling.')
        return tuple(sentences)

    def best(self, scope: SearchScope, limit: int) -> list[Mention]:
        """Return at least the best `limit` mentions, if there are as many."""
        depth = max(2 * limit, _MIN_PASSAGES)
        self.stopped_early = False
        query = self._word_query
        mentions = self._in_passages(query.phrases or query.unspaced_phrases, query.search_terms(), scope, limit, depth)
        for clauses in query.spelling_clauses():
            mentions += self._in_passages(clauses, (), scope, limit, depth)
        mentions = _merged(dict.fromkeys(mentions))
        if METADATA in self._sources:
            mentions += self._in_metadata(mentions, scope, max(min(depth, _BATCH_SIZE), limit))
        self._note_spellings(mentions)
        return mentions

    def _note_spellings(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            for pair in mention.spellings:
                self._spellings[pair] = max(mention.kind + mention.strength, self._spellings.get(pair, 0))

    def _in_passages(
        self, clauses: Sequence[Clause], terms: Collection[str], scope: SearchScope, limit: int, depth: int
    ) -> list[Mention]:
        while True:
            passages = self._backend.index.passages(clauses, terms, self._sources, scope, depth)
            by_passage = list(map(self._judge, passages))
            mentions = list(chain.from_iterable(by_passage))
            has_more = len(passages) == depth
            # One mention may take up many passages: they overlap, and each track has its own.
            last_quarter = by_passage[-(depth // 4) :]
            still_matching = 2 * sum(map(bool, last_quarter)) >= len(last_quarter)
            if not (has_more and still_matching) or len(_merged(mentions)) >= limit:
                self.stopped_early |= has_more
                return mentions
            depth *= 4

    def _judge(self, placed: PlacedPassage) -> list[Mention]:
        passage = placed.passage
        key = placed.run_id, passage.source, passage.track, passage.language, tuple(passage.starts), passage.text
        if key not in self._judged:
            self._judged[key] = [self._timed(match, placed) for match in matches(self._word_query, passage)]
        return self._judged[key]

    def _timed(self, match: Match, placed: PlacedPassage) -> Mention:
        passage, timecode = placed.passage, placed.timecode
        first = passage.piece(match.places[0])
        last = passage.piece(match.places[-1])
        start = _on_a_frame(passage.starts[first], timecode)
        end = _on_a_frame(max(passage.ends[first : last + 1]), timecode)
        end = max(end, start + timecode.rate.denominator / timecode.rate.numerator)
        still = placed.stills[first] if placed.stills else None
        return self._mention(
            match, Description(placed.run_id, placed.video_id, placed.folder, timecode, (), start, end, still)
        )

    def _in_metadata(self, said: Iterable[Mention], scope: SearchScope, depth: int) -> list[Mention]:
        """Return the mentions in metadata. Other spellings are fetched apart, so that they crowd out no exact one."""
        mentions = list(self._in_descriptions(self._word_query.metadata_clauses(), scope, depth))
        known = [pair for mention in said for pair in mention.spellings]
        clauses = self._word_query.metadata_spelling_clauses(known)
        if clauses and len(mentions) < depth:
            mentions += self._in_descriptions(clauses, scope, depth)
        return _merged(mentions)

    def _in_descriptions(self, clauses: Sequence[Clause], scope: SearchScope, depth: int) -> Iterator[Mention]:
        videos = self._backend.catalog.described_videos(clauses, scope, depth)
        ranges = self._backend.catalog.described_ranges(clauses, scope, depth)
        self.stopped_early |= depth in (len(videos), len(ranges))
        for place, description in enumerate(videos):
            yield from self._in_description(description, batch=place // _BATCH_SIZE)
        spans = [(description.run_id, description.start, description.end) for description in ranges]
        indexes = [backend.index for backend in self._backend.with_earlier]
        shots = [shot for index in indexes for shot, _ in index.keyframes_during(spans, scope, _MAX_STILLS)]
        for description in ranges:
            yield from self._in_description(replace(description, still=_middle_still(description, shots)))

    def _in_description(self, description: Description, batch: int = 0) -> Iterator[Mention]:
        for name, text in description.texts:
            passage = Passage(METADATA, "", " ".join(text.split()), [0], [0], [0], name)
            for match in matches(self._word_query, passage):
                yield self._mention(match, description, batch)

    def _mention(self, match: Match, where: Description, batch: int = 0) -> Mention:
        passage = match.passage
        text, highlights = match.excerpt()
        start_timecode = where.timecode.at(where.start)
        quote = Quote(
            passage.source,
            where.start,
            where.end,
            start_timecode,
            text,
            tuple(highlights),
            passage.language,
            passage.track,
        )
        time = where.start if where.still is None else where.still
        hit = SegmentHit(
            run_id=where.run_id,
            video_id=where.video_id,
            keyframe="" if where.still is None else keyframe_key(where.folder, time),
            time=time,
            timecode=where.timecode.at(time),
            start=where.start,
            end=where.end,
            start_timecode=start_timecode,
            words=(quote,),
            sources=(passage.source,),
        )
        tie_break = self._tie_breaks.get(passage.source, 0) - 1e-9 * batch
        strength = 0.96 * match.share * match.closeness + tie_break
        return Mention(match.fit, strength, hit, match.spellings())


def _middle_still(description: Description, shots: Sequence[KeyframeRecord]) -> float | None:
    """Return the time of the keyframe that is nearest a range's middle, among those of the shots that it touches."""
    start, end = description.start, description.end
    times = [shot.time for shot in shots if shot.run_id == description.run_id and shot.start < end and start < shot.end]
    return min(times, key=lambda time: abs(time - (start + end) / 2), default=None)


def _on_a_frame(time: float, timecode: Timecode) -> float:
    frames, seconds = timecode.rate.as_integer_ratio()  # Arithmetic on fractions is slow.
    return round(time * (frames / seconds)) * seconds / frames


def _merged(mentions: Iterable[Mention]) -> list[Mention]:
    """Make one of the mentions at one place. Passages overlap, and what is said is often on screen too."""
    by_run: defaultdict[str, list[Mention]] = defaultdict(list)
    for mention in sorted(mentions, key=_strongest_first):
        hit, kept = mention.hit, by_run[mention.hit.run_id]
        for place, stronger in enumerate(kept):
            if _is_same_place(hit, stronger.hit):
                if hit.sources[0] not in stronger.hit.sources:
                    words, sources = stronger.hit.words + hit.words, stronger.hit.sources + hit.sources
                    kept[place] = replace(stronger, hit=replace(stronger.hit, words=words, sources=sources))
                break
        else:
            kept.append(mention)
    return list(chain.from_iterable(by_run.values()))


def _strongest_first(mention: Mention) -> tuple[int, float, int]:
    return -mention.kind, -mention.strength, -len(mention.hit.words[0].text)


def _is_same_place(first: SegmentHit, second: SegmentHit) -> bool:
    return abs(first.start - second.start) < _SAME_MENTION_SECONDS and first.overlaps(second)
