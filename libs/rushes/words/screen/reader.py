"""Finds and reads rows of text in a picture, with the PP-OCR models that come inside RapidOCR."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import distribution
from itertools import pairwise

import cv2
import numpy as np

from rushes.media.source import fit
from rushes.text.terms import is_unspaced
from rushes.types.arrays import Floats, Pixels
from rushes.words.screen.network import FEATURES, GlyphNetwork, columns_of
from rushes.words.screen.readings import Reading, best_path
from rushes.words.screen.regions import TextRegion
from rushes.words.screen.scripts import in_its_script

_DETECTION_SIDE = 640  # pixels. Rows are found in a copy of this size, and read in the picture itself.
_MIN_HEIGHT = 9  # pixels
_ROW_HEIGHT = 48  # pixels, as the recogniser takes a row
_MIN_SPACE_PROBABILITY = 0.15  # In tight type the recogniser rates a space below "nothing here", but well above zero.


class TextReader:
    """Detects and recognises text. It is safe to share between threads.

    Each call takes one core, so that it can run beside the decoder.
    """

    def __init__(self) -> None:
        import onnx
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
        detector = self._ocr.text_det  # With these as lists, it would scale each picture in double precision.
        detector.mean, detector.std = np.float32(detector.mean), np.float32(detector.std)
        # The recogniser is run directly, since RapidOCR gives neither its features nor the probabilities of spaces.
        model = onnx.load(f"{models}/PP-OCRv6_rec_small.onnx")
        model.graph.output.append(onnx.helper.make_tensor_value_info(FEATURES, onnx.TensorProto.FLOAT, None))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._recogniser = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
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
        """Read the grey picture of one row of text, in whichever script it is."""
        probabilities, features = self._recognise(row)
        return in_its_script(_decoded(probabilities, self._alphabet), self._glyphs.probabilities(features))

    def features(self, row: Pixels) -> Floats:
        """Return what the glyph network reads a row from, with shape (steps, features)."""
        return self._recognise(row)[1]

    @cached_property
    def _glyphs(self) -> GlyphNetwork:
        return GlyphNetwork()

    def _recognise(self, row: Pixels) -> tuple[Floats, Floats]:
        """Return the probability of each character, and the features, at each step along a row."""
        width = max(round(row.shape[1] * _ROW_HEIGHT / row.shape[0] / 8), 2) * 8
        scaled = cv2.resize(row, (width, _ROW_HEIGHT)).astype(np.float32) / 127.5 - 1
        probabilities, features = self._recogniser.run(None, {"x": np.tile(scaled, (1, 3, 1, 1))})
        return probabilities[0], columns_of(features)


def _decoded(probabilities: Floats, alphabet: Sequence[str]) -> Reading:
    """Return PP-OCR's reading of a row. The last character of its alphabet is the space."""
    letters = [(step, alphabet[index]) for step, index in best_path(probabilities) if not alphabet[index].isspace()]
    if not letters:
        return Reading("", 0)
    text = letters[0][1]
    for (before, _), (step, letter) in pairwise(letters):
        space = probabilities[before + 1 : step, -1].max(initial=0)
        if space > (0.5 if is_unspaced(letter) else _MIN_SPACE_PROBABILITY):
            text += " "
        text += letter
    confidences = probabilities[[step for step, _ in letters]].max(axis=1)
    return Reading(text, float(confidences.mean()), float(confidences.min()))
