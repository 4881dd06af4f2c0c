"""Whether "no match" is said of what is not there, and only of that.

What is there was labelled by a model, which looked at each query's best hits among the photos and the captioned clips.
"""

import random
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.captions import Caption, first_captions, trecvid
from benchmarks.harness import Bench, report, rushes, serving
from rushes.client import Client, Unit

# Clips, counted from 0, that are like nothing else in the footage. They are left out of every library.
_UNIQUE = {
    "msrvtt200": "2 17 38 41 55 73 77 85 98 106 113 115 125 126 130 133 138 142 155 175 183 185 189 196",
    "msvd": "10 17 24 27 31 38 43 58 59 70 71 74 81 86 92 94 95 96 99 102",
}
# Lines of TRECVID's queries, counted from 1. Doubtful ones are in neither.
_ABSENT = "2 6 10 13 16 17 24 32 34 41 43 55 57 71 80 81 89 91 94 95 101 129 141 145 150 151 158 159 160"
_PRESENT = """1 4 5 9 11 12 14 15 19 20 25 29 30 33 37 38 40 42 44 45 48 49 51 52 53 58 60 63 66 67 68 73 74 76 77 83 86
98 99 100 103 104 106 107 113 115 117 118 120 121 122 123 124 126 131 132 135 137 139 140 144 148 153 154 155 156"""

_SMALL_LIBRARIES = 4  # of each set of clips
_UNITS: tuple[Unit, ...] = ("shot", "video")

Outcomes = defaultdict[tuple[Unit, str], list[bool]]


def no_match(bench: Bench) -> None:
    """Of queries for what is absent, the share with no answer; and of true first hits, the share that stay."""
    lines, unique = trecvid(bench.data), _unique(bench)
    absent = [text for _, text in unique] + [lines[int(line) - 1] for line in _ABSENT.split()]
    left_out = {clip for clip, _ in unique}
    # The thresholds were chosen on a clip's first two captions. Only MSVD has more.
    tuning = [one for name in _UNIQUE for one in first_captions(bench.data, name, 2) if one.clip not in left_out]
    fresh = [one for one in first_captions(bench.data, "msvd", 4) if one.clip not in left_out and one not in tuning]
    captions = {"true first hits stay": tuning, "true first hits stay, of fresh captions": fresh}

    outcomes, chance = Outcomes(list), random.Random(0)
    for name in [*_UNIQUE] * _SMALL_LIBRARIES:
        clips = {clip for clip, _ in first_captions(bench.data, name)}
        twenty = chance.sample(sorted(clips - left_out), 20)
        with bench.copy(bench.indexed(name)) as library:
            rushes(library, "delete", *clips.difference(twenty))
            with serving(library) as client:
                own = {kind: [one for one in listed if one.clip in twenty] for kind, listed in captions.items()}
                _ask(client, absent, own, [], outcomes)
    _report("20 items", outcomes)

    with serving(_large(bench, tuning)) as client:
        _ask(client, absent, captions, [lines[int(line) - 1] for line in _PRESENT.split()], outcomes := Outcomes(list))
        _report(f"{sum(1 for _ in client.videos()):,} items", outcomes)


def _unique(bench: Bench) -> list[Caption]:
    return [first_captions(bench.data, name)[int(at)] for name, places in _UNIQUE.items() for at in places.split()]


def _large(bench: Bench, captions: Sequence[Caption]) -> Path:
    library = bench.work / "mixed-library"
    if not (done := library / "mixed").exists():
        shutil.copytree(bench.indexed("corel"), library, dirs_exist_ok=True)
        rushes(library, "index", "--profile", "fast", bench.data / "ucf10", *{clip for clip, _ in captions})
        done.touch()
    return library


def _ask(
    client: Client, absent: list[str], captions: Mapping[str, list[Caption]], present: list[str], outcomes: Outcomes
) -> None:
    def first(text: str, by: Unit, *, rank_all: bool = False) -> Path | None:
        return next((Path(hit.path) for hit in client.search(text, by=by, rank_all=rank_all)), None)

    for by in _UNITS:
        outcomes[by, "absent things get no answer"] += [first(text, by) is None for text in absent]
        outcomes[by, "TRECVID's present things get one"] += [first(text, by) is not None for text in present]
        for kind, own in captions.items():
            true = [(clip, text) for clip, text in own if first(text, by, rank_all=True) == clip]
            outcomes[by, kind] += [first(text, by) == clip for clip, text in true]


def _report(library: str, outcomes: Outcomes) -> None:
    for (by, kind), own in outcomes.items():
        if own:
            report(f"{library}, by {by}: {kind}", f"{sum(own) / len(own):.1%} of {len(own)}")
