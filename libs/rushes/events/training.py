"""From examples to a model. Motion is kept only for the events that gain from it, on held-out clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rushes.detect.summary import Summary
from rushes.detect.training import cautions, without_suspects
from rushes.events.examples import Examples
from rushes.events.model import EventModel, Judge
from rushes.events.representation import Looks, Watch, motion
from rushes.events.tuning import tuned
from rushes.events.words import Words
from rushes.learn.arrays import Floats, Indices
from rushes.learn.metrics import average_precision, average_precisions
from rushes.retrieve.concept import ConceptScore

_WATCHED = 60  # drawn windows whose motion is extracted: this many of the hardest, and as many others
_GAIN = 0.1  # of the AP that the keyframes leave to be won
_GATE_ROOM = 1.0  # log-odds under the weakest positives
_LOWEST_GATE = -6.0
_EVIDENCE = 6  # concepts


@dataclass(frozen=True)
class Yardstick:
    names: Sequence[str]
    vectors: Floats


def train(
    examples: Examples,
    words: Sequence[Words],
    yardstick: Yardstick,
    watch: Watch,
    *,
    use_motion: bool | None = None,
    use_words: bool = True,
) -> tuple[EventModel, list[Summary]]:
    """`use_motion` overrules validation."""
    looks = Looks.of(examples.windows, yardstick.vectors)
    said = np.stack([own.log_odds(looks) for own in words], axis=1)
    doubtful = bool(examples.drawn.any())

    def judge(parts: Sequence[Floats], labels: Floats, rows: Indices) -> tuple[Judge, Floats]:
        evidence, near, groups = said[rows] if use_words else None, examples.near[rows], examples.groups[rows]
        fitted = tuned(parts, evidence, labels[rows], near, groups, doubtful=doubtful)
        return fitted.judge, fitted.held_out

    everything, labels = np.arange(len(said)), examples.labels
    first, glance = judge(looks.parts(), labels, everything)
    if doubtful:
        labels = without_suspects(labels, examples.drawn, glance)
        first, glance = judge(looks.parts(), labels, everything)

    second, gates, final = None, np.full(len(words), np.inf), glance.copy()
    if use_motion or (use_motion is None and average_precisions(labels, glance).min() < 1):
        rows = _worth_watching(examples, labels, glance)
        moving, seen = motion([examples.windows[row] for row in rows], watch)
        if all(((labels[rows[seen]] == side).sum(axis=0) >= 2).all() for side in (0, 1)):
            rows = rows[seen]
            second, closer = judge([*(part[rows] for part in looks.parts()), moving[seen]], labels, rows)
            gates = _gates(labels[rows], glance[rows], closer, forced=bool(use_motion))
            final[rows] = np.where(glance[rows] >= gates, closer, glance[rows])

    explained = tuple(_explained(own, looks, labels[:, at], yardstick) for at, own in enumerate(words))
    model = EventModel(
        examples.events, explained, yardstick.vectors, first, second if np.isfinite(gates).any() else None, gates
    )
    return model, [_summary(model, examples, column, final[:, column], said[:, column]) for column in range(len(words))]


def _worth_watching(examples: Examples, labels: Floats, glance: Floats) -> Indices:
    """All that was labelled, and some of what was drawn."""
    labelled = (~np.isnan(labels) & ~examples.drawn).any(axis=1)
    drawn = np.flatnonzero(~labelled & ~np.isnan(labels).all(axis=1))
    hardest = drawn[np.argsort(-np.where(np.isnan(labels), -np.inf, glance)[drawn].max(axis=1, initial=-np.inf))]
    return np.unique(np.concatenate([np.flatnonzero(labelled), hardest[:_WATCHED], drawn[:_WATCHED]]))


def _gates(labels: Floats, glance: Floats, closer: Floats, *, forced: bool) -> Floats:
    weakest = np.nanquantile(np.where(labels == 1, glance, np.nan), 0.02, axis=0)
    gates = (weakest - _GATE_ROOM).clip(_LOWEST_GATE, -2 * _GATE_ROOM)
    before, after = (average_precisions(labels, own) for own in (glance, np.where(glance >= gates, closer, glance)))
    return np.where(forced | (after > before + _GAIN * (1 - before)), gates, np.inf)


def _explained(words: Words, looks: Looks, labels: Floats, yardstick: Yardstick) -> Words:
    """With the concepts that most set its examples apart, which are a hit's evidence."""
    lead = looks.model_vectors[labels == 1].mean(axis=0) - looks.model_vectors[labels == 0].mean(axis=0)
    best = np.array([at for at in np.argsort(-lead)[:_EVIDENCE] if lead[at] > 0.05], np.intp)
    return replace(
        words,
        concepts=tuple(yardstick.names[at] for at in best),
        concept_vectors=yardstick.vectors[best].astype(np.float32),
        bars=np.zeros(len(best), np.float32),
        weights=lead[best] / lead[best].sum(),
    )


def _summary(model: EventModel, examples: Examples, column: int, held_out: Floats, said: Floats) -> Summary:
    labels, words = examples.labels[:, column], model.words[column]
    trained, text_only = (average_precision(labels, own) for own in (held_out, said))
    return Summary(
        name=model.events[column],
        column=column,
        positives=examples.count_clips(labels == 1),
        negatives=examples.count_clips(labels == 0),
        drawn=examples.count_clips(examples.drawn[:, column]),
        held_out_ap=round(trained, 4),
        text_only_ap=round(text_only, 4),
        parts=("keyframes", "motion")[: 1 + bool(np.isfinite(model.gates[column]))],
        warnings=(*examples.warnings[column], *cautions(labels, trained, text_only)),
        concepts=tuple(
            ConceptScore(name, round(float(w), 3)) for name, w in zip(words.concepts, words.weights, strict=True)
        ),
    )
