"""Pins the stored formats. A sample or a name here changes only to gain a field, or with a format's new version."""

import doctest
import json
import re
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from safetensors.numpy import load

from rushes import storage, store
from rushes.detect.evaluation import JudgedExamples
from rushes.detect.marks import LabelChange
from rushes.learn.stacking import MLkNN
from rushes.store.backups import Summary
from rushes.store.catalog.announcements import Announcement
from rushes.store.catalog.edits import Content
from rushes.store.catalog.history import Notes
from rushes.store.catalog.matches import Finding, Match
from rushes.store.catalog.records import Fallback, Recipe
from rushes.store.catalog.reuses import Reuse
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.index.bookmark import Bookmark
from rushes.store.inverted import Piece
from rushes.store.sketch import Sketch
from rushes.types import stored as stored_module
from rushes.types.concepts import Concept
from rushes.types.detectors import DetectorSummary
from rushes.types.hits import SegmentHit
from rushes.types.meaning import EmbeddedPassages
from rushes.types.media import MediaInfo
from rushes.types.outline import Outline
from rushes.types.postings import Postings
from rushes.types.stored import from_fields, json_adapter, schema_nodes, stored, stored_names, to_fields
from rushes_services.pipeline.model_store import EventTrainingSpec, TrainingSpec
from rushes_services.pipeline.products import (
    Annotations,
    Chunk,
    Json,
    KeypointFrames,
    ModelScores,
    Playback,
    Scores,
    Turns,
)
from rushes_services.structure.memo import Answers

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).with_name("stored")

JSON_FORMATS = {
    "announcement": Announcement,
    "answers": Answers,
    "backup": Summary,
    "bookmark": Bookmark,
    "change-notes": Notes,
    "chunk": Chunk,
    "concept": Concept,
    "detector-summary": DetectorSummary,
    "edited-item": Content,
    "embedded-passages": EmbeddedPassages,
    "event-order": EventTrainingSpec,
    "fallback": Fallback,
    "file-sketch": Sketch,
    "judged-examples": JudgedExamples,
    "keypoint-frames": KeypointFrames,
    "label-change": LabelChange,
    "match": Finding,
    "match-delivery": Match,
    "media-info": MediaInfo,
    "model-scores": ModelScores,
    "occurrence": SegmentHit,
    "outline": Outline,
    "playback": Playback,
    "recipe": Recipe,
    "reuse": Reuse,
    "scores": Scores,
    "text": Annotations,
    "training-order": TrainingSpec,
    "turns": Turns,
}

# The values of each enumeration within those formats.
ENUMERATIONS = {
    "agsda agsda-mtl linear-svm kernel-svm logistic-bag lasso-mtl amtl cmtl",
    "all visual title",
    "banner voice editor",
    "black bars slate credits freeze",
    "cascade late-fusion pruned-fusion",
    "concept event object",
    "cut dissolve fade wipe",
    "fast full",
    "live fresh backfill",
    "channel file call",
    "recording ended complete",
    "fused concepts embedding",
    "hausdorff l2 frobenius l-inf max",
    "indexing ready partial blocked failed no_media retired",
    "intersection cosine kullback chi2 euclidean",
    "master model",
    "metadata card camera header modified uploaded none",
    "none lp ppt tied-lp clr ml-knn",
    "profile stories bumper anchor scenes",
    "progressive upper lower",
    "searchable complete failed blocked",
    "waiting running done warning blocked failed",
}

INPUTS, OUTPUTS = "n_features_in_ feature_names_in_ ", "multilabel_ classes_"
MODEL_FIELDS = {
    "AppearanceFeedback": "machine neighbours neighbour_scores",
    "CalibratedLabelRanking": "C pairs_ machine_ " + INPUTS + OUTPUTS,
    "ChannelPCA": "components channels mean_ components_ " + INPUTS,
    "Codebook": "reductions mixtures",
    "EventModel": "events words yardstick first second gates",
    "Feature": "name fitted",
    "FisherVector": "words random_state weights_ means_ variances_ " + INPUTS,
    "HandcraftedFeatures": "descriptor colour encoding components by_channel words length random_state "
    "pca_ codebook_ projection_",
    "Judge": "machine scales trust centres floors",
    "KeypointCodebook": "mean axes step words planes",
    "LabelPowerset": "least most_sets C tol sets_ machine_ " + INPUTS + OUTPUTS,
    "MLkNN": "neighbours smoothing samples_ labels_ neighbours_ table_ " + INPUTS + OUTPUTS,
    "Machine": "centre weights bias support gamma",
    "Model": "concepts stages plans refinement",
    "Names": "vectors yardstick",
    "Plan": "stages thresholds",
    "RandomProjection": "components terms random_state inputs_ weights_ " + INPUTS,
    "Refinement": "bars pulls stacker share",
    "Stage": "name features machines names trust",
    "TiedPowerset": "sharpness popularity most_sets sets_ bias_ " + INPUTS + OUTPUTS,
    "VLAD": "words random_state words_ " + INPUTS,
    "Words": "vector concepts concept_vectors bars weights distance share shift feedback",
}


