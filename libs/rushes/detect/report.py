"""Writes a training's report, as one HTML page that needs no other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined

from rushes.detect.evaluation import MIN_EXAMPLES, assessment, has_average_precision
from rushes.detect.training import TrainingResult
from rushes.learn.metrics import average_precision, paired_t_test, precision_and_recall
from rushes.types.arrays import Floats, Mask
from rushes.types.detectors import DetectorSummary

_TEMPLATE = Path(__file__).with_name("report.html")
_POINTS = 50  # in a curve


@dataclass(frozen=True)
class _Step:
    stage: str
    reach: float  # the share of the examples that meets it
    alone: float  # its own AP, on the labelled keyframes
    threshold: float | None


@dataclass(frozen=True)
class _Section:
    summary: DetectorSummary
    trained: str  # the points of a polyline, in a square of 100
    text_only: str
    assessment: str
    has_ap: bool
    steps: list[_Step]


def page(version: int, trained: TrainingResult, summaries: Sequence[DetectorSummary]) -> str:
    measured = list(filter(has_average_precision, summaries))
    figures = np.array([(summary.held_out_ap, summary.text_only_ap) for summary in measured]).T
    return (
        Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        .from_string(_TEMPLATE.read_text("utf-8"))
        .render(
            version=version,
            min_examples=MIN_EXAMPLES,
            measured=len(measured),
            means=figures.mean(axis=1) if measured else None,
            p_value=paired_t_test(*figures) if measured else None,
            sections=[_section(trained, summary) for summary in summaries],
        )
    )


def _section(trained: TrainingResult, summary: DetectorSummary) -> _Section:
    column, model = summary.column, trained.model
    plan, by_stage = model.plans[column], trained.stage_scores[column]
    labels = np.where(trained.examples.drawn[:, column], np.nan, trained.examples.labels[:, column])
    held_out = trained.held_out(column)
    steps = zip(plan.stages, plan.reach(by_stage), (*plan.thresholds, None), strict=True)
    return _Section(
        summary,
        trained=_curve(held_out.right, held_out.trained),
        text_only=_curve(held_out.right, held_out.text_only),
        assessment=assessment(summary),
        has_ap=has_average_precision(summary),
        steps=[
            _Step(model.stages[stage].name, reach, average_precision(labels, by_stage[:, stage]), threshold)
            for stage, reach, threshold in steps
        ],
    )


def _curve(labels: Mask, scores: Floats) -> str:
    precision, recall = precision_and_recall(labels, scores)
    kept = np.unique(np.linspace(0, len(recall) - 1, _POINTS).round().astype(int))
    points = [(0, precision[0]), *zip(recall[kept], precision[kept], strict=True)]
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in points)
