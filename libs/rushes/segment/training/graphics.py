"""Titles, captions and station dressing. None of them begins a shot by coming or going."""

import string

import cv2
import numpy as np

from rushes.segment.training.canvas import BLACK, HEIGHT, WHITE, WIDTH, Array, Dice, X, Y, blend, moved


def lettering(dice: Dice, lines: int, size: float, height: int = HEIGHT) -> Array:
    """The share of each pixel that some centred lines of nonsense cover."""
    sheet = np.zeros((4 * height, 4 * WIDTH), np.uint8)
    font, weight, pitch = int(dice.integers(5)), int(dice.integers(1, 3) + size), 36 * size
    for line in range(lines):
        words = "".join(dice.choice(list(string.ascii_letters + " " * 8), dice.integers(4, 6 + int(11 / size))))
        (width, _), _ = cv2.getTextSize(words, font, size, weight)
        place = (2 * WIDTH - width // 2, int(2 * height + (line - lines / 2 + 0.8) * pitch))
        cv2.putText(sheet, words, place, font, size, (255,), weight)
    return np.asarray(cv2.resize(sheet, (WIDTH, height), interpolation=cv2.INTER_AREA), np.float32) / 255


def card(dice: Dice, count: int) -> Array:
    """A title, a roll of credits, or a chart."""
    ground = BLACK if dice.chance(0.5) else dice.colour()
    ink = WHITE if ground[0] < 130 else BLACK
    frames = np.broadcast_to(ground, (count, HEIGHT, WIDTH, 3)).copy()
    if dice.chance(0.3):
        frames = blend(frames, dice.colour(), dice.clouds(2)[None] * 0.6)
    if dice.chance(0.25):
        roll, speed = lettering(dice, 60, dice.uniform(0.25, 0.5), 10 * HEIGHT), dice.scale(0.1, 1)
        middles = [((WIDTH - 1) / 2, 2 * HEIGHT + speed * number) for number in range(count)]
        return blend(frames, ink, np.stack([cv2.getRectSubPix(roll, (WIDTH, HEIGHT), at) for at in middles]))
    for _ in range(dice.pick([0, 0, 0, 2, 5])):
        frames = blend(frames, dice.colour(), _panel(dice, dice.uniform(0.03, 0.2))[None])
    text = lettering(dice, int(dice.integers(1, 6)), dice.scale(0.35, 1.3))
    zoom = 1 + np.linspace(0, dice.pick([0, 0, 0.1, 0.4]), count, dtype=np.float32)
    return blend(frames, ink, moved(np.tile(text, (count, 1, 1)), zoom, 0 * zoom, 0 * zoom))


def captioned(dice: Dice, frames: Array) -> Array:
    """With a name strap, a title or an inset that is cut, faded or slid in and out."""
    count = len(frames)
    shown = dice.episode(count, dice.pick([1, 1, dice.scale(3, 20)]), dice.scale(10, 120))
    text = lettering(dice, int(dice.integers(1, 4)), dice.scale(0.35, 1.2))
    picture = blend(dice.colour(), dice.pick([WHITE, BLACK]), text[None])
    match dice.pick(["strap", "strap", "title", "inset"]):
        case "strap":
            drop = int(dice.integers(8, 14))
            picture = np.roll(picture, drop, axis=1)
            cover = (np.abs(Y - drop / 18) < dice.uniform(0.08, 0.28)) & (np.abs(X) < dice.uniform(0.6, 1.2))
        case "title":
            picture, cover = dice.pick([WHITE, WHITE, dice.colour()]), np.roll(text, dice.pick([0, 12]), axis=0)
        case _:
            cover = _panel(dice, dice.uniform(0.05, 0.3))
    arrived = X < 2.02 * shown[:, None, None] - 1.01 if dice.chance(0.3) else shown[:, None, None]  # noqa: SIM300
    return blend(frames, picture, cover * arrived * dice.pick([1, 1, 0.7]))


def dressed(dice: Dice, frames: Array) -> Array:
    """A whole programme under what outlasts its shots: bars at the sides, a logo, a banner, a ticker."""
    if dice.chance(0.2):
        frames[:, np.abs(Y[:, 0]) > dice.uniform(0.7, 0.9)] = BLACK
    elif dice.chance(0.2):
        frames[:, :, np.abs(X[0]) > dice.pick([0.75, 0.75, 0.32])] = BLACK
    elif dice.chance(0.06):
        frames[:, np.maximum(np.abs(X), np.abs(Y)) > dice.uniform(0.65, 0.85)] = dice.colour()
    if dice.chance(0.3):
        frames[:, _panel(dice, dice.uniform(0.005, 0.03)) > 0] = dice.colour()
    if dice.chance(0.25):
        rows, crawl = int(dice.integers(3, 11)), dice.pick([0, 0, 0.5])
        banner = blend(dice.colour(), dice.colour(), lettering(dice, 2, 0.5, rows)[None])[0]
        columns = (np.arange(WIDTH) + (crawl * np.arange(len(frames))).astype(int)[:, None]) % WIDTH
        frames[:, -rows:] = banner[:, columns].swapaxes(0, 1)
    return frames


def _panel(dice: Dice, area: float) -> Array:
    across, down = np.sqrt(area) * (shape := dice.scale(0.6, 1.6)), np.sqrt(area) / shape
    x, y = dice.uniform(across - 1, 1 - across), dice.uniform(down - 1, 1 - down)
    return np.asarray((np.abs(X - x) < across) & (np.abs(Y - y) < down), np.float32)
