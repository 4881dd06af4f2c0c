"""Turns a query tree into the retriever that answers it."""

from functools import partial

from rushes.concepts.mapping import TextMapping
from rushes.concepts.query_kinds import QueryKind
from rushes.errors import InvalidArgumentError
from rushes.search.backend import Backend
from rushes.search.framing import FramedRetriever, FramingFilterRetriever, LabelRetriever
from rushes.search.framing_words import framing_words
from rushes.search.fusion import FusedRetriever
from rushes.search.joins import Joiner
from rushes.search.lettering import LetteringRetriever
from rushes.search.meaning import MeaningRetriever
from rushes.search.mentions import HearsayRetriever, MentionRetriever, TalkRetriever
from rushes.search.named import NamedRetriever
from rushes.search.proximity import near_a_name
from rushes.search.query import Join, Leaf, Named, Picture, Query, SearchRequest, Unit
from rushes.search.retrievers import ListRetriever, NearMissRetriever, Retriever, UnionRetriever
from rushes.search.shaping import EditedShots, Scenes, ShapedRetriever
from rushes.search.visual import VisualPlanner
from rushes.text.terms import terms
from rushes.types.annotations import TrackName
from rushes.types.detectors import Kind
from rushes.types.facets import RangeKind
from rushes.types.hits import METADATA, PICTURE
from rushes.types.search import SearchScope, View
from rushes.words.matching import WordQuery


