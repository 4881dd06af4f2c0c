import numpy as np
import pytest
import torch

from rushes.segment import measures, network
from rushes.segment.network import FrameRole, Network
from rushes.segment.training.edits import edit
from rushes.segment.training.fit import Model, fit
from rushes.segment.training.stock import SourceFootage, read_frames
from tests.footage import BUNNY, CAR

pytestmark = pytest.mark.slow


def test_training_learns_to_find_cuts_and_numpy_agrees_with_torch():
    takes = [read_frames(BUNNY), read_frames(CAR)]
    stock = SourceFootage((takes,), np.concatenate(takes)[::8])
    edits = [edit(stock, seed, 400) for seed in range(18)]
    inputs = np.stack([measures.measure(frames) for frames, _ in edits])
    marks = np.stack([marks[measures.REACH : -measures.REACH] for _, marks in edits])
    weights = fit(inputs[:12].astype(np.float16), marks[:12], 25, lambda loss: None)

    verdicts = np.stack([Network(weights)(unseen) for unseen in inputs[12:]])
    is_cut = marks[12:, network.REACH : -network.REACH] == FrameRole.CUT
    assert verdicts[is_cut, FrameRole.CUT].mean() > 10 * verdicts[~is_cut, FrameRole.CUT].mean()

    model = Model(weights["mean"], weights["deviation"]).eval()
    model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    np.testing.assert_allclose(model(torch.tensor(inputs[12:])).softmax(2).detach(), verdicts, atol=1e-3)
    assert np.array_equal(edit(stock, 3, 400)[0], edits[3][0])
