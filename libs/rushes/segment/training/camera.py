"""Films a shot from the stock, with all that can happen inside one and be taken for a transition."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rushes.segment.training.canvas import BLACK, HEIGHT, WHITE, WIDTH, Array, Sampler, X, Y, blend, blurred
from rushes.segment.training.graphics import captioned
from rushes.segment.training.stock import SIZE, SourceFootage
from rushes.types.arrays import Pixels


@dataclass(frozen=True)
class Grade:
    """A change of colours. Shots that share a strong one are as alike as those of a football match."""

    matrix: Array  # 3x4, on YUV

    @classmethod
    def random(cls, rng: Sampler) -> "Grade":
        contrast, level, tint = rng.uniform(0.75, 1.2), rng.normal(120, 12), rng.normal(128, 3, 2)
        saturation = rng.uniform(0.7, 1.4)
        match rng.pick(["plain"] * 6 + ["night", "grey", "tinted", "tinted"]):
            case "night":
                contrast = rng.scale(0.15, 0.5)
                level, saturation = 16 + contrast * rng.uniform(40, 110), contrast
            case "grey":
                saturation = 0
            case "tinted":
                contrast, saturation, tint = rng.uniform(0.3, 0.9), rng.uniform(0.1, 0.6), rng.normal(128, 16, 2)
        hue = rng.normal(0, 0.5)
        linear = np.diag([contrast, 0, 0])
        linear[1:, 1:] = saturation * np.array([[np.cos(hue), -np.sin(hue)], [np.sin(hue), np.cos(hue)]])
        return cls(np.column_stack([linear, [level, *tint] - linear @ [120, 128, 128]]).astype(np.float32))

    def __call__(self, frames: Array) -> Array:
        return np.asarray(cv2.transform(frames.reshape(-1, WIDTH, 3), self.matrix), np.float32).reshape(frames.shape)


def scenery(rng: Sampler, stock: SourceFootage) -> Pixels:
    """Return a take; or, as a take of one frame, a wide view in which a pan finds new things."""
    if rng.chance(0.62):
        return rng.pick(rng.pick(stock.clips))
    (width, height), first = SIZE, rng.integers(len(stock.photos) - 15)
    tiles = stock.photos[rng.pick([first + np.arange(15), rng.integers(len(stock.photos), size=15)])]
    mosaic = tiles.reshape(3, 5, height, width, 3).swapaxes(1, 2).reshape(3 * height, 5 * width, 3)
    # A second copy, half a tile over, hides the seams.
    waves = (np.sin(np.arange(count * side) * np.pi / side) for count, side in ((3, height), (5, width)))
    hidden = np.outer(*(np.minimum(np.abs(wave) * 3, 1) for wave in waves))
    shifted = np.roll(mosaic, (height // 2, width // 2), (0, 1))
    view = cv2.blendLinear(mosaic, shifted, hidden.astype(np.float32), (1 - hidden).astype(np.float32))
    if rng.chance(0.4):  # a pitch, a sky or a wall, with a few things on it
        y, x = np.ogrid[-1.5 * height : 1.5 * height, -2.5 * width : 2.5 * width]
        beyond = rng.pick([1, -1]) * y + rng.normal(0, 0.2) * x > rng.uniform(-40, 20)
        bare = cv2.resize(rng.random((45, 160), np.float32), (5 * width, 3 * height)) < rng.uniform(0.75, 0.95)
        cover = (beyond & bare).astype(np.float32) * rng.uniform(0.85, 1)
        view = cv2.blendLinear(np.full_like(view, rng.colour()), view, cover, 1 - cover)
    return np.asarray(view, np.uint8)[None]


def film(rng: Sampler, stock: SourceFootage, take: Pixels, count: int, grade: Grade) -> tuple[Array, NDArray[np.bool_]]:
    """Return a shot's frames, and which of them a flash has spoilt."""
    frames = _photograph(rng, take, count)
    for _ in range(rng.pick([0, 0, 0, 1, 3] if len(take) > 1 else [0, 1, 3, 6])):
        frames = _add_passer_by(rng, frames, stock.photos[rng.integers(len(stock.photos))])
    if rng.chance(0.08):  # The focus is pulled.
        softness = 1 + rng.uniform(1, 5) * rng.episode(count, rng.scale(3, 30), rng.scale(1, 40))
        frames = blurred(frames, softness, softness)
    frames, flashed = _vary_light(rng, grade(frames))
    for _ in range(rng.pick([0, 0, 0, 0, 1, 2])):
        frames = captioned(rng, frames)
    return frames, flashed


