"""Moves a made-up camera over real footage, under a channel's logo, banner and crawl."""

import cv2
import numpy as np

WIDTH, HEIGHT = 320, 180
MOVES = ("static", "pan left", "pan right", "tilt up", "tilt down", "zoom in", "zoom out", "handheld")

_VIEW = 0.62  # of the footage's width and height, which leaves room to move


def filmed(pictures, move, seed=0, size=(WIDTH, HEIGHT)):
    """The pictures of a fixed camera, as if it had made a move. The seed says how far it goes."""
    chance, (height, width) = np.random.default_rng(seed), pictures.shape[1:3]
    eased = -np.cos(np.linspace(0, np.pi, len(pictures))) / 2  # from -0.5 to 0.5
    progress = eased * chance.uniform(0.15, 0.55)
    x, y, zoom = np.zeros((3, len(pictures)))
    if move == "handheld":
        shakes = [cv2.GaussianBlur(chance.normal(size=(len(pictures), 1)), (0, 0), len(pictures) / 60) for _ in "xy"]
        x, y = (0.012 * shake.ravel() / shake.std() for shake in shakes)
    elif move != "static":
        axis = {"pan": x, "tilt": y, "zoom": zoom}[move.split()[0]]
        axis += progress if move in ("pan right", "tilt down", "zoom in") else -progress
    shot = []
    for picture, right, down, view in zip(pictures, x, y, _VIEW * np.exp(-zoom), strict=True):
        left, top = width * (0.5 + (right - 0.5) * view), height * (0.5 + (down - 0.5) * view)
        warp = np.array([[view * width / size[0], 0, left], [0, view * height / size[1], top]])
        shot.append(cv2.warpAffine(picture, warp, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))
    return branded(np.stack(shot))


def branded(pictures):
    """A copy with a still logo and a still banner, and a crawl that runs to the left."""
    pictures, (height, width) = pictures.copy(), pictures.shape[1:3]

    def write(picture, text, x, y, scale, colour):
        place = round(x * width), round(y * height)
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_DUPLEX, scale * height / 180, colour, 1, cv2.LINE_AA)

    for number, picture in enumerate(pictures):
        picture[round(0.05 * height) : round(0.2 * height), round(0.8 * width) : round(0.96 * width)] = 200, 0, 0
        picture[round(0.7 * height) : round(0.88 * height), round(0.05 * width) : round(0.95 * width)] = 245
        picture[round(0.9 * height) :] = 0, 0, 90
        write(picture, "TV 7", 0.81, 0.16, 0.6, (255, 255, 255))
        write(picture, "RIVER BURSTS ITS BANKS AGAIN", 0.06, 0.81, 0.55, (0, 0, 0))
        write(picture, "Trains are late + Shares rise + " * 9, -number / 200, 0.98, 0.4, (255, 255, 255))
    return pictures
