"""What a training keeps, on made-up features in which it is known what there is to find."""

from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import torch
from sklearn.metrics import average_precision_score

from rushes import storage
from rushes.detect import recipe, report
from rushes.detect.answers import Keyframe
from rushes.detect.examples import gather
from rushes.detect.labels import LabelledRange
from rushes.detect.model import NameScorer
from rushes.detect.training import train
from rushes.errors import ModelError
from rushes.learn import plan

pytestmark = pytest.mark.slow


class World:
    """Each concept is a direction among the embeddings, and among the other features, as plain as it is asked to be."""

    def __init__(self, truth, plain, plain_elsewhere=0.0, per_video=1):
        random, (count, concepts) = np.random.default_rng(0), truth.shape
        self.truth, self.asked, self.place = truth, set(), np.asarray
        self.embeddings, self.others = (
            (random.normal(size=(count, 24)) + truth * strength @ np.eye(concepts, 24)).astype(np.float32)
            for strength in (plain, plain_elsewhere)
        )
        self.names = NameScorer(np.eye(concepts, 24, dtype=np.float32), np.zeros((1, 24), np.float32))
        self.keyframes = [
            Keyframe(str(row // per_video), row, row, row + 1, "", str(row // per_video), per_video)
            for row in range(count)
        ]

    def train(self, rows, *, positives_only=False, library=(), **parts):
        cells = [(row, c) for row in rows for c, shown in enumerate(self.truth[row]) if shown or not positives_only]
        spans = [
            LabelledRange(self.keyframes[row].video_id, f"<i>c{c}", row, row + 1, not self.truth[row, c], "")
            for row, c in cells
        ]
        footage = {span.video_id: [] for span in spans}
        for keyframe in self.keyframes:
            footage.get(keyframe.video_id, []).append(keyframe)
        examples = gather(spans, footage, [self.keyframes[row] for row in library], exhaustive=False)
        self._rows = [keyframe.time for keyframe in examples.keyframes]
        return train(examples, self.names, recipe.checked(parts), self)

    def scores(self, model, rows):
        model, rows = storage.unpack(storage.pack(model)), np.array(rows)

        def ask(number, some):
            stage = model.stages[number]
            return stage.probabilities([self._values(feature)[rows[some]] for feature in stage.features])

        videos = np.array([int(self.keyframes[row].video_id) for row in rows])
        return model.refinement(plan.run(model.plans, len(rows), ask), videos)

    def ap(self, model, rows):
        return average_precision_score(self.truth[rows], self.scores(model, rows))

    def announce(self, step, progress=0.0):
        assert 0 <= progress <= 1

    def describe(self, feature):
        self.asked.add(feature.kind)
        return feature, self._values(feature)[self._rows]

    def _values(self, feature):
        return self.embeddings if feature.kind == "encoder" else self.others


def chance(count, *shares):
    return np.random.default_rng(1).uniform(size=(count, len(shares))) < shares


def first_positives(world, count):
    return np.flatnonzero(world.truth[:, 0])[:count]


def test_a_telling_name_helps_three_examples_and_one_that_tells_nothing_does_no_harm():
    world, rest = World(chance(1500, 0.05), 2.5), np.arange(700, 1500)

    def ap(**parts):
        return world.ap(world.train(first_positives(world, 3), library=range(700), **parts).model, rest)

    alone = ap(names=False)
    assert ap() > alone + 0.1
    world.names = replace(world.names, vectors=np.eye(24, dtype=np.float32)[[9]])
    assert ap() > alone - 0.03


@pytest.mark.parametrize("share", [0.03, 0.4])
def test_shots_that_were_drawn_as_negatives_are_still_found(share):
    world = World(chance(600, share), 6)
    trained = world.train(first_positives(world, 5), library=range(600), names=False)
    shown = world.scores(trained.model, range(600))[:, 0] > 0.5
    assert shown[world.truth[:, 0]].mean() > 0.7
    assert world.truth[shown, 0].mean() > 0.85
    assert trained.summaries()[0].drawn == 595


def test_examples_that_have_nothing_in_common_are_warned_of_and_do_not_match_everything():
    world = World(chance(600, 0.1), 0)
    trained = world.train(range(300), stages="encoder")
    assert "better than chance" in trained.summaries()[0].warnings[0]
    assert (world.scores(trained.model, range(300, 600)) > 0.5).mean() < 0.05


def test_a_costly_stage_is_tried_only_for_a_weak_concept_and_kept_only_where_it_helps():
    easy = World(chance(800, 0.1), 5, 5)
    easy.train(range(800))
    assert easy.asked == {"encoder"}

    world = World(chance(2000, 0.1, 0.1, 0.1), np.array([5, 1.5, 1.5]), np.array([5, 0, 3]))
    trained = world.train(range(1000), stacking="none")
    assert ["orb" in summary.parts for summary in trained.summaries()] == [False, False, True]
    foretold = np.mean([summary.held_out_ap for summary in trained.summaries()])
    assert world.ap(trained.model, range(1000, 2000)) == pytest.approx(foretold, abs=0.06)


def test_a_second_layer_is_kept_where_concepts_go_together():
    truth, rest = chance(2000, 0.3, 0.8), np.arange(1000, 2000)
    truth[:, 1] &= truth[:, 0]
    truth[:, 0] = truth[:, 1] | (truth[:, 0] & chance(2000, 0.1)[:, 0])
    world = World(truth, np.array([4, 1]))
    world.embeddings[:, 2:] *= 3
    chosen, without = (world.train(range(1000), stages="encoder", **parts) for parts in ({}, {"stacking": "none"}))
    assert "stacking" in chosen.summaries()[1].parts
    assert world.ap(chosen.model, rest) >= world.ap(without.model, rest)


def test_temporal_reranking_is_kept_for_a_concept_that_lasts_and_only_if_whole_passages_show_that():
    truth = np.hstack([chance(200, 0.2).repeat(10, axis=0), chance(2000, 0.2)])
    world = World(truth, 1.5, per_video=40)
    whole, ranges = (
        world.train(rows, stages="encoder") for rows in (range(1000), np.arange(1000).reshape(-1, 20)[::2].flat)
    )
    assert ["temporal" in summary.parts for summary in whole.summaries()] == [True, False]
    assert not ranges.model.refinement.smoothing.any()


@pytest.mark.parametrize(
    "parts",
    [{"classifier": name} for name in get_args(recipe.Classifier)]
    + [{"stacking": name} for name in get_args(recipe.Stacking)]
    + [{"combiner": name, "stages": "encoder, sift-rgb"} for name in get_args(recipe.Combining)]
    + [{"stages": "orb", "subclasses": 2, "search": True, "temporal": True, "beam": 1}],
    ids=str,
)
def test_a_recipe_can_name_any_part(parts):
    world = World(chance(600, 0.2, 0.2, 0.2), 4, 4)
    trained = world.train(range(300), **parts)
    assert world.ap(trained.model, np.arange(300, 600)) > 0.9
    if "stacking" in parts:
        assert (trained.model.refinement.stacker is None) == (parts["stacking"] == "none")


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=[pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
        ),
    ],
)
def test_a_model_is_trained_and_run_alike_on_another_device(device):
    world = World(chance(400, 0.2, 0.2), 3)
    (expected,) = world.train(range(400), search=False).model.stages
    world.place = lambda array: torch.asarray(array, device=device)
    (stage,) = storage.unpack(storage.pack(world.train(range(400), search=False).model)).stages
    found = stage.beside(world.place(world.embeddings)).probabilities([world.embeddings])
    np.testing.assert_allclose(found, expected.probabilities([world.embeddings]), atol=0.01)


