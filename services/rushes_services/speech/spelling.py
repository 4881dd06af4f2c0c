"""Runs the stage that respells a transcript's names. Its product holds only the lines that it changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rushes.words.spelling import KnownNames, outline_of, possible_names, respelt_lines
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.results import stored_tracks
from rushes_services.pipeline.stages import OCR, SPEECH
from rushes_services.pipeline.work import Result, Task


class Spelling:
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._vocabulary_terms = lru_cache(1)(self._read_vocabulary_terms)

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[Annotations]]:
        return (Result(task, self._respelt(task)) for task in tasks)

    def _respelt(self, task: Task) -> Annotations:
        catalog = self._app.catalog
        heard = stored_tracks(self._app, task.run, SPEECH)
        videos = catalog.videos.get_many([task.run.video_id])
        if not (heard and videos):
            return Annotations()
        task.checkpoint()
        metadata = videos[0].metadata
        concept_names = [name for concept in catalog.concepts.all() for name in (concept.name, *concept.synonyms)]
        names = KnownNames(
            metadata=[metadata.title, *metadata.fields.values()],
            screen=stored_tracks(self._app, task.run, OCR) if OCR.name in task.done else (),
            labels=[*concept_names, *self._labels_near(possible_names(heard))],
        )
        changed = [replace(track, annotations=tuple(respelt_lines(track, names))) for track in heard]
        return Annotations(tuple(track for track in changed if track.annotations))

    def _labels_near(self, heard_terms: set[str]) -> list[str]:
        """Return the vocabularies' labels that have one of these terms, or one that sounds like it."""
        vocabularies = self._app.catalog.vocabularies
        by_outline = self._vocabulary_terms(vocabularies.editions())
        alike = {known for heard in heard_terms for known in by_outline.get(outline_of(heard), ())}
        return vocabularies.labels_with(alike)

    def _read_vocabulary_terms(self, editions: tuple[int, ...]) -> dict[str, list[str]]:
        by_outline = defaultdict(list)
        for known in self._app.catalog.vocabularies.terms_of(editions):
            by_outline[outline_of(known)].append(known)
        return by_outline
