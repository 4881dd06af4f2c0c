"""Labels a sequence so that the label changes only where the evidence is worth a change."""

from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike


def labelled_runs(evidence: ArrayLike, switch_cost: float) -> list[tuple[int, int, int]]:
    """Return the runs of the best path, by Viterbi's method, each as its first index, its end and its label.

    `evidence` has the shape (items, labels), and at least one item.

    >>> labelled_runs([[3, 0], [0, 1], [3, 0], [0, 4]], switch_cost=2)
    [(0, 3, 0), (3, 4, 1)]
    """
    first_row, *rows = np.asarray(evidence, float)
    totals, origins = first_row, []
    for row in rows:
        switched = totals.max() - switch_cost
        origins.append(np.where(totals >= switched, np.arange(len(row)), totals.argmax()))
        totals = np.maximum(totals, switched) + row

    backwards = [int(totals.argmax())]
    for origin in reversed(origins):
        backwards.append(int(origin[backwards[-1]]))

    runs, first = [], 0
    for label, members in groupby(reversed(backwards)):
        end = first + len(list(members))
        runs.append((first, end, label))
        first = end
    return runs
