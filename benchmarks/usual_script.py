"""The baseline: what most people write. PySceneDetect, the middle frame of each shot, and transformers."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import av
import click
import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scenedetect import AdaptiveDetector, SceneManager, open_video
from transformers import AutoImageProcessor, AutoTokenizer, SiglipTextModel, SiglipVisionModel, pipeline
from transformers.utils import logging

from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.words.speech.models import ON_CPU

logging.set_verbosity_error()
logging.disable_progress_bar()

_BATCH = 8


class PlainImages:
    def __init__(self) -> None:
        folder = fetch(DEFAULT_MODEL).folder
        self._processor = AutoImageProcessor.from_pretrained(DEFAULT_MODEL)
        self._model = SiglipVisionModel.from_pretrained(folder, dtype=torch.float32)

    def encode(self, images: Sequence[Image.Image]) -> NDArray[np.float32]:
        with torch.inference_mode():
            batches = (images[start : start + _BATCH] for start in range(0, len(images), _BATCH))
            pooled = [self._model(**self._processor(batch, return_tensors="pt")).pooler_output for batch in batches]
            return np.asarray(torch.nn.functional.normalize(torch.cat(pooled)))


class PlainTexts:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
        self._model = SiglipTextModel.from_pretrained(fetch(DEFAULT_MODEL).folder, dtype=torch.float32)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        lower = [text.lower() for text in texts]
        ids = self._tokenizer(lower, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            return np.asarray(torch.nn.functional.normalize(self._model(input_ids=ids["input_ids"]).pooler_output))


def frames_at(path: Path, numbers: Sequence[int]) -> list[Image.Image]:
    capture, frames = cv2.VideoCapture(str(path)), []
    for number in numbers:
        capture.set(cv2.CAP_PROP_POS_FRAMES, number)
        frames.append(Image.fromarray(cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB)))
    return frames


def _frames_through_pyav(path: Path, numbers: Sequence[int]) -> list[Image.Image]:
    video, frames = open_video(str(path), backend="pyav"), []
    for number in numbers:
        video.seek(number)
        frames.append(Image.fromarray(cv2.cvtColor(np.asarray(video.read()), cv2.COLOR_BGR2RGB)))
    return frames


def _shot_pictures(path: Path) -> list[Image.Image]:
    # OpenCV's wheel gives blank frames for interlaced video, so for that PySceneDetect's other backend is used.
    with av.open(path) as file:
        is_interlaced = next(file.decode(video=0)).interlaced_frame
    backend, read = ("pyav", _frames_through_pyav) if is_interlaced else ("opencv", frames_at)
    scenes = SceneManager()
    scenes.add_detector(AdaptiveDetector())
    scenes.detect_scenes(open_video(str(path), backend=backend))
    return read(
        path, [(start.frame_num + end.frame_num) // 2 for start, end in scenes.get_scene_list(start_in_scene=True)]
    )


def _sound(path: Path) -> NDArray[np.float32]:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-vn", "-ac", "1", "-ar", "16000", "-f", "f32le", "-"]
    return np.frombuffer(subprocess.check_output(command), np.float32).copy()


@click.command()
@click.argument("paths", nargs=-1, type=Path)
@click.option("--speech", is_flag=True, help="Transcribe too, with the Whisper that Rushes has on a CPU.")
def main(paths: Sequence[Path], speech: bool) -> None:
    """Print how many shots were embedded, and how many words were heard."""
    images = PlainImages()
    shots, words = sum(len(images.encode(_shot_pictures(path))) for path in paths), 0
    if speech:
        whisper = pipeline("automatic-speech-recognition", ON_CPU, dtype=torch.float32)
        for path in paths:
            # Its default of five beams would make this baseline take twice as long.
            heard = whisper(_sound(path), return_timestamps=True, generate_kwargs={"num_beams": 1})
            words += len(heard["text"].split())
    print(shots, words)


if __name__ == "__main__":
    main()
