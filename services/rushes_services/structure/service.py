import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import get_args

import grpc
import numpy as np
from PIL import Image

from rushes.errors import InvalidArgumentError
from rushes.features.checkpoint import download
from rushes.features.registry import encoder_spec
from rushes.segment.cues import CueKind
from rushes.store.catalog.records import WHOLE, Run
from rushes.structure.description.pictures import titled_by_pictures
from rushes.structure.embeddings import with_embeddings
from rushes.structure.narration import Narration
from rushes.structure.outline import outline
from rushes.structure.storyboard import Storyboard, colours
from rushes.structure.subjects import informative_tracks, with_subjects
from rushes.types.annotations import TrackName, main_tracks
from rushes.types.arrays import Floats
from rushes.types.outline import Basis, Outline
from rushes.v1 import stages_pb2, stages_pb2_grpc, video_pb2
from rushes.words import entities
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.results import tracks_of
from rushes_services.pipeline.service import Lazy, Service
from rushes_services.pipeline.shots import cues_of
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, MEANING, SPEAKERS, STRUCTURE, WORD_TRACKS
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform import metrics
from rushes_services.structure.meaning import Meaning
from rushes_services.structure.memo import Memo
from rushes_services.structure.profiles import match_profiles
from rushes_services.structure.speakers import Speakers
from rushes_services.structure.text_models import embedder, name_finder
from rushes_services.wire import outlines

_READERS = 8
_CACHED_PALETTES = 8192  # those of a long programme, whose outline is made again after each correction


class Structure(stages_pb2_grpc.StructureServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        # Neither model is loaded until a video has words.
        self._tagger = Lazy(lambda: entities.EntityTagger(download(app.settings.entity_model, entities.FILES)))
        self._palette = lru_cache(_CACHED_PALETTES)(lambda key: colours(Image.open(io.BytesIO(app.blobs.get(key)))))

    def load_model(self) -> None:
        if self._app.settings.entity_model != "none":
            self._tagger()
        if self._app.settings.passage_model != "none":
            self._app.passage_encoder()

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Outline]]:
        for task in tasks:
            memo = Memo(self._app.blobs, task.run, STRUCTURE)
            result = self._outline(task.run, memo, task.checkpoint)
            memo.save()
            metrics.OUTLINES.labels(result.basis).inc()
            yield Result(task, result)

    def OutlineVideo(self, request: stages_pb2.OutlineVideoRequest, _: grpc.ServicerContext) -> video_pb2.Outline:
        run = self._app.catalog.videos.get(request.video, self._app.caller_scope()).serving
        if not run or CASCADE.name not in self._app.catalog.runs.stages_done(run, WHOLE):
            raise InvalidArgumentError(f"{request.video} is not indexed yet. Try again when it is.")
        memo = Memo(self._app.blobs, run, STRUCTURE)
        return outlines.message(self._app, run, self._outline(run, memo, lambda: None))

    def _outline(self, run: Run, memo: Memo, checkpoint: Callable[[], None]) -> Outline:
        assert run.info is not None
        board = self._storyboard(run, checkpoint)
        tracks = main_tracks(tracks_of(self._app, run, (*WORD_TRACKS, TrackName.FURNITURE)))
        embed = embedder(self._app, memo, checkpoint)
        narration = Narration(informative_tracks(tracks, run.info.duration), embed)
        result = outline(board, run.info.duration, match_profiles(self._app, run, board, checkpoint), narration)
        cues = cues_of(self._app, run)
        titles = [(cue.start, cue.end) for cue in cues if cue.kind in (CueKind.SLATE, CueKind.CREDITS)]
        find_names = name_finder(self._app.settings.entity_model, self._tagger, memo, checkpoint)
        if embed:
            result = with_embeddings(result, tracks, embed, self._app.settings.passage_model)
        result = with_subjects(replace(result, titles=tuple(titles)), tracks, find_names, embed)
        return titled_by_pictures(result, board)

    def _storyboard(self, run: Run, checkpoint: Callable[[], None]) -> Storyboard:
        outputs = Outputs(self._app.blobs, run)
        shots, tags, embeddings = [], [], []
        palettes: list[Floats] = []
        with ThreadPoolExecutor(_READERS) as pool:
            for number in sorted(self._app.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}):
                checkpoint()
                chunk = outputs.read(DECODE, number)
                for shot, shot_tags in zip(chunk.shots, outputs.read(CASCADE, number).tags, strict=True):
                    if shot.keyframes:
                        shots.append(shot)
                        tags.append(shot_tags)
                embeddings += list(outputs.read(DCNN, number))
                palettes += pool.map(self._palette, map(outputs.keyframe_key, chunk.keyframes))
        calibration = encoder_spec(run.recipe.model).calibration.structure
        return Storyboard(shots, np.array(embeddings), np.array(palettes), tags, calibration)


def build(app: AppContext) -> Service:
    structure = Structure(app)
    for basis in get_args(Basis):
        metrics.OUTLINES.labels(basis)
    return Service(
        servicers=[structure], workers={STRUCTURE: structure, MEANING: Meaning(app), SPEAKERS: Speakers(app)}
    )
