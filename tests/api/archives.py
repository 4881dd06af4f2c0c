"""Made-up libraries that are large enough for every limit of a search to bite. They have rows, and no media."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import numpy as np
from sqlalchemy import insert, select

from rushes.concepts.margins import unit
from rushes.features.registry import DEFAULT_ENCODER
from rushes.store.catalog import schema
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import WHOLE, JobState
from rushes.store.catalog.rows import field_digest, to_json
from rushes.store.index.keyframes import Points
from rushes.text.names import name_terms
from rushes.text.passages import PlacedPassage, passages
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.detectors import DetectorSummary, Kind
from rushes.types.hits import KeyframeRecord, SegmentHit, Still
from rushes.types.outline import Outline, Segment
from rushes.types.search import View
from rushes.v1.editing_pb2 import Card, Item
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import product_key
from rushes_services.pipeline.stages import DCNN, DECODE, STRUCTURE

DURATION = 100.0  # seconds, of each video
CONCEPT, EVENT = "our studio", "town hall"  # the trained detectors


@dataclass(frozen=True)
class Programme:
    """One made-up video. All else about it follows from its number."""

    number: int
    desks: tuple[str, ...]  # Its path, title and fields all name these.
    day: date
    loud: bool = False  # It matches every query better than those that are not.
    serving: bool = True  # If not, only its rows are left.

    @property
    def id(self):
        return f"{(self.number + 1) * 0x9E3779B97F4A7C15 % 2**64:016x}"

    def folder(self, stage):
        return f"videos/{self.id}/{stage}-{self.id}"

    @property
    def shots(self):
        """Most last 4 s. One video in 25 of the quiet ones ends with a long shot."""
        count = 6 if self.loud else 1 + self.number % 2
        edges = [4.0 * shot for shot in range(count + 1)]
        edges += [edges[-1] + 30] if self.number % 25 == 0 and not self.loud else []
        return list(pairwise(edges))

    def entry(self, start, end):
        keyframe = f"{self.folder(DECODE.name)}/{round((start + 0.5) * 1e6):012}.jpg"
        return KeyframeRecord(self.id, self.id, keyframe, start + 0.5, "", start, end, "")

    def range_of_event(self, start, end):
        entry = self.entry(start, end)
        return replace(SegmentHit.of(entry), evidence=(Still(entry.keyframe, entry.time, ""),))


class Maker:
    """Makes libraries whose catalog rows are modelled on those of a real video, and whose models are a rig's."""

    def __init__(self, rig, video_id, text_vector, picture_vector):
        self._rig, self._text, self._picture = rig, text_vector, picture_vector
        with rig.app.catalog.database.reading() as connection:
            self._video = connection.execute(select(schema.videos).filter_by(id=video_id)).mappings().one()
            self._source = connection.execute(select(schema.sources).filter_by(video_id=video_id)).mappings().one()
            self._run = connection.execute(select(schema.runs).filter_by(video_id=video_id)).mappings().one()

    @contextmanager
    def library(self, folder, programmes, **settings):
        app = AppContext(self._rig.app.settings.model_copy(update={"data": folder, **settings}), self._rig.bus)
        app.catalog.database.migrate()
        app.peers = self._rig.app.peers
        self.catalogue(app, [one for one in programmes if one.serving])
        self._detect(app, programmes)
        app.index.put([self._points(one) for one in programmes])
        app.texts.put([placed for one in programmes for placed in _said(one)])
        yield app
        app.catalog.database.close()

    def catalogue(self, app, programmes):
        tables = schema.videos, schema.sources, schema.runs, schema.fields, schema.steps, schema.changes, schema.items
        rows = {table: [] for table in tables}
        for one in programmes:
            for table, row in self._rows(one):
                rows[table].append(row)
            if one.number % 25 == 0:  # The others have no scenes yet, and keep their shots.
                scenes = (Segment(0, one.shots[-1][0], 0.5), Segment(one.shots[-1][0], DURATION, None))
                key = product_key(STRUCTURE, one.folder(STRUCTURE.name), WHOLE)
                app.blobs.put(key, STRUCTURE.product.encode(Outline(scenes, scenes)))
                rows[schema.steps].append({"folder": one.folder(STRUCTURE.name), "chunk": WHOLE})
        with app.catalog.database.writing() as connection:
            for table in tables:
                connection.execute(insert(table), rows[table])

    def _rows(self, one):
        title = " ".join([*one.desks, "harbour" if one.loud or one.number % 40 == 0 else "news"])
        ids = dict.fromkeys(("id", "fingerprint", "run_id", "serving_run_id"), one.id)
        described = {"title": title, "file_date": one.day, "date": one.day}
        described |= dict.fromkeys(("terms", "title_terms"), f" {title} ")
        yield schema.videos, {**self._video, **ids, **described, "number": 100 + one.number}
        path = f"/{'/'.join(one.desks)}/{one.id}.mxf"
        named = {"path": path, "name_terms": name_terms([title, path])}
        yield schema.sources, {**self._source, "number": 100 + one.number, "video_id": one.id} | named
        info = self._run["facts"] | {"keyframes": len(one.shots), "duration": DURATION, "poster": 0.5}
        folders = {stage: one.folder(stage) for stage in (*self._run["folders"], STRUCTURE.name)}
        own = {"id": one.id, "video_id": one.id, "facts": info, "duration": DURATION, "folders": folders}
        yield schema.runs, {**self._run, **own}
        for desk in one.desks:
            yield schema.fields, {"video_id": one.id, "name": desk, "value": "y", "digest": field_digest(desk, "y")}
        yield schema.steps, {"folder": one.folder(DCNN.name), "chunk": 0}
        if one.loud or one.number % 30 == 0:
            change = {"number": 100 + one.number, "video_id": one.id, "author": "", "time": 0, "summary": ""}
            yield schema.changes, change | {"undoes": 0}
            card = {"kind": "card", "body": Item(card=Card(title="Lighthouse")).SerializeToString()}
            times = {"start": 0 if one.loud else 1, "end": 3}
            keys = {"video_id": one.id, "id": "a", "terms": " lighthouse ", "revision": change["number"]}
            yield schema.items, card | times | keys

    def _points(self, one):
        chance, count = np.random.default_rng(one.number), len(one.shots)
        noise = unit(chance.standard_normal((count, len(self._picture))))
        spread = chance.uniform(0.3, 0.4, (count, 1)) if one.loud else chance.uniform(0.45, 0.95, (count, 1))
        margins = chance.uniform(0.06, 0.1, count) if one.loud else chance.uniform(-0.06, 0.05, count)
        vectors = unit(self._picture + spread * noise)
        par = (vectors @ self._text - margins).astype(np.float32)
        entries = [one.entry(*shot) for shot in one.shots]
        search = DEFAULT_ENCODER.calibration.search  # A search by video is to see the same margins.
        usual, weight = search.usual_passage_background, search.passage_background_weight
        background = {View.ALONE: par, View.IN_CONTEXT: usual + (par - usual) / weight}
        return Points(entries, dict.fromkeys(View, vectors), background)

    def _detect(self, app, programmes):
        with app.catalog.database.writing() as connection:
            for number, (kind, name) in enumerate({Kind.CONCEPT: CONCEPT, Kind.EVENT: EVENT}.items(), 1):
                job = {"number": number, "key": kind.value, "state": JobState.DONE, "kind": kind, "switches": {}}
                job |= dict.fromkeys(("progress", "attempts", "created", "touched"), 0) | {"step": "", "error": ""}
                connection.execute(insert(schema.jobs), job)
                summary = to_json(DetectorSummary(name, 0, 9, 9, 0, 1, 1, ()))
                detector = {"name_folded": name, "version": number, "encoder": app.settings.model, "active": True}
                connection.execute(insert(schema.detectors), detector | {"summary": summary})
        entries, scores, occurrences = [], [], {}
        for one in programmes:
            chance = np.random.default_rng([one.number, 1])
            spans = [(2.0 * at, 2.0 * at + 2) for at in range(45)] if one.loud else one.shots
            low, high = (0.9, 1) if one.loud else (0.2, 0.9)
            entries += [one.entry(*span) for span in spans]
            scores += chance.uniform(low, high, len(spans)).tolist()
            found = [Occurrence(EVENT, chance.uniform(low, high), one.range_of_event(*shot)) for shot in one.shots]
            occurrences[one.folder(DCNN.name)] = found
        app.detections.put(Kind.CONCEPT.value, entries, np.array(scores, np.float32)[:, None])
        app.catalog.occurrences.put(Kind.EVENT.value, occurrences)


def _said(one):
    """A loud video says it briefly. A long shot has it on four tracks, drawn out, and among more words."""
    if not one.loud and one.number % 25:
        return
    start, _ = one.shots[-1]
    line = Annotation(start, start + 2, "the flood defences")
    if not one.loud:
        line = replace(line, end=start + 20, text=f"{line.text} are to be built again before the winter")
    tracks = [Track(TrackName.SUBTITLE, (line,), "en", name) for name in "abcd"]
    for passage in passages(tracks[:1] if one.loud else tracks):
        yield PlacedPassage(one.id, one.id, one.folder(DECODE.name), "25", "00:00:00:00", [start + 0.5], passage)