def nodes(kind):
    schemas = [json_adapter(cls).core_schema for cls in JSON_FORMATS.values()]
    return [node for node in schema_nodes(schemas) if node.get("type") == kind]


@pytest.mark.parametrize("name", JSON_FORMATS)
def test_a_stored_sample_is_read_and_written_again_byte_for_byte(name):
    """Every field of a sample is set, so one that is gained, lost or renamed changes what is written."""
    sample, cls = (SAMPLES / f"{name}.json").read_bytes().strip(), JSON_FORMATS[name]
    assert Json(cls).encode(Json(cls).decode(sample)) == sample
    assert to_json(from_json(cls, json.loads(sample))) == json.loads(sample)


def test_enumerations_keep_their_stored_values():
    values = [[member.value for member in node["members"]] for node in nodes("enum")]
    values += [node["expected"] for node in nodes("literal")]
    assert {" ".join(names) for names in values} == ENUMERATIONS


def test_each_model_class_keeps_its_tag_and_fields():
    declared = {tag: set(stored_names(resolve_name(path)).values()) for tag, path in storage.CLASSES.items()}
    assert declared == {tag: set(names.split()) for tag, names in MODEL_FIELDS.items()}


def test_the_keypoint_cache_keeps_its_fields():
    assert list(stored_names(Piece).values()) == ["source", "first", "count"]
    assert list(stored_names(Postings).values()) == ["starts", "signatures", "owners"]


def test_every_stored_class_is_pinned_here():
    pinned = {node["cls"] for node in nodes("dataclass")} | set(map(resolve_name, storage.CLASSES.values()))
    sources = [*ROOT.glob("libs/rushes/**/*.py"), *ROOT.glob("services/rushes_services/**/*.py")]
    declared = sum(path.read_text().count("\n@stored(") for path in sources)
    assert declared == len(pinned | {Piece, Postings}), "Add a sample of the new format to JSON_FORMATS."


@pytest.mark.parametrize(
    "path",
    [
        "tests/detect/stored/format-1.safetensors",
        "tests/events/stored/format-1.safetensors",
        "libs/rushes/features/motion/codebook.safetensors",
        "libs/rushes/objects/codebook.safetensors",
    ],
)
def test_a_model_file_is_read_and_written_again_byte_for_byte(path):
    data = (ROOT / path).read_bytes()
    assert storage.pack(storage.unpack(data)) == data


def test_a_renamed_attribute_keeps_its_stored_name():
    @stored("time", par="background")
    @dataclass(frozen=True)
    class Keyframe:
        time: float
        background: float

    fields = {"time": 1.0, "par": 0.5}
    assert to_json(Keyframe(1.0, 0.5)) == to_fields(Keyframe(1.0, 0.5)) == fields
    assert from_json(Keyframe, fields) == from_fields(Keyframe, fields) == Keyframe(1.0, 0.5)
    outcome = doctest.testmod(stored_module)
    assert outcome.attempted
    assert not outcome.failed


def test_a_dataclass_whose_fields_differ_from_its_format_cannot_be_defined():
    with pytest.raises(TypeError, match="differ in background, par"):

        @stored("time par")
        @dataclass
        class Keyframe:
            time: float
            background: float


def test_a_format_cannot_hold_a_class_with_no_stored_names():
    @dataclass
    class Inner:
        time: float

    @stored("parts")
    @dataclass
    class Outer:
        parts: tuple[Inner, ...]

    with pytest.raises(TypeError, match="Inner cannot be stored"):
        to_json(Outer(()))


def test_an_estimator_with_an_unlisted_attribute_is_not_stored():
    model = MLkNN().fit(np.eye(4), np.eye(4))
    assert json.loads(load(storage.pack(model))["layout"].tobytes())["model"]["kind"] == "MLkNN"
    model.counts_ = np.zeros(4)
    with pytest.raises(TypeError, match="does not list counts_"):
        storage.pack(model)


def test_no_store_takes_its_columns_from_the_names_of_attributes():
    by_attribute = re.compile(r"\b(vars\(|asdict\(|__dict__|__dataclass_fields__)")
    sources = list(Path(store.__file__).parent.rglob("*.py"))
    assert len(sources) > 20
    assert [source.name for source in sources if by_attribute.search(source.read_text())] == []
