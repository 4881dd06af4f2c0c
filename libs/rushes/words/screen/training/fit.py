"""Defines the glyph network in torch, and trains it with the CTC loss."""

import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rushes.types.arrays import Floats
from rushes.words.screen.alphabets import GLYPHS
from rushes.words.screen.network import DILATIONS

Example = tuple[NDArray[np.float16], str]  # a row's features, of shape (steps, features), and its glyphs

_WIDTH = 192
_BATCH = 24


class Model(nn.Module):
    def __init__(self, mean: Floats, deviation: Floats) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean))
        self.register_buffer("deviation", torch.tensor(deviation))
        self.read = nn.Linear(len(mean), _WIDTH)
        self.look = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.judge = nn.Linear(_WIDTH, len(GLYPHS) + 1)

    def forward(self, columns: torch.Tensor) -> torch.Tensor:
        # Whole features are dropped, so that it leans on no fine point of the typefaces that it has seen.
        kept = nn.functional.dropout(torch.ones(len(columns), 1, columns.shape[2]), 0.15, self.training)
        state = self.read((columns - self.mean) * (kept / self.deviation)).relu()
        for step, look in zip(DILATIONS, self.look, strict=True):
            padded = nn.functional.pad(state, (0, 0, step, step))
            state = state + look(torch.cat([padded[:, : -2 * step], state, padded[:, 2 * step :]], dim=2)).relu()
        return self.judge(state)


def fit(examples: Sequence[Example], epochs: int, on_epoch: Callable[[float], None]) -> dict[str, NDArray[np.float16]]:
    """Return weights for `GlyphNetwork`."""
    torch.manual_seed(0)
    chance = random.Random(0)
    sample = np.concatenate([columns for columns, _ in examples[:500]]).astype(np.float32)
    model = Model(sample.mean(axis=0), sample.std(axis=0) + 1e-3)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    steps = epochs * len(_batches(examples, chance))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.1)
    for _ in range(epochs):
        losses = []
        for batch in _batches(examples, chance):
            loss = _loss(model, batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        on_epoch(float(np.mean(losses)))
    return {name: tensor.half().numpy() for name, tensor in model.state_dict().items()}


def _batches(examples: Sequence[Example], chance: random.Random) -> list[list[Example]]:
    """Return batches in a random order. The rows of each are about equally long, so that little is padding."""
    by_length = sorted(examples, key=lambda example: (len(example[0]), chance.random()))
    batches = [by_length[first : first + _BATCH] for first in range(0, len(by_length), _BATCH)]
    return chance.sample(batches, len(batches))


def _loss(model: Model, batch: Sequence[Example]) -> torch.Tensor:
    inputs = nn.utils.rnn.pad_sequence([torch.from_numpy(columns) for columns, _ in batch], batch_first=True)
    with torch.autocast("cpu", torch.bfloat16):
        logits = model(inputs.float())
    targets = torch.tensor([GLYPHS.index(glyph) + 1 for _, glyphs in batch for glyph in glyphs], dtype=torch.long)
    steps, lengths = [len(columns) for columns, _ in batch], [len(glyphs) for _, glyphs in batch]
    log_probabilities = logits.float().log_softmax(2).transpose(0, 1)
    loss = nn.functional.ctc_loss(
        log_probabilities, targets, torch.tensor(steps), torch.tensor(lengths), reduction="sum", zero_infinity=True
    )
    return loss / sum(steps)
