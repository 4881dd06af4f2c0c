"""Learns from examples, and measures what was learnt. The methods are scikit-learn estimators.

`y` is a label vector, or a 0/1 matrix with a column for each concept and NaN where a sample is unlabelled.
`groups` names each sample's video: whatever is held out for validation is held out a whole video at a time.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rushes.learn.agsda import AGSDA as AGSDA
    from rushes.learn.agsda_classifier import AGSDAClassifier as AGSDAClassifier
    from rushes.learn.cascade import Cascade as Cascade
    from rushes.learn.fusion import LateFusion as LateFusion
    from rushes.learn.fusion import PrunedFusion as PrunedFusion
    from rushes.learn.multi_task import AMTL as AMTL
    from rushes.learn.multi_task import CMTL as CMTL
    from rushes.learn.multi_task import LassoMTL as LassoMTL
    from rushes.learn.single_task import KernelSVM as KernelSVM
    from rushes.learn.single_task import LinearSVM as LinearSVM
    from rushes.learn.single_task import LogisticBag as LogisticBag
    from rushes.learn.stacking import CalibratedLabelRanking as CalibratedLabelRanking
    from rushes.learn.stacking import LabelPowerset as LabelPowerset
    from rushes.learn.stacking import MLkNN as MLkNN
    from rushes.learn.stacking import TiedPowerset as TiedPowerset

_HOMES = {
    "agsda": ["AGSDA"],
    "agsda_classifier": ["AGSDAClassifier"],
    "cascade": ["Cascade"],
    "fusion": ["LateFusion", "PrunedFusion"],
    "multi_task": ["AMTL", "CMTL", "LassoMTL"],
    "single_task": ["KernelSVM", "LinearSVM", "LogisticBag"],
    "stacking": ["CalibratedLabelRanking", "LabelPowerset", "MLkNN", "TiedPowerset"],
}


def __getattr__(name: str) -> object:
    """scikit-learn takes a second to import, which a command that trains nothing should not pay."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(name)
