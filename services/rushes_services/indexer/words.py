"""Puts the text of a video's searchable tracks in the index, with the passages that the stage `meaning` embedded."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.store.index.meanings import MeaningRow
from rushes.structure.description.sentences import without_marks
from rushes.text.passages import Passage, PlacedPassage, passages
from rushes.types.annotations import Track
from rushes.types.hits import Quote, SegmentHit, keyframe_key
from rushes.types.meaning import EmbeddedPassage
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of, whole
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.pipeline.stages import DECODE, MEANING, SEARCHED_TRACKS, TRACKS, WORDS
from rushes_services.pipeline.work import Result, Task


class Words:
    def __init__(self, app: AppContext) -> None:
        self._app = app

    def process(self, tasks: Sequence[Task]) -> Iterator[Result[None]]:
        # The editions are read before the words, so that no passage passes for newer than it is.
        due, editions = list(tasks), self._editions(tasks)
        while due:
            self._write(due, editions)
            # A worker that was held up may just have put old words in the place of corrected ones.
            written, editions = editions, self._editions(due)
            due = [task for task in due if editions.get(task.run.id) not in (None, written.get(task.run.id))]
        return (Result(task, None) for task in tasks)

    def _editions(self, tasks: Sequence[Task]) -> dict[str, int]:
        """Return the number of the latest correction, for each run whose video has had any."""
        changes = self._app.catalog.refreshes.latest_changes(WORDS.name, [task.run.video_id for task in tasks])
        return {task.run.id: changes[task.run.video_id] for task in tasks if task.run.video_id in changes}

    def _write(self, tasks: Sequence[Task], all_editions: Mapping[str, int]) -> None:
        editions = {task.run.id: all_editions[task.run.id] for task in tasks if task.run.id in all_editions}
        rows = [self._rows(task, editions.get(task.run.id, 0)) for task in tasks]
        self._app.texts.put([row for by_terms, _ in rows for row in by_terms], editions)
        self._app.meanings.put([row for _, by_meaning in rows for row in by_meaning], replacing=editions)

    def _rows(self, task: Task, edition: int) -> tuple[list[PlacedPassage], list[MeaningRow]]:
        """Return a run's rows for the search by terms, and for the search by meaning."""
        task.checkpoint()
        run = task.run
        assert run.info is not None
        tracks = tracks_of(self._app, run, SEARCHED_TRACKS)
        all_passages = passages_of(tracks)
        embedded = self._embedded(run, tracks, edition) if all_passages else []
        self._app.catalog.runs.note_passages(run.id, len(all_passages) + len(embedded))
        if not all_passages:
            return [], []
        shots = [shot for shot in shots_of(self._app, run) if shot.keyframes]
        by_terms = [placed(run, shots, passage) for passage in all_passages]
        by_meaning = [MeaningRow(passage, list(_hits(run, shots, passage))) for passage in embedded]
        return by_terms, by_meaning

    def _embedded(self, run: Run, tracks: Sequence[Track], edition: int) -> Sequence[EmbeddedPassage]:
        """Return a run's embedded passages. Until they take in a correction, none quotes words that it removed."""
        embedded = whole(self._app, run, MEANING)
        if embedded is None or embedded.model != self._app.settings.passage_model:
            return []
        if embedded.edition >= edition:
            return embedded.passages
        words = " ".join(without_marks(line.text) for track in tracks for line in track.annotations)
        return [passage for passage in embedded.passages if all(each.text in words for each in passage.sentences)]


def passages_of(tracks: Sequence[Track]) -> list[Passage]:
    return list(passages(tracks, standalone=[name for name, spec in TRACKS.items() if not spec.is_prose]))


def placed(run: Run, shots: Sequence[Shot], passage: Passage) -> PlacedPassage:
    """Return a passage with what is needed to show its hits. The `shots` are those that have keyframes."""
    assert run.info is not None
    video = run.id, run.video_id, run.folders[DECODE.name], str(run.info.frame_rate), run.info.start_timecode
    return PlacedPassage(*video, _stills(shots, passage), passage)


def _hits(run: Run, shots: Sequence[Shot], passage: EmbeddedPassage) -> Iterator[SegmentHit]:
    """Yield, for each of a passage's sentences, the hit that has the passage's range and opens on that sentence."""
    assert run.info is not None
    timecode = run.info.timecode

    def on_a_frame(time: float) -> float:
        return float(round(time * timecode.rate) / timecode.rate)

    start = on_a_frame(passage.sentences[0].start)
    end = on_a_frame(min(max(sentence.end for sentence in passage.sentences), run.info.duration))
    end = max(end, on_a_frame(passage.sentences[-1].start + 1 / timecode.rate))
    for sentence in passage.sentences:
        opening = on_a_frame(sentence.start)
        quote = Quote(
            passage.source,
            opening,
            min(on_a_frame(sentence.end), end),
            timecode.at(opening),
            sentence.text,
            highlights=(),
            language=passage.language,
            track=passage.origin,
        )
        time = _still(shots, sentence.start, sentence.end) if shots else opening
        yield SegmentHit(
            run_id=run.id,
            video_id=run.video_id,
            keyframe=keyframe_key(run.folders[DECODE.name], time) if shots else "",
            time=time,
            timecode=timecode.at(time),
            start=start,
            end=end,
            start_timecode=timecode.at(start),
            words=(quote,),
            sources=(passage.source,),
        )


def _stills(shots: Sequence[Shot], passage: Passage) -> list[float]:
    """Return the time of a keyframe for each timed piece of a passage, or none if the video has no keyframes."""
    if not shots:
        return []
    return [_still(shots, start, end) for start, end in zip(passage.starts, passage.ends, strict=True)]


def _still(shots: Sequence[Shot], start: float, end: float) -> float:
    """Return the nearest keyframe of the shot in which a piece of text gets going."""
    time = min(start + 1, (start + end) / 2)
    shot = shots[max(bisect_right(shots, time, key=lambda shot: shot.start) - 1, 0)]
    return nearest(shot.keyframes, time, start, end)