class Planner:
    """Chooses the retrievers for one request."""

    def __init__(self, backend: Backend, request: SearchRequest, scope: SearchScope) -> None:
        usual = (PICTURE, *backend.word_sources, METADATA)
        known = (*usual, *backend.sources_on_request)
        if unknown := set(request.sources) - set(known):
            raise InvalidArgumentError(f"{min(unknown)[:40]!r} is not a source. Choose from {', '.join(known)}.")
        self._backend = backend
        self._request = request
        self._scope = scope
        self._visual = VisualPlanner(backend, scope)
        self._sources = request.sources or usual
        self._word_sources = [source for source in self._sources if source != PICTURE]
        self.shots = EditedShots(backend.catalog, scope.unfiltered())  # A mark need not pass the filter.
        self.shaper = Scenes(backend.catalog, scope, self.shots) if request.unit is Unit.SCENE else self.shots

    def retriever(self) -> Retriever:
        """Return the retriever for the whole query."""
        return self.framed(self._for_query())

    def framed(self, retriever: Retriever) -> Retriever:
        """Return a retriever of only those hits that pass the filters on shot size and movement."""
        if self._scope.framing:
            return FramingFilterRetriever(retriever, self._backend.framing, self._scope)
        return retriever

    def _for_query(self) -> Retriever:
        by_video = self._request.unit is Unit.VIDEO
        query = self._request.query
        if isinstance(query, Named):
            if self._request.sources:
                raise InvalidArgumentError("Only text can be looked for in some sources. Add some, or name no source.")
            return NamedRetriever(self._backend, query, self._scope)
        if PICTURE not in self._sources and not _has_text(query):
            raise InvalidArgumentError("Only text can be looked for among words. Add some, or look in the picture too.")
        if isinstance(query, Picture) and query.text and self._needs_words(query.text.words):
            query = Join("AND", Picture(query.image), query.text)
        if isinstance(query, Join):
            return Joiner(self._for_joined_leaf, by_video=by_video).join(query, self._scope)
        return self._for_leaf(query, View.IN_CONTEXT if by_video else View.ALONE)

    def _needs_words(self, text: str) -> bool:
        """Return whether the text beside a photo asks for something that is said or written."""
        if WordQuery.of(text).phrases or set(self._request.sources) - {PICTURE}:
            return True
        return self._visual.mapping(text, View.ALONE).has_person

    def _for_joined_leaf(self, leaf: Leaf | Picture) -> Retriever:
        return ShapedRetriever(self._for_leaf(leaf, View.ALONE), self.shaper)

    def _for_leaf(self, leaf: Leaf | Picture, view: View) -> Retriever:
        if isinstance(leaf, Picture):
            return self._visual.like_photo(leaf)
        match leaf.kind:
            case "text":
                return self._for_text(leaf.words, view)
            case "framing":
                return LabelRetriever(self._backend.framing)
            case "concept":
                return self._visual.concept(leaf.words, view)
            case "event" | "object":
                return self._visual.event_or_object(Kind(leaf.kind), leaf.words, view)

    def _for_text(self, text: str, view: View) -> Retriever:
        """Look for text in the pictures and among the words, as far as the sources and its quotes allow."""
        word_query = WordQuery.of(text)
        if word_query.phrases:
            return self._for_quotation(text, word_query, view)
        if detector := self._visual.trained(text, (Kind.CONCEPT, Kind.EVENT)):
            words = TalkRetriever(self._mentions(word_query))
            return self._fused(self._visual.detected(detector, text, view), words)

        mapping = self._visual.mapping(text, view)
        whole = self._for_whole_text(text, word_query, mapping, view)
        for name in mapping.names[:1]:
            rest = WordQuery.of(name.rest)
            if rest.terms and self._word_sources:
                mentions = self._mentions(WordQuery.of(name.text), is_person=name.is_person)
                if own_words := self._own_words(name.text, is_person=name.is_person):
                    mentions = _before(own_words, mentions)
                near = near_a_name(mentions, partial(self._for_text, name.rest, View.ALONE), self._scope)
                return UnionRetriever(whole, near)
        return whole

    def _for_quotation(self, text: str, word_query: WordQuery, view: View) -> Retriever:
        """Find the quoted phrases alone. Any words beside them rank the hits, by what is said or seen."""
        if not self._word_sources:
            return ListRetriever([], ["Pictures have no words to quote. Drop the quotes, or look among words too."])
        mentions = self._mentions(word_query)
        is_all_quoted = sum(map(len, word_query.phrases)) >= len(word_query.terms)
        if is_all_quoted or PICTURE not in self._sources:
            return mentions
        return FusedRetriever(
            ShapedRetriever(self._visual.described(text, view), self.shots), mentions, needs_second=True
        )

    def _for_whole_text(self, text: str, word_query: WordQuery, mapping: TextMapping, view: View) -> Retriever:
        pictures = self._framed(text, view) or self._visual.described(text, view)
        if not word_query.terms:
            return self._fused(pictures, ListRetriever([]))
        is_person = mapping.has_person and not mapping.names[0].rest
        mentions = self._mentions(word_query, is_person=is_person)
        own_words = self._own_words(text, is_person=is_person or text.istitle())
        is_speaker = own_words is not None and len(word_query.terms) > 1  # One word, such as "Knight", may be a thing.
        if mapping.has_person or is_speaker or mapping.kind is QueryKind.NONSENSE:
            # A look-alike is no match, nor is talk of somebody similar; and nonsense is like anything.
            retriever = self._fused(NearMissRetriever(pictures), mentions)
        else:
            words = self._words_and_meaning(text, word_query, mapping, mentions)
            retriever = self._fused(LetteringRetriever(self._backend, pictures, word_query), words)
        return _before(own_words, retriever) if own_words else retriever

    def _own_words(self, name: str, *, is_person: bool) -> Retriever | None:
        """Return the retriever of a speaker's turns, if this is a speaker's name. Part of one will do for a person."""
        if TrackName.SPEECH not in self._word_sources:
            return None
        turns = NamedRetriever(self._backend, Named(RangeKind.SPEAKING, name), self._scope, exactly=not is_person)
        return turns if turns.names else None

    def _words_and_meaning(
        self, text: str, word_query: WordQuery, mapping: TextMapping, mentions: Retriever
    ) -> Retriever:
        """Return the retriever of what is said and written. It counts for little if the query is of things to see."""
        is_topic = mapping.kind is QueryKind.TOPIC
        passages: Retriever = MeaningRetriever(self._backend, text, self._word_sources, is_topic=is_topic)
        if not is_topic:
            passages = TalkRetriever(passages)
            if _is_mostly_visible(word_query, mapping):  # Otherwise it may be a title or a place.
                mentions = TalkRetriever(mentions)
        return FusedRetriever(passages, mentions, are_independent=False)

    def _framed(self, text: str, view: View) -> Retriever | None:
        """Return the retriever for a text that names a shot size or a camera movement, if it does."""
        words = framing_words(text)
        if not words:
            return None
        pictures = partial(self._visual.described, view=view)
        return FramedRetriever(self._backend.framing, words, pictures, self._scope, near_misses=self._request.rank_all)

    def _mentions(self, word_query: WordQuery, *, is_person: bool = False) -> Retriever:
        return MentionRetriever(self._backend, word_query, self._word_sources, is_person=is_person)

    def _fused(self, pictures: Retriever, words: Retriever) -> Retriever:
        """Return a retriever over the pictures, the words or both, as the request's sources have it."""
        if PICTURE not in self._sources:
            return words
        if not self._word_sources:
            return pictures
        return FusedRetriever(ShapedRetriever(pictures, self.shots), words)


def _before(own_words: Retriever, mentions: Retriever) -> Retriever:
    """Return a retriever that gives a person's own words, and then what else names them."""
    return FusedRetriever(own_words, HearsayRetriever(mentions), are_independent=False)


def _is_mostly_visible(word_query: WordQuery, mapping: TextMapping) -> bool:
    """Return whether the concepts that a text names outright make up more than half of it."""
    named = {term for concept in mapping.concepts if concept.score == 1 for term in terms(concept.name)}
    return 2 * len(named) > len(word_query.informative_terms("en"))


def _has_text(query: Query) -> bool:
    match query:
        case Join():
            return _has_text(query.left) or _has_text(query.right)
        case Picture():
            return query.text is not None
        case Leaf():
            return query.kind == "text"
