"""Measures what restrictions cost a search, and how well rights follow reused footage."""

import random
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from sqlalchemy import select

from benchmarks import archives
from benchmarks.captions import trecvid
from benchmarks.harness import Bench, report, rushes, serving, spread, timed
from rushes import Client
from rushes.store.catalog import restrictions, schema
from rushes.types.metadata import Metadata
from rushes_services.host.folder import DataFolder

_GROUPS = [f"group {number}" for number in range(1000)]
_CASES = ((0.1, 100), (0.5, 100), (1.0, 100), (1.0, 1))  # the share of videos that are restricted; the reader's groups

_AGENCYS = ("tv09", "tv11", "tv13", "tv14", "tv18", "tv20", "tv21", "tv26")
_OUR_OWN = ("tv01", "tv02", "tv03", "tv10", "tv19", "tv24", "tv25", "tv29")
_FROM, _OWN_SECONDS, _REUSED_SECONDS = 6, 4, 6
_CROP = "crop=iw*0.75:ih*0.75:iw*0.17:ih*0.08,scale=640:360"
_HEADLINE = "drawtext=text=Pictures just in:x=20:y=295:fontsize=34:fontcolor=white"
_BANNERS = f"drawbox=0:280:640:60:0xa01414:fill,{_HEADLINE},drawbox=540:20:80:40:white:fill"
_SOFTER = "scale=320:180,eq=brightness=0.05:contrast=0.85,scale=640:360"
_CHANGES = {"re-encoded": _SOFTER, "cropped": _CROP, "bannered": _BANNERS, "all three": f"{_CROP},{_SOFTER},{_BANNERS}"}
_TIMES = np.arange(0.02, len(_AGENCYS) * (_OWN_SECONDS + _REUSED_SECONDS), 0.04)  # the middle of each frame


def restricted_search(bench: Bench) -> None:
    """A reader's text queries at a million keyframes: in turn in an open library, and in one with a thousand groups."""
    texts = list(trecvid(bench.data))[:60]
    with ExitStack() as stack:
        libraries = [stack.enter_context(archives.borrowed(bench, 1_000_000)) for _ in range(2)]
        owners = [stack.enter_context(serving(library)) for library in libraries]
        for case, (share, groups) in enumerate(_CASES):
            _restrict(libraries[1], share)
            readers = [stack.enter_context(_reader(*each, groups)) for each in zip(libraries, owners, strict=True)]
            for reader in readers:
                timed(reader.search, texts[:10])
            times: tuple[list[float], list[float]] = [], []
            for number, text in enumerate(texts):  # Other words for each case, or they would not be encoded.
                for which in (number % 2, 1 - number % 2):
                    times[which].extend(timed(readers[which].search, [f"{text} {case}"]))
            seen = sum(1 for _ in readers[1].videos()) / sum(1 for _ in readers[0].videos())
            added = np.median(times[1]) / np.median(times[0]) - 1
            report(f"{share:.0%} restricted; in {groups} groups, it sees {seen:.1%}", f"{added:+.1%}")
            report("  open", spread(times[0]))
            report("  restricted", spread(times[1]))


def inherited_rights(bench: Bench) -> None:
    """Eight items of television are restricted. Four programmes have six seconds of each, changed, among others."""
    sources = [bench.scratch / f"{item}.mp4" for item in _AGENCYS]
    for item, path in zip(_AGENCYS, sources, strict=True):
        _join(path, [(bench.data / f"tv/media/{item}.mp4", 0, 20, "null")])
    for name, change in _CHANGES.items():
        parts = []
        for own, source in zip(_OUR_OWN, sources, strict=True):
            parts.append((bench.data / f"tv/media/{own}.mp4", _FROM, _OWN_SECONDS, change))
            parts.append((source, _FROM, _REUSED_SECONDS, change))
        _join(bench.scratch / f"{name}.mp4", parts)

    is_reused = _TIMES % (_OWN_SECONDS + _REUSED_SECONDS) >= _OWN_SECONDS
    with bench.library() as library:
        rushes(library, "index", *sources, "--rights", "restricted")
        rushes(library, "index", *(bench.scratch / f"{name}.mp4" for name in _CHANGES), "--rights", "ours")
        for name in _CHANGES:
            (known,) = rushes(library, "rights", "show", bench.scratch / f"{name}.mp4").lines
            is_marked = np.zeros(len(_TIMES), bool)
            for part in (part for part in known["parts"] if part["inherited"]):
                is_marked |= (part["start"] <= _TIMES) & (part["end"] > _TIMES)
            right = is_marked & is_reused
            found = right.reshape(len(sources), -1).any(axis=1).sum()
            by_frame = (
                f"precision {right.sum() / max(is_marked.sum(), 1):.1%}, recall {right.sum() / is_reused.sum():.1%}"
            )
            report(name, f"{by_frame}; {found} of {len(sources)} items found")


def _reader(library: Path, owner: Client, groups: int) -> Client:
    server = DataFolder(library).server()
    assert server is not None
    return Client(server.address, token=owner.create_token("reader", groups=_GROUPS[:groups]).secret)


def _restrict(library: Path, share: float) -> None:
    """Restrict a share of the videos, each to three groups."""
    chance = random.Random(0)
    with archives.opened(library) as app, app.catalog.database.writing() as connection:
        ids = connection.scalars(select(schema.videos.c.id).order_by("number")).all()
        chosen = chance.sample(ids, round(share * len(ids)))
        by_id = {video_id: Metadata(restrict_to=tuple(chance.sample(_GROUPS, 3))) for video_id in chosen}
        restrictions.write(connection, dict.fromkeys(ids, Metadata()) | by_id)


def _join(path: Path, parts: list[tuple[Path, int, int, str]]) -> None:
    """Write, with no sound, some parts end to end. Each is a file, where it starts, its length and a filter."""
    inputs = [each for file, start, _, _ in parts for each in ("-ss", str(start), "-i", str(file))]
    graph = "".join(
        f"[{n}:v]scale=640:360,fps=25,trim=end_frame={25 * seconds},{change},setsar=1[v{n}];"
        for n, (_, _, seconds, change) in enumerate(parts)
    )
    graph += "".join(f"[v{n}]" for n in range(len(parts))) + f"concat=n={len(parts)}"
    coding = ["-an", "-c:v", "libx264", "-preset", "veryfast", "-crf", "28"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-filter_complex", graph, *coding, path], check=True)
