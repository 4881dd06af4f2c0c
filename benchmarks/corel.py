"""Corel's photos as a library, as labels, and as features. All that is slow to make is kept in the work folder."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Bench
from rushes.detect.features import Feature
from rushes.types.arrays import Floats
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import DCNN
from rushes_services.platform.settings import Settings


@dataclass(frozen=True)
class Photos:
    paths: list[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, place: int) -> Image.Image:
        return Image.open(self.paths[place])


class Corel:
    """Arrays have the training photos first, and then the test photos."""

    def __init__(self, bench: Bench) -> None:
        self.folder, self._bench = bench.data / "corel", bench
        train, test = (self._shown(self.folder / name) for name in ("train.csv", "test.csv"))
        self.concepts = sorted(set().union(*train.values()) - {""})
        self.paths = [*train, *test]
        self.train, self.test = slice(len(train)), slice(len(train), None)
        self.labels = np.array([[c in shown for c in self.concepts] for shown in (train | test).values()], np.float32)

    @cached_property
    def library(self) -> Path:
        """With no detector in it. Train in a copy."""
        return self._bench.indexed("corel")

    def features(self, feature: Feature) -> Floats:
        return self.kept(feature.name, lambda: self._describe(feature))

    def kept(self, name: str, make: Callable[[], Floats]) -> Floats:
        path = self._bench.work / "corel" / f"{name.replace('/', '-')}.npy"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            np.save(path, make())
        return np.asarray(np.load(path))

    def _describe(self, feature: Feature) -> Floats:
        if feature.kind == "handcrafted":
            return feature.handcrafted().fit(Photos(self.paths[self.train])).transform(Photos(self.paths))
        if feature.kind == "network":
            return feature.pretrained().transform(Photos(self.paths))
        app = AppContext(Settings(data=self.library))
        runs = (app.catalog.videos.get(str(path)).run for path in self.paths)
        return np.concatenate([Outputs(app.blobs, run).read(DCNN, 0) for run in runs])

    def _shown(self, table: Path) -> dict[Path, set[str]]:
        shown = defaultdict(set)
        with table.open() as file:
            for row in csv.DictReader(file):
                shown[self.folder / row["file"]].add(row["concept"])
        return shown
