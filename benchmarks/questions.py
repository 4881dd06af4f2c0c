"""Asks the questions of the real television items, of Rushes and of two plain methods."""

import io
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from benchmarks import television
from benchmarks.harness import Bench, report, serving
from benchmarks.television import Question
from rushes import Client

_SLACK_SECONDS = 1.0  # The labels' times are no better than this.

# None of these people is in the items, nor spoken of. The query classifier was not fitted on them or on the nonsense.
_ABSENT_PEOPLE = """Tony Blair, Gordon Brown, Nicolas Sarkozy, Silvio Berlusconi, Justin Trudeau, Keir Starmer,
Pedro Sánchez, Gerhard Schröder, John Kerry, Al Gore, Nancy Pelosi, Kevin Rudd, Sundar Pichai, Katie Couric,
Wayne Gretzky, Shinzo Abe, nick clegg, john mccain, Ban Ki-moon, Michelle Bachelet"""
_NONSENSE = "asdfghjkl, zxqv wprt, mmmmmnnb, MVI_4471.MOV, A003C012_190304.mxf, final_v7_export.mp4, kjhgf, 8f3a91c2"

Moment = tuple[str, float]  # a file's name, and a time in it
Method = Callable[[Question], Moment | None]


def questions(bench: Bench) -> None:
    """The television questions, by kind: the first hit is right, or for an absent thing there is no hit."""
    asked = [*television.questions(bench), *_unanswerable("absent people", _ABSENT_PEOPLE)]
    asked += _unanswerable("nonsense", _NONSENSE)
    with serving(television.library(bench)) as client:
        methods = {"Rushes": _rushes(client), "the plain encoder": _plain_encoder(client), "BM25": _bm25(client)}
        for name, method in methods.items():
            missed = [question for question in asked if not _is_right(method(question), question)]
            _report(name, asked, missed)
            if name == "Rushes":
                report("Rushes misses", "; ".join(question.query for question in missed))


def _unanswerable(kind: str, queries: str) -> list[Question]:
    return [Question(query.strip(), kind, ()) for query in queries.split(",")]


def _is_right(first: Moment | None, question: Question) -> bool:
    """Return whether a first hit opens within a right range; or whether there is none, if no range is right."""
    if first is None:
        return not question.ranges
    file, time = first
    return any(
        file == own and start - _SLACK_SECONDS <= time <= end + _SLACK_SECONDS for own, start, end in question.ranges
    )


def _report(method: str, asked: Sequence[Question], missed: Sequence[Question]) -> None:
    totals = Counter(question.kind for question in asked)
    misses = Counter(question.kind for question in missed)
    for kind, total in totals.items():
        report(f"{method}: {kind}", f"{total - misses[kind]} of {total}")
    answerable = sum(bool(question.ranges) for question in asked)
    right = answerable - sum(bool(question.ranges) for question in missed)
    report(f"{method}: all that have an answer", f"{right} of {answerable}, {right / answerable:.1%}")


def _rushes(client: Client) -> Method:
    def first(question: Question) -> Moment | None:
        sources = ["picture"] if question.kind == "absent-picture" else []
        hits = client.search(question.query, sources=sources, limit=1)
        return (Path(hits[0].path).name, hits[0].moment) if hits else None

    return first


def _plain_encoder(client: Client) -> Method:
    """Return the method that takes the nearest of Rushes' keyframes, by the same model through transformers."""
    from benchmarks.usual_script import PlainImages, PlainTexts

    moments, pictures = [], []
    for video in client.videos():
        for keyframe in (keyframe for shot in client.shots(video.id) for keyframe in shot.keyframes):
            moments.append((Path(video.path).name, keyframe.time))
            pictures.append(Image.open(io.BytesIO(client.keyframe(keyframe))))
    vectors, texts = PlainImages().encode(pictures), PlainTexts()
    return lambda question: moments[int((vectors @ texts.encode([question.query])[0]).argmax())]


def _bm25(client: Client) -> Method:
    """Return the method that ranks Rushes' lines of speech and screen text with SQLite's BM25 and Porter's stemmer."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE lines USING fts5(text, file UNINDEXED, start UNINDEXED, tokenize=porter)")
    for video in client.videos():
        lines = client.annotations(video.id, "speech", "subtitle", "screen")
        rows = [(line.text, Path(video.path).name, line.start) for line in lines]
        database.executemany("INSERT INTO lines VALUES (?, ?, ?)", rows)

    def first(question: Question) -> Moment | None:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.query))
        best = database.execute("SELECT file, start FROM lines(?) ORDER BY rank", [any_word]).fetchone()
        return (best[0], best[1]) if best else None

    return first
