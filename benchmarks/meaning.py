"""Fits search by meaning to made-up news, and measures it by itself on real television."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import television
from benchmarks.harness import Bench, report
from rushes.features.checkpoint import download
from rushes.search.meaning import MeaningRetriever
from rushes.structure.meanings import embedded_passages
from rushes.types.annotations import Annotation, Track
from rushes.types.arrays import Floats
from rushes.types.meaning import unpacked
from rushes.types.search import WHOLE_LIBRARY
from rushes.words.meaning import DEFAULT_MODEL, FILES, Embed, PassageEncoder
from rushes.words.relevance import CALIBRATION, embed_query, is_only_a_name, query_vector
from rushes_services.api.search.backend import backend_for
from rushes_services.host.process import Host
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import WORD_TRACKS
from rushes_services.platform.settings import Settings

_MADE_UP = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SECONDS = 10  # of a made-up item
_MIN_FITTED_MARGIN = 0.05  # Most pairs lie below, and say nothing of where the threshold is.

Range = tuple[str, float, float]  # with its file's name


def meaning_fit(bench: Bench) -> None:
    """The calibration of search by meaning, from made-up news."""
    embed = PassageEncoder(download(DEFAULT_MODEL, FILES)).embed
    items = enumerate(_MADE_UP["items"])
    vectors = {number: _passage_vectors(language, text, embed) for number, (language, text, _) in items}
    vectors = {number: passages for number, passages in vectors.items() if len(passages)}

    answers = {query: number for number, (*_, queries) in enumerate(_MADE_UP["items"]) for query in queries}
    answers |= dict.fromkeys([*_MADE_UP["absent"], *_MADE_UP["names"], *_MADE_UP["nonsense"]])
    features, labels = [], []
    for query in (query for query in answers if not is_only_a_name(query)):
        embedding = embed_query(query, embed)
        for number, passages in vectors.items():
            margins = passages @ query_vector(embedding)
            if margins.max() >= _MIN_FITTED_MARGIN:
                best = passages[margins.argmax()]
                features.append((best @ query_vector(embedding, background_weight=0), best[-1]))
                labels.append(number == answers[query])

    model = LogisticRegression(alpha=1e-3, max_iter=1000).fit(features, labels)
    slope, background = model.coef_[0]
    report("Queries; items with a passage", f"{len(answers)}; {len(vectors)}")
    fitted = (-background / slope, -model.intercept_[0] / slope, slope)
    report("Fitted", "background_weight={:.2f}, threshold={:.3f}, slope={:.1f}".format(*fitted))
    report("In use", str(CALIBRATION))


def meaning(bench: Bench) -> None:
    """Search by meaning alone, on the television questions and on names and nonsense."""
    answers = {(question.kind, question.query): question.ranges for question in television.questions(bench)}
    unanswered = {kind: [query for of, query in answers if of == kind] for kind in ("absent", "absent-picture")}
    unanswered |= {kind: _MADE_UP[kind] for kind in ("names", "nonsense")}

    with bench.copy(television.library(bench)) as library, _with_mapper(library) as app:
        for kind in ("topic", "foreign"):
            firsts = [(_first(app, query), ranges) for (of, query), ranges in answers.items() if of == kind]
            right = [chance for (chance, hit), ranges in firsts if _overlaps(hit, ranges)]
            wrong = [chance for (chance, hit), ranges in firsts if not _overlaps(hit, ranges)]
            matches, misled = (sum(chance >= 0.5 for chance in chances) for chances in (right, wrong))
            counts = f"{matches}; {len(right) - matches}; {misled}, of {len(firsts)}"
            report(f"{kind}: first is right; a right near miss; wrong", counts)
        for kind, queries in unanswered.items():
            matched = [query for query in queries if _first(app, query)[0] >= 0.5]
            report(f"{kind}: with a match", f"{len(matched)} of {len(queries)} {matched or ''}")


def _passage_vectors(language: str, text: str, embed: Embed) -> Floats:
    headline, _, words = text.rpartition("|")
    tracks = [Track("subtitle", (Annotation(0, _SECONDS, words),), language)]
    if headline:
        tracks.append(Track("screen", (Annotation(0, _SECONDS, headline, attributes={"role": "headline"}),)))
    return np.array([unpacked(passage.vector) for passage in embedded_passages(tracks, _SECONDS, embed)])


@contextmanager
def _with_mapper(library: Path) -> Iterator[AppContext]:
    app = AppContext(Settings(data=library))
    host = Host(app, ["mapper"], public=False)
    host.start(work=False)
    try:
        yield app
    finally:
        host.stop()


def _first(app: AppContext, query: str) -> tuple[float, Range]:
    """Return the probability and the range of a query's first hit. With no hit, the range is in no file."""
    finder = MeaningRetriever(backend_for(app), query, WORD_TRACKS)
    hits = finder.find(WHOLE_LIBRARY, 1)
    if finder.warnings:
        raise RuntimeError(" ".join(finder.warnings))
    if not hits:
        return 0, ("", 0, 0)
    chance, hit = hits[0]
    return chance, (Path(app.catalog.videos.get(hit.video_id).sources[0].path).name, hit.start, hit.end)


def _overlaps(hit: Range, ranges: Iterable[Range]) -> bool:
    return any(file == hit[0] and start < hit[2] and hit[1] < end for file, start, end in ranges)
