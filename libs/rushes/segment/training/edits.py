"""Edits shots into a short programme, and knows what part each frame plays."""

import numpy as np
from numpy.typing import NDArray

from rushes.segment.network import FrameRole
from rushes.segment.training import camera, graphics
from rushes.segment.training.canvas import BLACK, HEIGHT, WIDTH, Array, Sampler, blurred
from rushes.segment.training.effects import EFFECTS, dissolve
from rushes.segment.training.stock import SourceFootage
from rushes.types.arrays import Pixels

Roles = NDArray[np.int8]


def edit(stock: SourceFootage, seed: int, count: int) -> tuple[Pixels, Roles]:
    """Return `count` frames of a made-up programme, and each one's `FrameRole`."""
    rng = Sampler(np.random.PCG64(seed))
    assembled, roles = _assemble(rng, stock, count)
    frames = _degrade(rng, graphics.dressed(rng, assembled))
    if rng.chance(0.15):  # Frames are repeated, as in a cartoon or a change of rate.
        shown = (np.arange(count) / rng.pick([1.2, 1.25, 2, 2, 3])).astype(int)
        frames, roles = frames[shown], roles[shown]
        roles[(np.diff(shown, prepend=-1) == 0) & (roles == FrameRole.CUT)] = FrameRole.STEADY
    if rng.chance(0.1):  # It begins or ends here, and the detector sees that frame held.
        first, last = rng.pick([(int(rng.integers(60, 150)), count), (0, count - int(rng.integers(60, 150)))])
        shown = np.arange(count).clip(first, last)
        frames, roles = frames[shown], np.where(shown == np.arange(count), roles[shown], 0).astype(np.int8)
        roles[shown[0]] *= roles[shown[0]] != FrameRole.CUT
    return frames, roles


def _assemble(rng: Sampler, stock: SourceFootage, count: int) -> tuple[Array, Roles]:
    usual, gradual = rng.pick([8, 20, 35, 50, 70, 110]), rng.pick([0.1, 0.4, 0.8])  # from a montage to a talk
    grade, one_look = camera.Grade.random(rng), rng.chance(0.5)
    frames, roles = np.empty((count + 600, HEIGHT, WIDTH, 3), np.float32), np.zeros(count + 600, np.int8)
    take, end, lead_in, was_black = camera.scenery(rng, stock), 0, 0, True
    while end < count + lead_in:
        steady = int(np.clip(usual * rng.lognormal(0, 0.6), 3, 250))
        lead_out = int(rng.pick([rng.scale(2, 110), rng.scale(6, 40)])) if rng.chance(gradual) else 0
        length, start = lead_in + steady + lead_out, end - lead_in
        flashed, same_scene = np.zeros(length, bool), False
        was_black = not was_black and rng.chance(0.05)
        if was_black:
            shot = np.tile(BLACK, (length, HEIGHT, WIDTH, 1))
        elif rng.chance(0.07):
            shot = graphics.card(rng, length)
        else:
            same_scene = rng.chance(0.05 if lead_in else 0.15)
            take = take if same_scene else camera.scenery(rng, stock)
            shot, flashed = camera.film(rng, stock, take, length, grade if one_look else camera.Grade.random(rng))
        roles[start : start + length] = np.where(flashed, FrameRole.DOUBTFUL, FrameRole.STEADY)
        if end:
            overlap, role = _join(rng, frames[start - 1 : end], shot, same_scene)
            shot[:lead_in], roles[start : start + max(lead_in, 1)] = overlap, role
        frames[start : start + length] = shot
        end, lead_in = start + length, lead_out
    return frames[:count], roles[:count]


def _join(rng: Sampler, old: Array, new: Array, same_scene: bool) -> tuple[Array, FrameRole]:
    """Return the overlap of two shots, and the role of its frames. `old` begins one frame before it."""
    length = len(old) - 1
    motion = np.abs(new[length + 1] - new[length]).mean() if same_scene else 0
    if np.abs(old[-1] - new[length]).mean() < 0.7 + 2 * motion + same_scene:  # It passes for a dropped frame.
        return old[1:], FrameRole.STEADY
    if not length:
        return old[1:], FrameRole.CUT
    progress = np.arange(1, length + 1, dtype=np.float32) / (length + 1)
    if rng.chance(0.25):  # eased
        progress = (progress + 2 * progress**2 * (3 - 2 * progress)) / 3
    effect, role = rng.pick(EFFECTS) if length > 3 else (dissolve, FrameRole.DISSOLVE)
    if min(np.ptp(old[0, ..., 0]), np.ptp(new[length, ..., 0])) == 0:  # to or from black
        effect, role = dissolve, FrameRole.FADE
    return effect(rng, old[1:], new[:length], progress), role


def _degrade(rng: Sampler, frames: Array) -> Pixels:
    """Add the marks of recording: mixed fields, a codec's pulse, and noise."""
    count = len(frames)
    if rng.chance(0.08):
        frames[1:] += np.float32(rng.uniform(0.1, 0.45)) * (frames[:-1] - frames[1:])
    if rng.chance(0.2):
        softness = (1 + rng.scale(0.06, 0.5) * (np.arange(count) / rng.integers(10, 60) % 1)).astype(np.float32)
        frames = blurred(frames, softness, softness)
    if rng.chance(0.6):
        grains = rng.standard_normal((31, HEIGHT, WIDTH, 1), np.float32) * np.array([1, 0.4, 0.4], np.float32)
        frames += (grains * np.float32(rng.scale(0.2, 2.5)))[rng.integers(31, size=count)]
    return np.asarray(np.clip(frames + 0.5, 0, 255), np.uint8)
