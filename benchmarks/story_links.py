"""Links between real television items, whole and cut into parts. A link is right if it stays on the story."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import television
from benchmarks.harness import Bench, report
from rushes.concepts.margins import unit
from rushes.media.cutting import write_clip
from rushes.media.opening import open_media
from rushes.media.video import Video
from rushes.search.links.linker import Linker
from rushes.search.query import Unit
from rushes.store.catalog.records import Run
from rushes.text.terms import terms
from rushes.types.arrays import Floats
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.api.search.backend import backend_for
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import Settings

_DEPTH = 5
_PART_SECONDS = 20  # An item of at least twice this length is cut into equal parts of about this length.
_BULLETIN = "tv01.mp4"  # It is cut into its stories, which share a voice, graphics and logos, and nothing else.
_ONE_REPORT = ("tv18.mp4", "tv19.mp4", "tv20.mp4", "tv21.mp4")

Labels = Mapping[Path, str]  # each video's story
Answers = Mapping[Path, Sequence[Path]]  # the videos that each is linked to, best first


@dataclass(frozen=True)
class Scores:
    """Holds the figures for one method. All but the last two are over the videos that have a related one."""

    precision: float  # right links over the greater of the links given and the right ones that five could hold
    strict: float  # right links over five
    recall: float  # right links over the right ones that five could hold
    right: int
    given: int
    given_to_lone: int  # links from the videos that have no related one
    lone: int

    def __str__(self) -> str:
        return (
            f"P@5 {self.precision:.2f}, strict {self.strict:.2f}, recall {self.recall:.2f}; {self.right} right of "
            f"{self.given}; {self.given_to_lone} links from {self.lone} with nothing related"
        )


def story_links(bench: Bench) -> None:
    """Each video's first five links by video, beside pictures alone and TF-IDF alone."""
    whole = {item: _story_of(item) for item in television.items(bench)}
    _compare("whole items", television.library(bench), whole)
    parts = _parts(bench)
    _compare("parts", bench.indexed("television-parts", *parts), parts)


def _compare(name: str, library: Path, labels: Labels) -> None:
    app = AppContext(Settings(data=library))
    runs = {path: app.catalog.videos.get(str(path)).serving for path in labels}
    serving = {path: run for path, run in runs.items() if run}
    assert len(serving) == len(labels)
    perfect = {path: _related(path, labels)[:_DEPTH] for path in labels}
    report(f"{name}: Rushes", str(_scores(_linked(app, serving), labels)))
    report(f"{name}: pictures alone", str(_at_best_threshold(_picture_cosines(app, list(serving.values())), labels)))
    report(f"{name}: TF-IDF alone", str(_at_best_threshold(_word_cosines(app, list(serving.values())), labels)))
    report(f"{name}: the most that can be had", str(_scores(perfect, labels)))


def _linked(app: AppContext, runs: Mapping[Path, Run]) -> Answers:
    paths = {run.id: path for path, run in runs.items()}
    answers = {}
    for path, run in runs.items():
        assert run.info is not None
        linker = Linker(backend_for(app), run.id, run.info.duration, WHOLE_LIBRARY, Unit.VIDEO)
        links = linker.links(linker.anchor(None, None), _DEPTH, context=True)
        answers[path] = [paths[link.hit.run_id] for link in links]
    return answers


def _picture_cosines(app: AppContext, runs: Sequence[Run]) -> Floats:
    """Compare the means of the videos' keyframe embeddings."""
    means = []
    for run in runs:
        assert run.info is not None
        means.append(np.mean([vector for _, vector in app.index.during([(run.id, 0, run.info.duration)])], axis=0))
    vectors = unit(np.array(means))
    return np.asarray(vectors @ vectors.T)


def _word_cosines(app: AppContext, runs: Sequence[Run]) -> Floats:
    """Compare all that is said and written in the videos."""
    tracks = backend_for(app).catalog.tracks([run.id for run in runs], WHOLE_LIBRARY)
    texts = [" ".join(line.text for track in tracks[run.id] for line in track.annotations) for run in runs]
    vectors = TfidfVectorizer(analyzer=terms, sublinear_tf=True).fit_transform(texts)
    return np.asarray((vectors @ vectors.T).toarray())


def _at_best_threshold(cosines: Floats, labels: Labels) -> Scores:
    """Score a baseline at the threshold that suits it best on these very items, which flatters it."""
    paths = list(labels)
    orders = [[other for other in np.argsort(-row) if other != own][:_DEPTH] for own, row in enumerate(cosines)]
    results = []
    for threshold in np.unique(cosines)[::-1]:
        answers = {}
        for path, row, order in zip(paths, cosines, orders, strict=True):
            answers[path] = [paths[other] for other in order if row[other] >= threshold]
        results.append(_scores(answers, labels))
    return max(results, key=lambda scores: scores.precision)


def _scores(answers: Answers, labels: Labels) -> Scores:
    lone = [path for path in labels if not _related(path, labels)]
    anchors = [path for path in labels if path not in lone]
    right = np.array([len(set(answers[path]) & set(_related(path, labels))) for path in anchors])
    given = np.array([len(answers[path]) for path in anchors])
    possible = np.array([min(len(_related(path, labels)), _DEPTH) for path in anchors])
    return Scores(
        precision=float(np.mean(right / np.maximum(given, possible))),
        strict=float(np.mean(right / _DEPTH)),
        recall=float(np.mean(right / possible)),
        right=int(right.sum()),
        given=int(given.sum()),
        given_to_lone=sum(len(answers[path]) for path in lone),
        lone=len(lone),
    )


def _related(path: Path, labels: Labels) -> list[Path]:
    return [other for other, story in labels.items() if story == labels[path] and other != path]


def _story_of(item: Path) -> str:
    return _ONE_REPORT[0] if item.name in _ONE_REPORT else item.name


def _parts(bench: Bench) -> Labels:
    """Return the parts of the longer items, which are made once, and the other items whole."""
    labels: dict[Path, str] = {}
    for item in television.items(bench):
        with item.open("rb") as file, open_media(file) as video:
            duration = video.info.duration
        if item.name == _BULLETIN:
            stories = [story for story in television.stories(bench) if story.file == _BULLETIN]
            labels |= {_cut(bench, item, story.start, story.end): story.subject for story in stories}
        elif duration >= 2 * _PART_SECONDS:
            edges = np.linspace(0, duration, round(duration / _PART_SECONDS) + 1).tolist()
            labels |= {_cut(bench, item, start, end): _story_of(item) for start, end in pairwise(edges)}
        else:
            labels[item] = _story_of(item)
    return labels


def _cut(bench: Bench, item: Path, start: float, end: float) -> Path:
    path = bench.work / "television-parts" / f"{item.stem}-{start:05.1f}.mp4"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".part")
        with item.open("rb") as file, open_media(file) as video, unfinished.open("wb") as output:
            assert isinstance(video, Video)
            write_clip(video, start, end, output)
        unfinished.rename(path)
    return path
