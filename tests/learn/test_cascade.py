from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from rushes.learn import Cascade, LateFusion, PrunedFusion
from rushes.learn.plan import Plan, run

AS_IN_THE_PAPER = {"thrift": 0, "caution": 0}


def stages(seed, count=80, strengths=(1.0, 1.5, 2.0)):
    random = np.random.default_rng(seed)
    labels = (np.arange(count) % 5 == 0).astype(int)
    return expit(np.outer(labels, strengths) + random.normal(size=(count, len(strengths))) - 1), labels


def walk(row, order, thresholds):
    """One keyframe through a cascade: the stages that it passes, and the mean of those that it meets."""
    met = []
    for stage, threshold in zip(order, (*thresholds, None), strict=True):
        met.append(row[stage])
        if threshold is None or row[stage] < threshold:
            return len(met) - 1, sum(met) / len(met)
    raise AssertionError


def objective(scores, labels, order, thresholds):
    ranked = sorted(range(len(labels)), key=lambda row: walk(scores[row], order, thresholds), reverse=True)
    precisions = [(rank, labels[ranked[:rank]].mean()) for rank, row in enumerate(ranked, 1) if labels[row]]
    return np.mean([sum(p for rank, p in precisions if rank <= k) / min(k, labels.sum()) for k in (50, 100, 10**9)])


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_what_exhaustive_search_does_and_the_greedy_search_comes_close(seed):
    scores, labels = stages(seed)
    wide, greedy = (Cascade(quantiles=5, beam=beam, **AS_IN_THE_PAPER).fit(scores, labels) for beam in (1000, 1))
    everything = {
        (order, thresholds): objective(scores, labels, order, thresholds)
        for length in (1, 2, 3)
        for order in permutations(range(3), length)
        for thresholds in product(*(wide.candidates_[stage] for stage in order[:-1]))
    }
    best_alone = max(range(3), key=lambda stage: everything[(stage,), ()])
    assert everything[wide.plan_.stages, wide.plan_.thresholds] == pytest.approx(max(everything.values()))
    assert greedy.plan_.stages[-1] == best_alone
    found = everything[greedy.plan_.stages, greedy.plan_.thresholds]
    assert found > everything[(best_alone,), ()]
    assert found > max(everything.values()) - 0.05


def test_of_two_cascades_that_rank_alike_the_cheaper_is_chosen():
    scores, labels = stages(0, strengths=(9.0, 9.0))
    assert Cascade(costs=[5, 1]).fit(scores, labels).plan_ == Plan((1,))
    assert Cascade(costs=[1, 5]).fit(scores, labels).plan_ == Plan((0,))


def test_a_stage_that_knows_nothing_is_left_out_and_one_that_knows_more_is_kept():
    scores, labels = stages(0, count=2000, strengths=(2.0, 0.0, 2.0))
    plan = Cascade(costs=[0, 1, 1], beam=3).fit(scores, labels).plan_
    assert plan.stages == (0, 2)
    assert plan.reach(scores)[1] < 0.7
    assert PrunedFusion().fit(scores, labels).plan_.stages == (0, 2)


def test_a_narrow_lead_does_not_unseat_the_favourite_and_a_wide_one_does():
    scores, labels = stages(0, strengths=(2.0, 0.0))
    lucky = np.column_stack([scores[:, 0], scores[:, 0] + 0.005 * labels])
    assert Cascade().fit(lucky, labels).plan_ == Plan((1,))
    assert Cascade(favourite=0).fit(lucky, labels).plan_ == Plan((0,))
    assert Cascade(favourite=1).fit(scores, labels).plan_.stages[-1] == 0


def test_late_fusion_is_the_mean():
    scores, labels = stages(0)
    np.testing.assert_allclose(LateFusion().fit(scores, labels).predict_proba(scores)[:, 1], scores.mean(axis=1))


plans = st.permutations(range(3)).flatmap(
    lambda order: st.lists(st.sampled_from([0, 0.125, 0.5, 0.75]), max_size=2).map(
        lambda thresholds: Plan(tuple(order[: len(thresholds) + 1]), tuple(thresholds))
    )
)


@settings(derandomize=True, deadline=None)
@given(st.lists(plans, min_size=1, max_size=3))
def test_running_asks_only_about_survivors_and_ranks_by_depth_and_then_mean(chosen):
    scores, asked = np.random.default_rng(0).uniform(size=(len(chosen), 30, 3)).astype(np.float32), []

    def ask(stage, rows):
        asked.extend((stage, row) for row in rows)
        return scores[:, rows, stage].T

    ranked, needed = run(chosen, 30, ask), set()
    for concept, plan in enumerate(chosen):
        walks = [walk(row, plan.stages, plan.thresholds) for row in scores[concept]]
        needed |= {(stage, row) for row, (depth, _) in enumerate(walks) for stage in plan.stages[: depth + 1]}
        assert np.argsort(ranked[:, concept]).tolist() == sorted(range(30), key=walks.__getitem__)
    assert sorted(asked) == sorted(needed)
    assert 0 <= ranked.min() <= ranked.max() <= 1
