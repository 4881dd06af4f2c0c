"""Defines the shot detector's network in torch, and trains it."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rushes.segment.network import DILATIONS, REACH, FrameRole
from rushes.types.arrays import Floats

_WIDTH = 64
_BATCH = 8
# Cuts and flashes are a frame long, and would be lost among the rest.
_CLASS_WEIGHTS = {FrameRole.CUT: 6.0, FrameRole.DOUBTFUL: 2.0}


class Model(nn.Module):
    def __init__(self, mean: Floats, deviation: Floats) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean))
        self.register_buffer("deviation", torch.tensor(deviation))
        self.read, self.narrow = nn.Linear(len(mean), 2 * _WIDTH), nn.Linear(2 * _WIDTH, _WIDTH)
        self.look = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.mix = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH) for _ in DILATIONS)
        self.judge = nn.Linear(_WIDTH, len(FrameRole))

    def forward(self, measures: torch.Tensor) -> torch.Tensor:
        scaled = (measures - self.mean) / self.deviation
        if self.training:  # so that it leans on no fine point of how the edits were made
            scaled = scaled + 0.1 * torch.randn(len(scaled), 1, scaled.shape[2])
        state = self.narrow(self.read(scaled).relu())
        for step, look, mix in zip(DILATIONS, self.look, self.mix, strict=True):
            taps = torch.cat([state[:, : -2 * step], state[:, step:-step], state[:, 2 * step :]], dim=2)
            state = state[:, step:-step] + mix(look(taps).relu())
        return self.judge(state)


def fit(
    measures: NDArray[np.float16], roles: NDArray[np.int8], epochs: int, on_epoch: Callable[[float], None]
) -> dict[str, Floats]:
    """Return weights for `Network`, given measures of shape (edits, frames, measures) and each frame's role."""
    torch.manual_seed(0)
    sample = measures[:200].astype(np.float32)
    model = Model(sample.mean(axis=(0, 1)), sample.std(axis=(0, 1)))
    inputs, targets = torch.from_numpy(measures), torch.from_numpy(roles[:, REACH:-REACH]).long()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, epochs * -(-len(inputs) // _BATCH), pct_start=0.1)
    weights = torch.tensor([_CLASS_WEIGHTS.get(role, 1.0) for role in FrameRole])
    for _ in range(epochs):
        losses = []
        for batch in torch.randperm(len(inputs)).split(_BATCH):
            scores = model(inputs[batch].float()).flatten(0, 1)
            loss = nn.functional.cross_entropy(scores, targets[batch].flatten(), weights)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        on_epoch(float(np.mean(losses)))
    return {name: tensor.numpy() for name, tensor in model.state_dict().items()}
