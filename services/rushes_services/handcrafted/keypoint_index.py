"""Finds the keypoint frames that hold an object, among all that have been stored."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, islice, takewhile

import numpy as np

from rushes.features.devices import cores
from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.matching import place
from rushes.objects.shortlist import Probe
from rushes.objects.template import Template
from rushes.objects.tracking import Sighting
from rushes.store.catalog.records import WHOLE, State
from rushes.store.inverted import InvertedFile, Segment
from rushes_services.handcrafted.keypoint_store import KeypointStore
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import HANDCRAFTED

THREADS = min(cores(), 8)

_PATIENCE = 24  # keypoint frames in a row that do not hold it
_MOST_RANKED = 20_000  # keypoint frames

Place = tuple[str, int]  # a folder of keypoints, and a keypoint frame's number in it


class Corpus:
    """The videos that one search looks in."""

    def __init__(self, runs: Mapping[str, list[str]], segments: Sequence[Segment]) -> None:
        """`runs` are by their folder of keypoints. The segments may hold other folders too."""
        self.runs = runs
        masks = ((one, np.array([piece.source in runs for piece in one.pieces])) for one in segments)
        self._segments = [(one, mask.repeat(np.diff(one.starts))) for one, mask in masks if mask.any()]

    def ranked(self, templates: Sequence[Template]) -> Iterator[Place]:
        """The keypoint frames that may hold any of the templates, likeliest first."""
        postings = [segment.postings for segment, _ in self._segments]
        wanted = [mask for _, mask in self._segments]
        votes: defaultdict[tuple[int, int], float] = defaultdict(float)
        with ThreadPoolExecutor(THREADS) as pool:
            for probe in map(Probe, templates):
                for at, (keypoint_frames, own) in enumerate(pool.map(probe.votes, postings, wanted)):
                    best = np.argsort(-own)[: max(_MOST_RANKED // len(postings), 2000)]
                    for keypoint_frame, vote in zip(keypoint_frames[best].tolist(), own[best].tolist(), strict=True):
                        votes[at, keypoint_frame] = max(votes[at, keypoint_frame], vote)
        return (
            self._segments[at][0].frame(keypoint_frame)
            for at, keypoint_frame in sorted(votes, key=lambda key: -votes[key])
        )


class KeypointIndex:
    def __init__(self, app: AppContext) -> None:
        self._runs, self.stored = app.catalog.runs, KeypointStore(app.blobs)
        self._inverted = InvertedFile(app.settings.data / "keypoints-1")  # The number rises with the codebook.

    def refresh(self) -> tuple[dict[str, list[str]], list[Segment]]:
        """The runs of each folder of keypoints, and the segments that hold those."""
        runs = self._runs.finished_folders(HANDCRAFTED.name)
        return runs, self._inverted.covering(runs.keys(), lambda folder: iter(self.stored.segments(folder)))

    def among(self, run_ids: Collection[str] | None) -> Corpus:
        """Some runs, or all."""
        if run_ids is not None and len(run_ids) <= 1:
            return self._alone(run_ids)
        runs, segments = self.refresh()
        if run_ids is not None:
            runs = {folder: named for folder, own in runs.items() if (named := [one for one in own if one in run_ids])}
        return Corpus(runs, segments)

    def _alone(self, run_ids: Collection[str]) -> Corpus:
        """Each new video is searched for every saved object and profile, so this reads nothing of any other."""
        for run in map(self._runs.get, run_ids):
            folder = run.folders.get(HANDCRAFTED.name) if run and run.state is not State.RETIRED else None
            if run and folder and WHOLE in self._runs.chunks_done(run, HANDCRAFTED.name):
                return Corpus({folder: [run.id]}, self.stored.whole(folder))
        return Corpus({}, [])

    def sightings(
        self,
        templates: Sequence[Template],
        haystack: Corpus,
        passed_over: Callable[[str, KeypointFrame], bool] = lambda folder, keypoint_frame: False,
        patience: int = _PATIENCE,
        reach: int | None = None,
    ) -> Iterator[tuple[str, list[Sighting]]]:
        """Each run of keypoint frames in a shot that hold it, likeliest first, with their folder.

        `reach` limits how many keypoint frames a run may have on each side of its likeliest.
        """
        tried: dict[Place, Sighting | None] = {}
        taken: set[Place] = set()

        def sight(where: Place) -> Sighting | None:
            if where not in tried:
                tried[where] = None
                with suppress(FileNotFoundError):  # Its video has just been swept.
                    seen = self.stored.keypoints(
                        where[0], keypoint_frame := self.stored.keypoint_frames(where[0])[where[1]]
                    )
                    found = (Sighting(keypoint_frame, one, placed) for one in templates if (placed := place(one, seen)))
                    tried[where] = max(found, key=lambda one: one.placement.inliers, default=None)
            return tried[where]

        def is_wanted(where: Place) -> bool:
            with suppress(FileNotFoundError):
                return not passed_over(where[0], self.stored.keypoint_frames(where[0])[where[1]])
            return False

        def beside(folder: str, number: int, step: int) -> list[int]:
            every = self.stored.keypoint_frames(folder)
            in_shot = takewhile(
                lambda n: 0 <= n < len(every) and every[n].shot == every[number].shot, count(number + step, step)
            )
            return list(takewhile(lambda n: (folder, n) not in taken and sight((folder, n)), islice(in_shot, reach)))

        ranked, misses = filter(is_wanted, haystack.ranked(templates)), 0
        with ThreadPoolExecutor(THREADS) as pool:
            while misses < patience and (some := list(islice(ranked, 2 * THREADS))):
                for (folder, number), found in zip(some, list(pool.map(sight, some)), strict=True):
                    misses = 0 if found else misses + 1
                    if found and (folder, number) not in taken:
                        numbers = [*reversed(beside(folder, number, -1)), number, *beside(folder, number, 1)]
                        taken.update((folder, one) for one in numbers)
                        yield folder, [own for one in numbers if (own := tried[folder, one])]
