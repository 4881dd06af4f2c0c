"""Draws gradual transitions. Each takes two shots' overlapping frames, and how far on each frame is, from 0 to 1."""

from collections.abc import Callable

import numpy as np

from rushes.segment.network import FrameRole
from rushes.segment.training.canvas import BLACK, HEIGHT, WHITE, WIDTH, Array, Sampler, X, Y, blend, blurred, moved

Effect = Callable[[Sampler, Array, Array, Array], Array]


def dissolve(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    if rng.chance(0.15):  # in linear light, as on film
        return np.sqrt(blend(old**2, new**2, progress))
    return blend(old, new, progress)


def fancy_dissolve(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    peak = 1 - np.abs(2 * progress - 1)
    match rng.pick(["blur", "zoom", "glow", "luma"]):
        case "blur":
            softness = 1 + rng.uniform(3, 20) * peak
            return blurred(blend(old, new, progress), softness, softness ** rng.pick([0, 1]))
        case "zoom":
            return blend(moved(old, 1 + rng.uniform(0.5, 4) * progress, 0 * peak, 0 * peak), new, progress)
        case "glow":
            return blend(blend(old, new, progress), rng.colour() / 2 + WHITE / 2, peak[:, None, None] * rng.clouds(2))
        case _:
            return blend(old, new, np.clip(2 * progress[:, None, None] - rng.pick([old, new])[..., 0] / 255, 0, 1))


def fade(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    """Fade through a colour. Either half may be a cut."""
    colour, lowest = rng.pick([BLACK, BLACK, BLACK, WHITE, WHITE, rng.colour()]), rng.pick([0.5, rng.random()])
    depth = np.where(progress < lowest, progress / lowest, (1 - progress) / (1 - lowest))
    depth = np.minimum(depth * rng.pick([1, 1, 1.2, 1.6]), 1)
    return blend(blend(old, new, progress >= lowest), colour, depth)


def wipe(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    angle = rng.pick([0, 0, np.pi / 2, rng.uniform(0, np.pi)])
    line = X * np.cos(angle) + Y * np.sin(angle)
    patterns = [
        *[line] * 5,
        np.abs(line),  # barn doors
        np.hypot(X * 16 / 9, Y),  # iris
        np.maximum(np.abs(X), np.abs(Y)),  # box
        np.maximum(X * rng.pick([1, -1]), Y * rng.pick([1, -1])),  # corner
        np.arctan2(X, Y),  # clock
        line * rng.integers(2, 6) % 1 + rng.pick([0, 1]) * line,  # blinds
        X * 4 % 1 + (X * 4 // 1 + Y * 3 // 1) % 2,  # chequers
        rng.clouds(int(rng.integers(2, 18))),
    ]
    order = rng.pick(patterns) * rng.pick([1, -1])
    softness = rng.pick([0.02, 0.02, rng.scale(0.03, 0.8)])
    past = progress[:, None, None] * (1 + softness) - (order - order.min()) / np.ptp(order)
    frames = blend(old, new, np.clip(past / softness, 0, 1))
    if rng.chance(0.2):  # a border, or a graphic that sweeps across
        frames = blend(frames, blend(rng.colour(), rng.colour(), rng.clouds(4)[None]), abs(past) < rng.scale(0.02, 0.5))
    return frames


def push(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    """Slide or shrink one picture off the other, or push it away."""
    backwards = rng.chance(0.5)
    top, under, gone = (new, old, 1 - progress) if backwards else (old, new, progress)
    right, down = rng.pick([(WIDTH, 0), (-WIDTH, 0), (0, HEIGHT), (0, -HEIGHT)])
    zoom = np.ones_like(gone)
    match rng.pick(["push", "push", "slide", "shrink"]):
        case "push":
            pushed = moved(under, zoom, right * (gone - 1), down * (gone - 1))
            return np.asarray(pushed + moved(top, zoom, right * gone, down * gone))
        case "shrink":
            zoom, right, down = 1 - gone, *(rng.uniform(-0.5, 0.5, 2) * (WIDTH, HEIGHT) * rng.pick([0, 1]))
    cover = moved(np.ones_like(top), zoom, right * gone, down * gone)
    return np.asarray(under * (1 - cover) + moved(top, zoom, right * gone, down * gone))


def stinger(rng: Sampler, old: Array, new: Array, progress: Array) -> Array:
    """Swell a graphic to hide a cut, as before a replay."""
    peak = 1 - np.abs(2 * progress - 1)
    logo = blend(rng.colour(), rng.colour(), (rng.clouds(int(rng.integers(2, 8))) > 0.5)[None])
    logo = moved(np.repeat(logo, len(old), axis=0), 1 + progress, 0 * peak, 0 * peak)
    outline = rng.pick([np.hypot(X, Y) / 1.42, np.maximum(np.abs(X), np.abs(Y)), rng.clouds(3)])
    return blend(blend(old, new, progress > 0.5), logo, outline < rng.uniform(0.9, 1.5) * peak[:, None, None])


EFFECTS: tuple[tuple[Effect, FrameRole], ...] = (
    *[(dissolve, FrameRole.DISSOLVE)] * 13,
    *[(fancy_dissolve, FrameRole.DISSOLVE)] * 2,
    *[(fade, FrameRole.FADE)] * 4,
    *[(wipe, FrameRole.WIPE)] * 4,
    (push, FrameRole.WIPE),
    (stinger, FrameRole.WIPE),
)
