"""From examples to a model. Each part is judged on held-out scores, and kept only if it earns its place."""

from dataclasses import dataclass, replace

import numpy as np

from rushes import learn
from rushes.detect.context import TrainingContext
from rushes.detect.examples import Examples
from rushes.detect.features import ENCODER, Feature
from rushes.detect.model import Model, NameScorer, Stage
from rushes.detect.recipe import TrainingRecipe
from rushes.detect.refining import refine
from rushes.detect.stages import StageTrainer
from rushes.learn.arrays import logit
from rushes.learn.fusion import Combiner
from rushes.learn.metrics import average_precision, average_precisions, mean_average_precision
from rushes.learn.plan import Plan
from rushes.types.arrays import Floats, Mask
from rushes.types.detectors import DetectorSummary

_UNDERSTUDY = "orb"  # the cheapest feature that sees what the encoder does not: grain, colour and fine pattern
_WEAK = 0.6  # AP
_LEAST_TO_JUDGE = 20  # positives
_MOST_AUDITIONED = 10_000  # samples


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

    def _summary(self, column: int) -> DetectorSummary:
        examples, refinement = self.examples, self.model.refinement
        labels, drawn = examples.labels[:, column], examples.count_shots(examples.drawn[:, column])
        parts = [self.model.stages[stage].name for stage in self.model.plans[column].stages]
        if refinement.stacker:
            parts.append("stacking")
        if refinement.smoothing[column]:
            parts.append("temporal")
        trained, text_only = (average_precision(labels, own[:, column]) for own in (self.scores, self.text_only))
        return DetectorSummary(
            name=self.model.concepts[column],
            column=column,
            positives=examples.count_shots(labels == 1),
            negatives=examples.count_shots(labels == 0),
            drawn=drawn,
            held_out_ap=round(trained, 4),
            text_only_ap=round(text_only, 4),
            parts=tuple(parts),
            warnings=(*examples.warnings[column], *quality_warnings(labels, trained, text_only)),
        )


def train(examples: Examples, names: NameScorer, recipe: TrainingRecipe, context: TrainingContext) -> TrainingResult:
    trainer = StageTrainer(examples.labels, examples.drawn, examples.groups, recipe, names, context)
    if examples.drawn.any():
        rough = replace(trainer, recipe=TrainingRecipe(names=recipe.names, search=False)).stage(ENCODER)[1]
        trainer = replace(trainer, labels=unlabel_likely_positives(examples.labels, examples.drawn, logit(rough)))
    labels, learnt = trainer.labels, [trainer.stage(name) for name in recipe.stages or [ENCODER]]
    if not recipe.stages and _wants_more(labels, learnt[0][1]):
        learnt.append(trainer.stage(_UNDERSTUDY))

    stages, scores = [stage for stage, _ in learnt], np.stack([held_out.T for _, held_out in learnt], axis=2)
    combiner, plans = _combiner(stages, [held_out for _, held_out in learnt], labels, recipe), []
    for column, own in enumerate(labels.T):
        context.announce("Arranging the cascades", column / len(scores))
        plans.append(combiner.fit(scores[column, ~np.isnan(own)], own[~np.isnan(own)] == 1).plan_)
    first = np.stack([plan.rank(own) for plan, own in zip(plans, scores, strict=True)], axis=1)
    context.announce("Trying a second layer")
    refinement, final = refine(first, labels, examples, recipe)

    used = sorted({stage for plan in plans for stage in plan.stages})
    renumbered = tuple(Plan(tuple(map(used.index, plan.stages)), plan.thresholds) for plan in plans)
    model = Model(examples.concepts, tuple(stages[stage] for stage in used), renumbered, refinement)
    return TrainingResult(
        model, examples, scores[..., used], final, names.margins(context.describe(Feature(ENCODER))[1])
    )


def quality_warnings(labels: Floats, trained: float, text_only: float) -> list[str]:
    """What a detector's held-out AP, and that of its name, give cause to say."""
    chance = np.nanmean(labels)
    if trained < min(3 * chance, chance + 0.15):
        return ["It does little better than chance. Check that the examples are alike, and label more."]
    if trained < text_only - 0.15:
        return ["The name alone did better on these examples. Label more, or roll back."]
    return []


def unlabel_likely_positives(labels: Floats, among: Mask, log_odds: Floats, way: float = 0.75) -> Floats:
    """The library holds the very shots that are wanted. Of those drawn as negatives, unlabel the likeliest.

    Those are more than `way` of the way from the negatives to the positives.
    """
    labels = labels.copy()
    for own, drawn, scores in zip(labels.T, among.T, log_odds.T, strict=True):
        if drawn.any():
            low, high = np.quantile(scores[own == 0], 0.25), scores[own == 1].mean()
            own[drawn & (scores > max(low + way * (high - low), np.quantile(scores[own == 0], 0.4)))] = np.nan
    return labels


def _wants_more(labels: Floats, scores: Floats) -> bool:
    """Whether some concept is served poorly, and has examples enough to show that another feature helps."""
    weak = (average_precisions(labels, scores) < _WEAK) & (np.sum(labels == 1, axis=0) >= _LEAST_TO_JUDGE)
    return len(labels) <= _MOST_AUDITIONED and bool(weak.any())


def _combiner(stages: list[Stage], held_out: list[Floats], labels: Floats, recipe: TrainingRecipe) -> Combiner:
    """The benefit of the doubt goes to the encoder, which costs nothing; without it, to the best stage overall."""
    if recipe.combiner != "cascade":
        return learn.LateFusion() if recipe.combiner == "late-fusion" else learn.PrunedFusion()
    merits = [
        stage.on_embeddings + mean_average_precision(labels, own) for stage, own in zip(stages, held_out, strict=True)
    ]
    costs = [sum(feature.cost for feature in stage.features) for stage in stages]
    return learn.Cascade(beam=recipe.beam, costs=costs, favourite=int(np.argmax(merits)))
