"""Measures the titles and keywords of the real television items, and prints them all for a person to read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from benchmarks import television
from benchmarks.harness import Bench, report, rushes
from benchmarks.television import Banner
from rushes.text.terms import joined_terms, terms

Record = Mapping[str, Any]  # as `show --json` prints it

_MIN_LIKENESS = 0.9  # of the letters of a title and a headline
_ADDRESS_OR_CLOCK = re.compile(r"https?:|www\b|\w\.(?:com|net|org|tv|html)\b|[@#]\w|\b\d\d?:\d\d\b", re.IGNORECASE)


def titles(bench: Bench) -> None:
    """Titles, summaries and keywords of the television items."""
    library, labels = television.library(bench), television.banners(bench)
    titled, strays, chapters = [], [], []
    for path in television.items(bench):
        (video,) = rushes(library, "show", path).lines
        banners = [banner for banner in labels if banner.file == path.name]
        headlines = [banner for banner in banners if banner.kind == "headline"]
        if headlines:
            titled.append(is_titled_by_headline(video["chapters"], headlines))
        strays += [f"{path.stem}: {phrase}" for phrase in stray_phrases(video, banners)]
        chapters += video["chapters"]
        _print_chapters(path.stem, video["chapters"])

    report("Items with a headline banner that are titled by it", f"{sum(titled)} of {len(titled)}")
    phrases = sum(len(_phrases(chapter)) for chapter in chapters)
    report("Titles, keywords and names from furniture or crawls", f"{len(strays)} of {phrases}")
    for stray in strays:
        print(f"    {stray}")
    for field in ("title", "summary", "keywords"):
        report(f"Chapters with {field}", f"{sum(bool(chapter[field]) for chapter in chapters)} of {len(chapters)}")


def is_titled_by_headline(chapters: Sequence[Record], headlines: Sequence[Banner]) -> bool:
    """Return whether every chapter in which a headline is shown has the first of them for its title."""
    for chapter in chapters:
        shown = [banner for banner in headlines if chapter["start"] <= (banner.start + banner.end) / 2 < chapter["end"]]
        if not shown:
            continue
        wanted = "".join(terms(" ".join(shown[0].rows)))
        if SequenceMatcher(None, "".join(terms(chapter["title"])), wanted).ratio() < _MIN_LIKENESS:
            return False
    return True


def stray_phrases(video: Record, banners: Sequence[Banner]) -> Iterator[str]:
    """Yield each title, keyword and name that is an address or a clock, or that comes from the station's text.

    A phrase does so if it is part of labelled furniture, and of no labelled headline or name. Since not every crawl
    is labelled, it does so too if it is on screen, but is neither said, captioned nor on a labelled banner.
    """
    furniture = joined_terms(row for banner in banners if banner.kind == "furniture" for row in banner.rows)
    story = joined_terms(row for banner in banners if banner.kind != "furniture" for row in banner.rows)
    on_screen = joined_terms(line["text"] for line in video["text"] if not _is_said(line))
    said = joined_terms(line["text"] for line in video["text"] if _is_said(line))
    for chapter in video["chapters"]:
        for phrase in _phrases(chapter):
            words = joined_terms([phrase])
            is_stray = words in furniture or (words in on_screen and words not in said)
            if _ADDRESS_OR_CLOCK.search(phrase) or (is_stray and words not in story):
                yield phrase


def _is_said(line: Record) -> bool:
    return bool(line["source"] != "screen" or line.get("role") == "caption")


def _phrases(chapter: Record) -> list[str]:
    names = [entity["name"] for entity in chapter["entities"]]
    return list(dict.fromkeys(filter(None, [chapter["title"], *chapter["keywords"], *names])))


def _print_chapters(item: str, chapters: Sequence[Record]) -> None:
    for chapter in chapters:
        print(f"  {item} at {chapter['start']:.0f} s: {chapter['title'] or '(no title)'}")
        names = [f"{entity['name']} ({entity['kind']})" for entity in chapter["entities"]]
        for label, text in (("Summary", [chapter["summary"]]), ("Keywords", chapter["keywords"]), ("Names", names)):
            print(f"    {label + ':':10}{', '.join(text)}")
