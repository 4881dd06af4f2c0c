"""Search, through the command line and the API: how often the first hit is right, and how soon it comes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.captions import Caption, first_captions, library_of_all_clips
from benchmarks.harness import Bench, report, rushes, serving, spread, timed
from benchmarks.plain_encoder import plain_similarities


def quality(bench: Bench) -> None:
    """R@1: the share of captions whose own clip comes first, among the 303 clips of both sets."""
    library = library_of_all_clips(bench)
    captions = {name: first_captions(bench.data, name, each=4) for name in ("msrvtt200", "msvd")}
    clips = list(dict.fromkeys(caption.clip for own in captions.values() for caption in own))
    for name, own in captions.items():
        for way, options in (("default settings", ()), ("--all", ("--all",))):
            report(f"{name}: Rushes, {way}", f"R@1 {_recall(bench, library, own, *options):.1f}")
        first = plain_similarities(bench, [text for _, text in own], clips).argmax(axis=1)
        recall = 100 * np.mean([clips[place] == clip for place, (clip, _) in zip(first, own, strict=True)])
        report(f"{name}: transformers, the mean of four frames", f"R@1 {recall:.1f}")


def fusion(bench: Bench) -> None:
    """The same with the full profile, in which the clips' own captions and logos are read."""
    library = bench.indexed("msrvtt200-full", bench.data / "msrvtt200")
    captions = first_captions(bench.data, "msrvtt200")
    report("the full profile, pictures alone", f"R@1 {_recall(bench, library, captions, '--in', 'picture'):.1f}")
    report("the full profile", f"R@1 {_recall(bench, library, captions):.1f}")


def latency(bench: Bench) -> None:
    """A text query to a running server, from the client's side. No query is asked twice."""
    from benchmarks.usual_script import PlainTexts

    texts = list(dict.fromkeys(caption.text for caption in first_captions(bench.data, "msrvtt200")))
    with serving(bench.indexed("msrvtt200")) as client:
        report("Rushes, encoding and search", spread(timed(client.search, texts)[3:]))
    plain = PlainTexts()
    report("transformers, encoding alone", spread(timed(lambda text: plain.encode([text]), texts)[3:]))


def _recall(bench: Bench, library: Path, captions: Sequence[Caption], *options: str) -> float:
    queries = bench.scratch / "captions.txt"
    queries.write_text("\n".join(text for _, text in captions), "utf-8")
    hits = rushes(library, "search", "--queries", queries, "--by", "video", "--limit", 1, *options).lines
    first = {hit["query"]: Path(hit["path"]) for hit in hits}
    return float(100 * np.mean([first.get(text) == clip for clip, text in captions]))
