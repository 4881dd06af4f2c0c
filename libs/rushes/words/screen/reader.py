"""Finds and reads rows of text in a picture, with the PP-OCR models that come inside RapidOCR."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution

import cv2
import numpy as np

from rushes.media.source import fit
from rushes.types.arrays import Pixels

_DETECTION_SIDE = 640  # pixels. Rows are found in a copy of this size, and read in the picture itself.
_MIN_HEIGHT = 9  # pixels


@dataclass(frozen=True)
class TextRegion:
    left: int
    top: int
    right: int
    bottom: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.right - self.left, 0) * max(self.height, 0)

    def of(self, picture: Pixels) -> Pixels:
        return picture[self.top : self.bottom, self.left : self.right]

    def shared(self, other: "TextRegion") -> float:
        """Return the share of this region that is inside another."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return TextRegion(left, top, min(self.right, other.right), min(self.bottom, other.bottom)).area / self.area


class TextReader:
    """Detects and recognises text. It is safe to share between threads.

    Each call takes one core, so that it can run beside the decoder.
    """

    def __init__(self) -> None:
        from rapidocr import RapidOCR

        # Named outright, so that it never asks its own model hub for them.
        models = distribution("rapidocr").locate_file("rapidocr/models")
        self._ocr = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Det.model_path": f"{models}/PP-OCRv6_det_small.onnx",
                "Det.limit_type": "max",
                "Rec.model_path": f"{models}/PP-OCRv6_rec_small.onnx",
                "Rec.rec_batch_num": 1,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            }
        )
        self._ocr(np.zeros((64, 64, 3), np.uint8))  # which loads the detector

    def find(self, picture: Pixels) -> list[TextRegion]:
        """Return the boxes of those rows of text in a grey picture that are about level."""
        height, width = picture.shape
        size = [max(round(side / 32), 1) * 32 for side in fit(width, height, _DETECTION_SIDE)]
        small = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        detected = self._ocr.text_det(_as_colour(small)).boxes
        if detected is None:
            return []
        boxes = []
        for corners in detected * [width / size[0], height / size[1]]:
            left, top = corners.min(axis=0).astype(int).tolist()
            right, bottom = np.ceil(corners.max(axis=0)).astype(int).tolist()
            box = TextRegion(left, top, right, bottom)
            level = box.height < 1.6 * np.linalg.norm(corners[3] - corners[0])
            if level and _MIN_HEIGHT <= box.height <= box.right - box.left:
                boxes.append(box)
        return boxes

    def read(self, picture: Pixels, boxes: Sequence[TextRegion]) -> list[tuple[str, float]]:
        """Return the text in each box, with a confidence from 0 to 1."""
        if not boxes:
            return []
        read = self._ocr.recognize_txt([_as_colour(box.of(picture)) for box in boxes])
        return [(" ".join(text.split()), float(score)) for text, score in zip(read.txts, read.scores, strict=True)]


def _as_colour(grey: Pixels) -> Pixels:
    return np.repeat(grey[..., None], 3, axis=2)
