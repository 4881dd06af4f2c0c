"""Edits shots into a short programme, and knows what part each frame plays."""

import numpy as np
from numpy.typing import NDArray

from rushes.segment.network import FrameRole
from rushes.segment.training import camera, graphics
from rushes.segment.training.canvas import BLACK, HEIGHT, WIDTH, Array, Dice, blurred
from rushes.segment.training.effects import EFFECTS, dissolve
from rushes.segment.training.stock import Stock
from rushes.types.arrays import Pixels

Marks = NDArray[np.int8]


def edit(stock: Stock, seed: int, count: int) -> tuple[Pixels, Marks]:
    """`count` frames, and each one's Mark."""
    dice = Dice(np.random.PCG64(seed))
    assembled, marks = _assemble(dice, stock, count)
    frames = _transmitted(dice, graphics.dressed(dice, assembled))
    if dice.chance(0.15):  # Frames are repeated, as in a cartoon or a change of rate.
        shown = (np.arange(count) / dice.pick([1.2, 1.25, 2, 2, 3])).astype(int)
        frames, marks = frames[shown], marks[shown]
        marks[(np.diff(shown, prepend=-1) == 0) & (marks == FrameRole.CUT)] = FrameRole.STEADY
    if dice.chance(0.1):  # It begins or ends here, and the detector sees that frame held.
        first, last = dice.pick([(int(dice.integers(60, 150)), count), (0, count - int(dice.integers(60, 150)))])
        shown = np.arange(count).clip(first, last)
        frames, marks = frames[shown], np.where(shown == np.arange(count), marks[shown], 0).astype(np.int8)
        marks[shown[0]] *= marks[shown[0]] != FrameRole.CUT
    return frames, marks


def _assemble(dice: Dice, stock: Stock, count: int) -> tuple[Array, Marks]:
    usual, gradual = dice.pick([8, 20, 35, 50, 70, 110]), dice.pick([0.1, 0.4, 0.8])  # from a montage to a talk
    grade, one_look = camera.Grade.random(dice), dice.chance(0.5)
    frames, marks = np.empty((count + 600, HEIGHT, WIDTH, 3), np.float32), np.zeros(count + 600, np.int8)
    take, end, lead_in, was_black = camera.scenery(dice, stock), 0, 0, True
    while end < count + lead_in:
        steady = int(np.clip(usual * dice.lognormal(0, 0.6), 3, 250))
        lead_out = int(dice.pick([dice.scale(2, 110), dice.scale(6, 40)])) if dice.chance(gradual) else 0
        length, start = lead_in + steady + lead_out, end - lead_in
        flashed, same_scene = np.zeros(length, bool), False
        if was_black := not was_black and dice.chance(0.05):
            shot = np.tile(BLACK, (length, HEIGHT, WIDTH, 1))
        elif dice.chance(0.07):
            shot = graphics.card(dice, length)
        else:
            same_scene = dice.chance(0.05 if lead_in else 0.15)
            take = take if same_scene else camera.scenery(dice, stock)
            shot, flashed = camera.film(dice, stock, take, length, grade if one_look else camera.Grade.random(dice))
        marks[start : start + length] = np.where(flashed, FrameRole.DOUBTFUL, FrameRole.STEADY)
        if end:
            shot[:lead_in], marks[start : start + max(lead_in, 1)] = _join(
                dice, frames[start - 1 : end], shot, same_scene
            )
        frames[start : start + length] = shot
        end, lead_in = start + length, lead_out
    return frames[:count], marks[:count]


def _join(dice: Dice, old: Array, new: Array, same_scene: bool) -> tuple[Array, FrameRole]:
    """The overlap of two shots. `old` begins one frame before it."""
    length = len(old) - 1
    motion = np.abs(new[length + 1] - new[length]).mean() if same_scene else 0
    if np.abs(old[-1] - new[length]).mean() < 0.7 + 2 * motion + same_scene:  # It passes for a dropped frame.
        return old[1:], FrameRole.STEADY
    if not length:
        return old[1:], FrameRole.CUT
    progress = np.arange(1, length + 1, dtype=np.float32) / (length + 1)
    if dice.chance(0.25):  # eased
        progress = (progress + 2 * progress**2 * (3 - 2 * progress)) / 3
    effect, mark = dice.pick(EFFECTS) if length > 3 else (dissolve, FrameRole.DISSOLVE)
    if min(np.ptp(old[0, ..., 0]), np.ptp(new[length, ..., 0])) == 0:  # to or from black
        effect, mark = dissolve, FrameRole.FADE
    return effect(dice, old[1:], new[:length], progress), mark


def _transmitted(dice: Dice, frames: Array) -> Pixels:
    """With the marks of recording: mixed fields, a codec's pulse, and noise."""
    count = len(frames)
    if dice.chance(0.08):
        frames[1:] += np.float32(dice.uniform(0.1, 0.45)) * (frames[:-1] - frames[1:])
    if dice.chance(0.2):
        softness = (1 + dice.scale(0.06, 0.5) * (np.arange(count) / dice.integers(10, 60) % 1)).astype(np.float32)
        frames = blurred(frames, softness, softness)
    if dice.chance(0.6):
        grains = dice.standard_normal((31, HEIGHT, WIDTH, 1), np.float32) * np.array([1, 0.4, 0.4], np.float32)
        frames += (grains * np.float32(dice.scale(0.2, 2.5)))[dice.integers(31, size=count)]
    return np.asarray(np.clip(frames + 0.5, 0, 255), np.uint8)
