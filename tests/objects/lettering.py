"""Logos of lettering, laid over pictures."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


def lettering(text, size=28):
    """How much of each pixel the text covers, with a margin."""
    font = ImageFont.load_default(2 * size)
    left, top, right, bottom = font.getbbox(text, stroke_width=1)
    image = Image.new("L", (right - left + size, bottom - top + size))
    ImageDraw.Draw(image).text((size / 2 - left, size / 2 - top), text, 255, font, stroke_width=1)
    return np.asarray(image.reduce(2)) / 255


def overlaid(picture, cover, x=40, y=30, opacity=1.0, plate=True):
    """A copy of a grey or colour picture with white lettering, on a dark plate or straight on the picture."""
    picture = picture.copy()
    region = picture[y : y + cover.shape[0], x : x + cover.shape[1]]
    alpha = opacity * (cover if picture.ndim == 2 else cover[..., None])
    region[:] = (40 if plate else region) * (1 - alpha) + 245 * alpha
    return picture


def compressed(picture):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_UNCHANGED)
