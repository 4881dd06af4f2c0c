"""Trains a model from examples. Each part is judged on held-out scores, and kept only if it helps."""

from dataclasses import dataclass, replace

import numpy as np

from rushes import learn
from rushes.detect.context import TrainingContext
from rushes.detect.evaluation import HeldOutScores
from rushes.detect.examples import Examples
from rushes.detect.features import ENCODER, Feature
from rushes.detect.model import Model, NameScorer, Stage
from rushes.detect.recipe import TrainingRecipe
from rushes.detect.refining import refine
from rushes.detect.stages import StageTrainer
from rushes.learn.arrays import logit
from rushes.learn.fusion import Combiner
from rushes.learn.metrics import average_precisions, mean_average_precision
from rushes.learn.plan import Plan
from rushes.types.arrays import Floats, Mask
from rushes.types.detectors import DetectorSummary

_SECOND_FEATURE = "orb"  # the cheapest feature that sees what the encoder does not: grain, colour and fine pattern
_WEAK_AP = 0.6
_MIN_POSITIVES_TO_COMPARE = 20
_MAX_SAMPLES_TO_COMPARE = 10_000


@dataclass(frozen=True)
class TrainingResult:
    """A model, and how it did on samples that were held out."""

    model: Model
    examples: Examples
    stage_scores: Floats  # (concepts, samples, stages)
    scores: Floats  # (samples, concepts)
    text_only: Floats

    def summaries(self) -> list[DetectorSummary]:
        return [self._summary(column) for column in range(len(self.model.concepts))]

    def held_out(self, column: int) -> HeldOutScores:
        """Return the held-out scores of one concept's labelled shots."""
        examples = self.examples
        return HeldOutScores.of(
            examples.labels[:, column],
            examples.drawn[:, column],
            examples.shots,
            trained=self.scores[:, column] - self.model.refinement.thresholds[column],
            text_only=self.text_only[:, column],
        )

    def _summary(self, column: int) -> DetectorSummary:
        examples, refinement = self.examples, self.model.refinement
        labels, drawn = examples.labels[:, column], examples.count_shots(examples.drawn[:, column])
        parts = [self.model.stages[stage].name for stage in self.model.plans[column].stages]
        if refinement.stacker:
            parts.append("stacking")
        if refinement.smoothing[column]:
            parts.append("temporal")
        held_out = self.held_out(column)
        trained, text_only = held_out.average_precisions()
        return DetectorSummary(
            name=self.model.concepts[column],
            column=column,
            positives=examples.count_shots(labels == 1),
            negatives=examples.count_shots(labels == 0),
            drawn=drawn,
            held_out_ap=trained,
            text_only_ap=text_only,
            parts=tuple(parts),
            warnings=(*examples.warnings[column], *held_out.warnings()),
            evaluation=held_out.evaluation(),
        )


def train(examples: Examples, names: NameScorer, recipe: TrainingRecipe, context: TrainingContext) -> TrainingResult:
    """Train the stages, arrange each concept's cascade, and choose what follows the cascades."""
    trainer = StageTrainer(examples.labels, examples.drawn, examples.groups, recipe, names, context)
    if examples.drawn.any():
        rough = replace(trainer, recipe=TrainingRecipe(names=recipe.names, search=False)).stage(ENCODER)[1]
        trainer = replace(trainer, labels=unlabel_likely_positives(examples.labels, examples.drawn, logit(rough)))
    labels, learnt = trainer.labels, [trainer.stage(name) for name in recipe.stages or [ENCODER]]
    if not recipe.stages and _needs_second_feature(labels, learnt[0][1]):
        learnt.append(trainer.stage(_SECOND_FEATURE))

    stages, scores = [stage for stage, _ in learnt], np.stack([held_out.T for _, held_out in learnt], axis=2)
    combiner, plans = _combiner(stages, [held_out for _, held_out in learnt], labels, recipe), []
    for column, values in enumerate(labels.T):
        context.announce("Arranging the cascades", column / len(scores))
        plans.append(combiner.fit(scores[column, ~np.isnan(values)], values[~np.isnan(values)] == 1).plan_)
    first = np.stack([plan.rank(values) for plan, values in zip(plans, scores, strict=True)], axis=1)
    context.announce("Trying a second layer")
    refinement, final = refine(first, labels, examples, recipe)

    used = sorted({stage for plan in plans for stage in plan.stages})
    renumbered = tuple(Plan(tuple(map(used.index, plan.stages)), plan.thresholds) for plan in plans)
    model = Model(examples.concepts, tuple(stages[stage] for stage in used), renumbered, refinement)
    return TrainingResult(
        model, examples, scores[..., used], final, names.margins(context.describe(Feature(ENCODER))[1])
    )


def unlabel_likely_positives(labels: Floats, among: Mask, log_odds: Floats, fraction: float = 0.75) -> Floats:
    """Return the labels without the drawn negatives that are likely to be positives.

    The library holds the very shots that are wanted. A likely positive scores more than `fraction` of the way from the
    negatives to the positives.
    """
    labels = labels.copy()
    for column, drawn, scores in zip(labels.T, among.T, log_odds.T, strict=True):
        if drawn.any():
            low, high = np.quantile(scores[column == 0], 0.25), scores[column == 1].mean()
            column[drawn & (scores > max(low + fraction * (high - low), np.quantile(scores[column == 0], 0.4)))] = (
                np.nan
            )
    return labels


def _needs_second_feature(labels: Floats, scores: Floats) -> bool:
    """Return whether some concept is served poorly, and has examples enough to show that another feature helps."""
    weak = (average_precisions(labels, scores) < _WEAK_AP) & (np.sum(labels == 1, axis=0) >= _MIN_POSITIVES_TO_COMPARE)
    return len(labels) <= _MAX_SAMPLES_TO_COMPARE and bool(weak.any())


def _combiner(stages: list[Stage], held_out: list[Floats], labels: Floats, recipe: TrainingRecipe) -> Combiner:
    """Return the recipe's combiner. A cascade favours the encoder, which costs nothing, or else the best stage."""
    if recipe.combiner != "cascade":
        return learn.LateFusion() if recipe.combiner == "late-fusion" else learn.PrunedFusion()
    merits = [
        stage.on_embeddings + mean_average_precision(labels, scores)
        for stage, scores in zip(stages, held_out, strict=True)
    ]
    costs = [sum(feature.cost for feature in stage.features) for stage in stages]
    return learn.Cascade(beam=recipe.beam, costs=costs, favourite=int(np.argmax(merits)))