def test_the_report_plots_each_concept_and_shows_its_name_as_text():
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag, page.handle_data = lambda tag, attributes: tags.append(tag), texts.append
    trained = World(chance(300, 0.2, 0.2), 3).train(range(300))
    page.feed(report.page(7, trained, trained.summaries()))
    assert (tags.count("polyline"), tags.count("i")) == (4, 0)
    assert {"<i>c0", "<i>c1", "encoder"} <= set(texts)


def test_true_hits_that_nobody_labelled_are_no_errors_in_the_summary_or_the_report():
    world = World(chance(600, 0.4), 6)
    labelled = [*first_positives(world, 6), *np.flatnonzero(~world.truth[:, 0])[:2]]
    trained = world.train(labelled, library=range(600))
    (summary,) = trained.summaries()
    assert (summary.held_out_ap, summary.warnings) == (1, ())
    page = report.page(1, trained, [summary])
    assert "of 6 right ones, and let through 0 of 2 wrong. So few examples" in page
    assert "<polyline" not in page


def test_a_model_of_each_stored_format_still_gives_its_scores():
    """Each file holds models of every kind of part, some samples, and what the release that wrote it made of them."""
    files = sorted(Path(__file__).with_name("stored").glob("format-*.safetensors"))
    assert len(files) == storage.FORMAT
    for model, samples, expected in (case for file in files for case in storage.unpack(file.read_bytes())):
        first = plan.run(model.plans, len(samples), lambda at, rows: model.stages[at].probabilities([samples[rows]]))  # noqa: B023
        np.testing.assert_allclose(model.refinement(first, np.arange(len(samples)) // 2), expected, atol=1e-4)


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT", storage.FORMAT + 1)
        stored = storage.pack(plan.Plan((0,)))
    with pytest.raises(ModelError, match="later release"):
        storage.unpack(stored)
