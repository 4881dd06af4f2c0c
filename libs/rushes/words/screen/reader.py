"""Finds and reads rows of text in a picture, with the PP-OCR models that come inside RapidOCR."""

from dataclasses import dataclass
from importlib.metadata import distribution
from itertools import pairwise

import cv2
import numpy as np

from rushes.media.source import fit
from rushes.text.terms import is_unspaced
from rushes.types.arrays import Pixels
from rushes.words.screen.regions import TextRegion

_DETECTION_SIDE = 640  # pixels. Rows are found in a copy of this size, and read in the picture itself.
_MIN_HEIGHT = 9  # pixels
_ROW_HEIGHT = 48  # pixels, as the recogniser takes a row
_MIN_SPACE_PROBABILITY = 0.15  # In tight type the recogniser rates a space below "nothing here", but well above zero.


@dataclass(frozen=True)
class Reading:
    """What a recogniser made of one picture of a row."""

    text: str
    score: float  # the mean confidence of its characters, from 0 to 1
    weakest: float = 0  # the lowest confidence of any of them


class TextReader:
    """Detects and recognises text. It is safe to share between threads.

    Each call takes one core, so that it can run beside the decoder.
    """

    def __init__(self) -> None:
        import onnxruntime
        from rapidocr import RapidOCR

        # Named outright, so that it never asks its own model hub for them.
        models = distribution("rapidocr").locate_file("rapidocr/models")
        self._ocr = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Det.model_path": f"{models}/PP-OCRv6_det_small.onnx",
                "Det.limit_type": "max",
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            }
        )
        self._ocr(np.zeros((64, 64, 3), np.uint8))  # which loads the detector
        # The recogniser is run directly, since RapidOCR does not give the probabilities of spaces.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._recogniser = onnxruntime.InferenceSession(
            f"{models}/PP-OCRv6_rec_small.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._alphabet = ["", *self._recogniser.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    def find(self, picture: Pixels) -> list[TextRegion]:
        """Return the boxes of those rows of text in a grey picture that are about level."""
        height, width = picture.shape
        size = [max(round(side / 32), 1) * 32 for side in fit(width, height, _DETECTION_SIDE)]
        small = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        detected = self._ocr.text_det(np.repeat(small[..., None], 3, axis=2)).boxes
        if detected is None:
            return []
        boxes = []
        for corners in detected * [width / size[0], height / size[1]]:
            left, top = corners.min(axis=0).astype(int).tolist()
            right, bottom = np.ceil(corners.max(axis=0)).astype(int).tolist()
            box = TextRegion(left, top, min(right, width), min(bottom, height))
            level = box.height < 1.6 * np.linalg.norm(corners[3] - corners[0])
            if level and _MIN_HEIGHT <= box.height <= box.width:
                boxes.append(box)
        return boxes

    def read(self, row: Pixels) -> Reading:
        """Read the grey picture of one row of text, by the best path through the recogniser's CTC output."""
        probabilities = self._probabilities(row)
        best = probabilities.argmax(axis=1)
        is_new = np.diff(best, prepend=0) != 0
        steps = np.flatnonzero(is_new & (best != 0)).tolist()
        steps = [step for step in steps if not self._alphabet[best[step]].isspace()]
        if not steps:
            return Reading("", 0)
        text = self._alphabet[best[steps[0]]]
        for before, step in pairwise(steps):
            character = self._alphabet[best[step]]
            space = probabilities[before + 1 : step, -1].max(initial=0)
            if space > (0.5 if is_unspaced(character) else _MIN_SPACE_PROBABILITY):
                text += " "
            text += character
        confidences = probabilities[steps, best[steps]]
        return Reading(text, float(confidences.mean()), float(confidences.min()))

    def _probabilities(self, row: Pixels) -> np.ndarray:
        """Return the probability of each character at each step along a row, with shape (steps, characters)."""
        width = max(round(row.shape[1] * _ROW_HEIGHT / row.shape[0] / 8), 2) * 8
        scaled = cv2.resize(row, (width, _ROW_HEIGHT)).astype(np.float32) / 127.5 - 1
        return np.asarray(self._recogniser.run(None, {"x": np.tile(scaled, (1, 3, 1, 1))})[0][0])
