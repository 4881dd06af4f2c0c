"""Finds the keypoint frames that hold an object, among all that have been stored."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice, takewhile

import numpy as np

from rushes.machine import cores
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.matching import place
from rushes.objects.shortlist import Probe
from rushes.objects.sighting import Sighting
from rushes.objects.template import Template
from rushes.store.catalog.records import WHOLE, State
from rushes.store.inverted import InvertedFile, Segment
from rushes_services.handcrafted.finished_folders import FinishedFolders
from rushes_services.handcrafted.keypoint_store import KeypointStore
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import HANDCRAFTED

THREADS = min(cores(), 8)

_MAX_MISSES = 24  # keypoint frames in a row that do not hold the object
_MAX_RANKED_FRAMES = 20_000

FrameLocation = tuple[str, int]  # a folder of keypoints, and a keypoint frame's number in it


class Corpus:
    """The videos that one search looks in."""

    def __init__(self, runs: Mapping[str, list[str]], segments: Sequence[Segment]) -> None:
        """Take the runs by their folder of keypoints. The segments may hold other folders too."""
        self.runs = runs
        masks = ((segment, np.array([piece.source in runs for piece in segment.pieces])) for segment in segments)
        self._segments = [(segment, mask.repeat(np.diff(segment.starts))) for segment, mask in masks if mask.any()]

    def ranked(self, templates: Sequence[Template]) -> Iterator[FrameLocation]:
        """Return the keypoint frames that may hold any of the templates, likeliest first."""
        postings = [segment.postings for segment, _ in self._segments]
        masks = [mask for _, mask in self._segments]
        votes: defaultdict[tuple[int, int], float] = defaultdict(float)
        with ThreadPoolExecutor(THREADS) as pool:
            for probe in map(Probe, templates):
                for number, (frames, frame_votes) in enumerate(pool.map(probe.votes, postings, masks)):
                    best = np.argsort(-frame_votes)[: max(_MAX_RANKED_FRAMES // len(postings), 2000)]
                    for frame, vote in zip(frames[best].tolist(), frame_votes[best].tolist(), strict=True):
                        votes[number, frame] = max(votes[number, frame], vote)
        likeliest_first = sorted(votes, key=lambda key: -votes[key])
        return (self._segments[number][0].frame(frame) for number, frame in likeliest_first)


class KeypointIndex:
    def __init__(self, app: AppContext) -> None:
        self._runs, self.store = app.catalog.runs, KeypointStore(app.blobs)
        self._inverted = InvertedFile(app.settings.data / "keypoints-1")  # The number rises with the codebook.
        self._folders = FinishedFolders(app.catalog, HANDCRAFTED.name)
        self._inverted_runs: object = None  # what the inverted file was last brought up to date with

    def keep_up(self) -> None:
        """Update the inverted file, if any run has come or gone."""
        if self._folders.current() is not self._inverted_runs:
            self.refresh()

    def refresh(self) -> tuple[dict[str, list[str]], list[Segment]]:
        """Update the inverted file. Return the runs of each folder of keypoints, and the segments that hold them."""
        runs = self._folders.current()
        segments = self._inverted.covering(runs.keys(), lambda folder: iter(self.store.segments(folder)))
        self._inverted_runs = runs
        return runs, segments

    def among(self, run_ids: Collection[str] | None) -> Corpus:
        """Return the corpus of these runs, or of all runs if `run_ids` is None."""
        if run_ids is not None and len(run_ids) <= 1:
            return self._single_run(run_ids)
        runs, segments = self.refresh()
        if run_ids is not None:
            named = {folder: [run_id for run_id in ids if run_id in run_ids] for folder, ids in runs.items()}
            runs = {folder: ids for folder, ids in named.items() if ids}
        return Corpus(runs, segments)

    def _single_run(self, run_ids: Collection[str]) -> Corpus:
        """Return the corpus of one run, without reading any other.

        Each new video is searched for every saved object and profile.
        """
        for run in map(self._runs.get, run_ids):
            folder = run.folders.get(HANDCRAFTED.name) if run and run.state is not State.RETIRED else None
            if run and folder and WHOLE in self._runs.chunks_done(run, HANDCRAFTED.name):
                return Corpus({folder: [run.id]}, self.store.whole(folder))
        return Corpus({}, [])

    def sightings(
        self,
        templates: Sequence[Template],
        corpus: Corpus,
        is_excluded: Callable[[str, KeypointFrame], bool] = lambda folder, keypoint_frame: False,
        max_misses: int = _MAX_MISSES,
        reach: int | None = None,
    ) -> Iterator[tuple[str, list[Sighting]]]:
        """Yield each sequence of a shot's keypoint frames that hold the object, likeliest first, with its folder.

        `reach` limits how many keypoint frames a sequence may have on each side of its likeliest.
        """
        tried: dict[FrameLocation, Sighting | None] = {}
        taken: set[FrameLocation] = set()

        def sight(location: FrameLocation) -> Sighting | None:
            if location not in tried:
                tried[location] = None
                with suppress(FileNotFoundError):  # Its video has just been swept.
                    folder, number = location
                    frame = self.store.keypoint_frames(folder)[number]
                    keypoints = self.store.keypoints(folder, frame)
                    placements = ((template, place(template, keypoints)) for template in templates)
                    candidates = (Sighting(frame, template, placed) for template, placed in placements if placed)
                    tried[location] = max(candidates, key=lambda candidate: candidate.placement.inliers, default=None)
            return tried[location]

        def is_wanted(location: FrameLocation) -> bool:
            with suppress(FileNotFoundError):
                return not is_excluded(location[0], self.store.keypoint_frames(location[0])[location[1]])
            return False

        def beside(folder: str, number: int, step: int) -> list[int]:
            frames = self.store.keypoint_frames(folder)
            onwards = range(number + step, len(frames) if step > 0 else -1, step)
            in_shot = takewhile(lambda n: frames[n].shot == frames[number].shot, onwards)
            return list(takewhile(lambda n: (folder, n) not in taken and sight((folder, n)), islice(in_shot, reach)))

        ranked, misses = filter(is_wanted, corpus.ranked(templates)), 0
        with ThreadPoolExecutor(THREADS) as pool:
            while misses < max_misses and (batch := list(islice(ranked, 2 * THREADS))):
                for (folder, number), sighting in zip(batch, list(pool.map(sight, batch)), strict=True):
                    misses = 0 if sighting else misses + 1
                    if sighting and (folder, number) not in taken:
                        numbers = [*reversed(beside(folder, number, -1)), number, *beside(folder, number, 1)]
                        locations = [(folder, neighbour) for neighbour in numbers]
                        taken.update(locations)
                        yield folder, list(filter(None, (tried[location] for location in locations)))