def _photograph(rng: Sampler, take: Pixels, count: int) -> Array:
    # Time stands still or skips where frames are repeated or dropped.
    odds = rng.pick([[0, 1, 0, 0]] * 5 + [[0.15, 0.83, 0.02, 0], [0, 0.92, 0.06, 0.02]])
    judder = rng.choice([0, 1, 2, 3], count, p=odds)
    times, lap = judder.cumsum(), max(2 * len(take) - 2, 1)
    pace = rng.pick([0.5, 1, 1, 1, 1, 1, 2, 2, 3, rng.uniform(3, 9)])
    steps = (rng.integers(lap) + pace * times).astype(int) % lap
    path = _camera_path(rng, times[-1] + 1, still=len(take) == 1)[times]
    mirror, frames = rng.pick([1, 1, -1]), np.empty((count, HEIGHT, WIDTH, 3), np.float32)
    for number, (step, (x, y, zoom, roll)) in enumerate(zip(np.minimum(steps, lap - steps), path, strict=True)):
        cos, sin = (SIZE[0] / (2 * WIDTH) / zoom * turn(roll) for turn in (np.cos, np.sin))
        linear = np.array([[mirror * cos, -sin], [mirror * sin, cos]])
        matrix = np.column_stack([linear, np.array(take.shape[2:0:-1]) / 2 + (x, y) - linear @ (WIDTH, HEIGHT)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        large = cv2.warpAffine(take[step], matrix, (2 * WIDTH, 2 * HEIGHT), None, flags, cv2.BORDER_REFLECT)
        frames[number] = cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    smear = np.abs(np.diff(path, axis=0, prepend=path[:1])) * path[:, 2:3] * WIDTH / SIZE[0] * rng.uniform(0, 1)
    return blurred(frames, smear[:, 0], smear[:, 1])


def _camera_path(rng: Sampler, count: int, *, still: bool) -> Array:
    """Return, for each frame, where the camera points in pixels of the take, its zoom and its roll."""
    zoom = rng.pick([1, 1, rng.scale(1, 2.5)])
    room = np.array(SIZE) * (1 - 1 / zoom) / 2
    path = np.tile([*rng.uniform(-room, room), zoom, 0], (count, 1))
    if rng.chance(0.7 if still else 0.25):  # a pan or a tilt
        speed = rng.scale(0.1, 12 if still else 6) * (rng.normal() + rng.wander(count, rng.scale(10, 60)))
        path[:, :2] += np.outer(speed.cumsum(), rng.normal(0, [1, 0.35]))
    if rng.chance(0.3 if still else 0.12):  # a whip pan
        speed = rng.scale(4, 25) * rng.episode(count, rng.scale(2, 12), rng.scale(1, 20))
        path[:, :2] += np.outer(speed.cumsum(), np.roll([rng.pick([1, -1]), rng.normal(0, 0.2)], rng.chance(0.2)))
    if rng.chance(0.3 if still else 0.15):  # a zoom, slow or crashing
        path[:, 2] *= rng.scale(1.1, 4) ** rng.episode(count, rng.scale(5, 150), rng.scale(20, 150))
    if rng.chance(0.25):  # The camera is held in the hand.
        shake, period = rng.scale(0.3, 7), rng.scale(1, 15)
        for axis, size in ((0, shake), (1, shake), (3, shake / 100)):
            path[:, axis] += size * rng.wander(count, period)
    return path.astype(np.float32)


def _add_passer_by(rng: Sampler, frames: Array, photo: Pixels) -> Array:
    """Make something cross the picture, perhaps close to the lens."""
    across, times = rng.scale(0.08, 0.9), np.arange(len(frames)) - rng.integers(len(frames))
    down, speed = across * rng.uniform(1, 4), rng.pick([1, -1]) * rng.scale(0.002, 0.35)
    x = (speed * times + 0.1 * rng.wander(len(frames), 12)).astype(np.float32)
    seen = np.flatnonzero(np.abs(x) < 1 + 1.3 * across)
    reach = ((X - x[seen, None, None]) / across) ** 2 + ((Y - rng.uniform(-0.3, 0.8)) / down) ** 2
    skin = cv2.resize(photo[: rng.integers(10, 90), : rng.integers(20, 160)], (WIDTH, HEIGHT)).astype(np.float32)
    columns = (np.arange(WIDTH) - (x[seen, None] * WIDTH / 2).astype(int)) % WIDTH
    frames[seen] = blend(frames[seen], skin[:, columns].swapaxes(0, 1), np.clip((1 - reach) * rng.scale(2, 10), 0, 1))
    return frames


def _vary_light(rng: Sampler, frames: Array) -> tuple[Array, NDArray[np.bool_]]:
    count = len(frames)
    flashed = np.zeros(count, bool)
    if rng.chance(0.12):  # A lamp is switched, or the iris moves.
        change = rng.pick([-0.55, 0.9]) * rng.uniform(0.2, 1) * rng.episode(count, rng.scale(1, 40), 60)
        frames = blend(frames, BLACK, -change)
    if rng.chance(0.06):  # stage lights, fire or old film
        glow = np.abs(rng.wander(count, rng.scale(1, 12))) * rng.scale(0.03, 0.25)
        frames = blend(frames, rng.colour(), glow[:, None, None] * rng.clouds(2))
    if rng.chance(0.1):  # smoke, spray, sparks or a blast
        grain, period = int(rng.scale(2, 16)), rng.scale(1, 20)
        knots = np.stack([rng.clouds(grain) for _ in range(int(count / period) + 2)])
        knot, share = np.divmod(np.arange(count, dtype=np.float32)[:, None, None] / period, 1)
        drift = knots[knot.ravel().astype(int)] * (1 - share) + knots[knot.ravel().astype(int) + 1] * share
        burst = rng.episode(count, rng.scale(1, 20), rng.scale(2, 60))[:, None, None]
        thickness = np.clip((drift * rng.clouds(2) - rng.uniform(0.1, 0.4)) * 3, 0, 0.9)
        frames = blend(frames, rng.pick([WHITE, rng.colour()]), thickness * burst)
    for _ in range(rng.pick([1, 1, 2, 6]) if rng.chance(0.12) and count > 12 else 0):
        first, length = rng.integers(3, count - 6), rng.pick([1, 1, 1, 2, 3])
        spoilt = slice(first, first + length)
        strength = rng.uniform(0.3, 1) * rng.uniform(0.4, 1) ** np.arange(length)[:, None, None]
        spread = rng.pick([np.ones_like(X), rng.clouds(2), rng.pick([1, -1]) * Y > rng.uniform(-0.6, 0.6)])
        light = rng.pick([WHITE, WHITE, BLACK + (frames[spoilt] - BLACK) * np.array([3.5, 1, 1], np.float32), BLACK])
        frames[spoilt], flashed[spoilt] = blend(frames[spoilt], light, strength * spread), True
    return np.clip(frames, 10, 245), flashed
