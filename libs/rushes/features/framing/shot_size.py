"""Tells a shot's size by comparing its keyframes' embeddings with those of descriptions. It suits any encoder.

The descriptions' embeddings under the default model ship with Rushes, so that indexing loads no text encoder.
After editing one, run `make concept-vectors`, and raise the version of the stage `shotsize`.
"""

from pathlib import Path

import numpy as np
import scipy  # which loads its parts only as they are used

from rushes.concepts import prompts
from rushes.concepts.margins import unit
from rushes.types.arrays import Vectors
from rushes.types.framing import ShotSize

_SHIPPED = Path(__file__).with_name("prompts.safetensors")


def _of_each_subject(template: str) -> tuple[str, ...]:
    """Return a description for each of many subjects, so that their mean says little of what is shown."""
    people = "a man", "a woman", "people", "a news presenter", "an athlete"
    things = "an animal", "a vehicle", "a machine", "a building", "a plant"
    return tuple(template.format(subject) for subject in (*people, *things))


def _of_each_person(template: str) -> tuple[str, ...]:
    return tuple(template.format(person) for person in ("a man", "a woman", "a politician", "a reporter", "a worker"))


_DESCRIPTIONS = {
    ShotSize.CLOSE_UP: (
        "a close-up of a man's face",
        "a close-up of a woman's face",
        "a face that fills the frame",
        "a head and shoulders portrait",
        "a close-up of hands",
        "a close-up of a small object",
        "a close-up of an animal's head",
        "a close-up of food",
        "a close-up of a detail of a machine",
        "a close-up of a flower",
        *_of_each_subject("a close-up of {}"),
        *_of_each_person("a tight close-up of the face of {}, filling the frame"),
        *_of_each_person("a close-up of the hands of {}"),
        "a close-up shot in a television news report",
        "a close-up shot in a film",
        "a detail seen close up in a documentary, with a blurred background",
    ),
    ShotSize.MEDIUM: (
        "a man seen from the waist up",
        "a woman seen from the waist up",
        "a medium shot of a person talking",
        "a medium shot of two people side by side",
        "a presenter sitting behind a desk",
        "a person standing at a lectern",
        "a person at work, seen from the waist up",
        "a half-length portrait of a person gesturing",
        "a medium shot of a few people, from the knees up",
        *_of_each_subject("a medium shot of {}"),
        *_of_each_person("{} seen from the waist up"),
        "a medium shot in a television news report",
        "a medium shot in a film",
        "a medium shot in a documentary",
    ),
    ShotSize.WIDE: (
        "a wide shot of a room with people in it",
        "a wide shot of a street",
        "a wide view of a landscape",
        "a wide shot of a crowd",
        "a building seen from outside",
        "a full-length view of a person standing far from the camera",
        "a wide shot of players on a sports field",
        "a wide shot of a stage",
        "a wide shot of a television studio",
        "a wide shot of vehicles in the distance",
        "animals far away in a field",
        "a city skyline",
        *_of_each_subject("a wide shot of {}, seen from far away"),
        *_of_each_subject("a long shot of {} in the distance"),
        "many people walking in a large public place",
        "people around a table in a large meeting room, seen from afar",
        "a large group of people seen from a distance",
        "a wide establishing shot in a television news report",
        "a wide shot in a film",
        "a wide view of a place in a documentary",
    ),
    ShotSize.AERIAL: (
        "an aerial view of a city",
        "an aerial view of the countryside",
        "an aerial view of a road",
        "an aerial view of a coast",
        "an aerial view of buildings, looking down on their roofs",
        "drone footage from high above the ground",
        "an aerial view of a forest",
        "an aerial view of a crowd from a helicopter",
        "an aerial shot in a television news report",
        "an aerial shot in a film",
        "a drone shot in a documentary",
    ),
}
_GRAPHICS = (
    "a title card with text",
    "a logo on a plain background",
    "a map",
    "a chart or diagram",
    "a screenshot of a web page",
    "a page of text",
    "an abstract animated graphic",
    "a split screen with two pictures side by side",
    "a blank screen",
    "a weather map",
)
PROMPTS = (*(text for texts in _DESCRIPTIONS.values() for text in texts), *_GRAPHICS)

# The first two are in units of the encoder's temperature. All three were chosen on the benchmark `shot_sizes`.
_MEDIUM_PENALTY = 1.25  # Any picture of people leans towards the descriptions of a medium shot.
_MAX_GRAPHIC_LEAD = -0.5  # of the best graphic over the best description of a size
_MIN_PROBABILITY = 0.58


class ShotSizeClassifier:
    """Names a shot's size, unless it is unsure or the shot is a graphic."""

    def __init__(self, prompt_vectors: Vectors, temperature: float) -> None:
        """`prompt_vectors` has a row for each of `PROMPTS`, and `temperature` is the scale of the similarities."""
        *by_size, graphics = np.split(prompt_vectors, np.cumsum([len(texts) for texts in _DESCRIPTIONS.values()]))
        self._sizes = np.array([unit(vectors.mean(axis=0)) for vectors in by_size]) / temperature
        self._descriptions = np.vstack(by_size) / temperature
        self._graphics = graphics / temperature
        self._penalties = [_MEDIUM_PENALTY * (size is ShotSize.MEDIUM) for size in _DESCRIPTIONS]

    def classify(self, keyframes: Vectors) -> tuple[ShotSize, float] | None:
        """Return the size of a shot and a score over a half, given its keyframes' embeddings in shape (n, d)."""
        graphic_leads = (keyframes @ self._graphics.T).max(axis=1) - (keyframes @ self._descriptions.T).max(axis=1)
        if graphic_leads.mean() > _MAX_GRAPHIC_LEAD:
            return None
        by_keyframe = scipy.special.softmax(keyframes @ self._sizes.T - self._penalties, axis=1)
        probabilities = dict(zip(_DESCRIPTIONS, by_keyframe.mean(axis=0).tolist(), strict=True))
        probabilities[ShotSize.WIDE] += probabilities[ShotSize.AERIAL]  # An aerial is a wide shot too.
        for size in (ShotSize.AERIAL, ShotSize.WIDE, ShotSize.MEDIUM, ShotSize.CLOSE_UP):
            if probabilities[size] >= _MIN_PROBABILITY:
                return size, round(min(probabilities[size], 1), 3)
        return None


def shipped_prompt_vectors(model: str) -> Vectors | None:
    """Return the embeddings of `PROMPTS` under the model of this name, or None if they do not ship."""
    shipped = prompts.unpack(_SHIPPED.read_bytes())
    keys = [prompts.key(model, text) for text in PROMPTS]
    return np.array([shipped[key] for key in keys]) if shipped.keys() >= set(keys) else None


if __name__ == "__main__":
    from rushes.features.checkpoint import DEFAULT_MODEL, fetch
    from rushes.features.encoders import TextEncoder

    embedded = zip(PROMPTS, TextEncoder(fetch(DEFAULT_MODEL)).encode(PROMPTS), strict=True)
    _SHIPPED.write_bytes(prompts.pack({prompts.key(DEFAULT_MODEL, text): vector for text, vector in embedded}))
