"""Draws titles, captions and station dressing. None of them begins a shot by coming or going."""

import string

import cv2
import numpy as np

from rushes.segment.training.canvas import BLACK, HEIGHT, WHITE, WIDTH, Array, Sampler, X, Y, blend, moved


def lettering(rng: Sampler, lines: int, size: float, height: int = HEIGHT) -> Array:
    """Return the share of each pixel that some centred lines of nonsense cover."""
    sheet = np.zeros((4 * height, 4 * WIDTH), np.uint8)
    font, weight, pitch = int(rng.integers(5)), int(rng.integers(1, 3) + size), 36 * size
    for line in range(lines):
        words = "".join(rng.choice(list(string.ascii_letters + " " * 8), rng.integers(4, 6 + int(11 / size))))
        (width, _), _ = cv2.getTextSize(words, font, size, weight)
        place = (2 * WIDTH - width // 2, int(2 * height + (line - lines / 2 + 0.8) * pitch))
        cv2.putText(sheet, words, place, font, size, (255,), weight)
    return np.asarray(cv2.resize(sheet, (WIDTH, height), interpolation=cv2.INTER_AREA), np.float32) / 255


def card(rng: Sampler, count: int) -> Array:
    """Return the frames of a title, a roll of credits, or a chart."""
    ground = BLACK if rng.chance(0.5) else rng.colour()
    ink = WHITE if ground[0] < 130 else BLACK
    frames = np.broadcast_to(ground, (count, HEIGHT, WIDTH, 3)).copy()
    if rng.chance(0.3):
        frames = blend(frames, rng.colour(), rng.clouds(2)[None] * 0.6)
    if rng.chance(0.25):
        roll, speed = lettering(rng, 60, rng.uniform(0.25, 0.5), 10 * HEIGHT), rng.scale(0.1, 1)
        middles = [((WIDTH - 1) / 2, 2 * HEIGHT + speed * number) for number in range(count)]
        return blend(frames, ink, np.stack([cv2.getRectSubPix(roll, (WIDTH, HEIGHT), at) for at in middles]))
    for _ in range(rng.pick([0, 0, 0, 2, 5])):
        frames = blend(frames, rng.colour(), _panel(rng, rng.uniform(0.03, 0.2))[None])
    text = lettering(rng, int(rng.integers(1, 6)), rng.scale(0.35, 1.3))
    zoom = 1 + np.linspace(0, rng.pick([0, 0, 0.1, 0.4]), count, dtype=np.float32)
    return blend(frames, ink, moved(np.tile(text, (count, 1, 1)), zoom, 0 * zoom, 0 * zoom))


def captioned(rng: Sampler, frames: Array) -> Array:
    """Add a name strap, a title or an inset that is cut, faded or slid in and out."""
    count = len(frames)
    shown = rng.episode(count, rng.pick([1, 1, rng.scale(3, 20)]), rng.scale(10, 120))
    text = lettering(rng, int(rng.integers(1, 4)), rng.scale(0.35, 1.2))
    picture = blend(rng.colour(), rng.pick([WHITE, BLACK]), text[None])
    match rng.pick(["strap", "strap", "title", "inset"]):
        case "strap":
            drop = int(rng.integers(8, 14))
            picture = np.roll(picture, drop, axis=1)
            cover = (np.abs(Y - drop / 18) < rng.uniform(0.08, 0.28)) & (np.abs(X) < rng.uniform(0.6, 1.2))
        case "title":
            picture, cover = rng.pick([WHITE, WHITE, rng.colour()]), np.roll(text, rng.pick([0, 12]), axis=0)
        case _:
            cover = _panel(rng, rng.uniform(0.05, 0.3))
    arrived = X < 2.02 * shown[:, None, None] - 1.01 if rng.chance(0.3) else shown[:, None, None]  # noqa: SIM300
    return blend(frames, picture, cover * arrived * rng.pick([1, 1, 0.7]))


def dressed(rng: Sampler, frames: Array) -> Array:
    """Add what outlasts a programme's shots: bars at the sides, a logo, a banner, a ticker."""
    if rng.chance(0.2):
        frames[:, np.abs(Y[:, 0]) > rng.uniform(0.7, 0.9)] = BLACK
    elif rng.chance(0.2):
        frames[:, :, np.abs(X[0]) > rng.pick([0.75, 0.75, 0.32])] = BLACK
    elif rng.chance(0.06):
        frames[:, np.maximum(np.abs(X), np.abs(Y)) > rng.uniform(0.65, 0.85)] = rng.colour()
    if rng.chance(0.3):
        frames[:, _panel(rng, rng.uniform(0.005, 0.03)) > 0] = rng.colour()
    if rng.chance(0.25):
        rows, crawl = int(rng.integers(3, 11)), rng.pick([0, 0, 0.5])
        banner = blend(rng.colour(), rng.colour(), lettering(rng, 2, 0.5, rows)[None])[0]
        columns = (np.arange(WIDTH) + (crawl * np.arange(len(frames))).astype(int)[:, None]) % WIDTH
        frames[:, -rows:] = banner[:, columns].swapaxes(0, 1)
    return frames


def _panel(rng: Sampler, area: float) -> Array:
    shape = rng.scale(0.6, 1.6)
    across, down = np.sqrt(area) * shape, np.sqrt(area) / shape
    x, y = rng.uniform(across - 1, 1 - across), rng.uniform(down - 1, 1 - down)
    return np.asarray((np.abs(X - x) < across) & (np.abs(Y - y) < down), np.float32)
