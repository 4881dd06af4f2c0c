"""Embeds parts of each keyframe, by which a search scores its first hits again."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from rushes.concepts.margins import background_similarity
from rushes.features.crops import CROPS_PER_KEYFRAME, crops
from rushes.features.encoders import ImageEncoder
from rushes.types.arrays import Vectors
from rushes_services.dcnn.keyframes import keyframe_pictures
from rushes_services.peers.concepts import embedded_concepts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.shots import shots_of
from rushes_services.pipeline.work import Result, Task
from rushes_services.wire import messages


class CropsWorker:
    """Its product has the shape (keyframes, crops, d + 1). A crop's last value is its background similarity."""

    def __init__(self, app: AppContext, encoder: Callable[[], ImageEncoder]) -> None:
        self._app = app
        self._encoder = encoder
        self._reference_bank = Lazy(self._fetch_reference_bank)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Vectors]]:
        for task in tasks:
            task.require_model(self._app.settings.model)
        bank = self._reference_bank()
        width = bank.shape[1]
        keyframes = {
            task: [time for shot in shots_of(self._app, task.run) for time in shot.keyframes] for task in tasks
        }
        stream = self._encoder().stream(crop for picture in keyframe_pictures(keyframes) for crop in crops(picture))
        for task in tasks:
            count = CROPS_PER_KEYFRAME * len(keyframes[task])
            vectors = np.array(list(islice(stream, count)), np.float32).reshape(-1, width)
            with_background = np.column_stack([vectors, background_similarity(vectors @ bank.T)])
            yield Result(task, with_background.reshape(-1, CROPS_PER_KEYFRAME, width + 1))

    def load_model(self) -> ImageEncoder:
        return self._encoder()

    def _fetch_reference_bank(self) -> Vectors:
        concepts = embedded_concepts(self._app)
        return messages.vectors([concept.embedding for concept in concepts if concept.yardstick])
