"""Lists the encoders that Rushes knows. To add one, write its entry here and put it in `ENCODERS`."""

import unicodedata
from dataclasses import dataclass, replace

from rushes.features.calibration import (
    Calibration,
    EventCalibration,
    LinkCalibration,
    PictureCalibration,
    SearchCalibration,
    StructureCalibration,
    TextCalibration,
)


@dataclass(frozen=True)
class Preprocessing:
    """Says how pictures and text were prepared when the model was trained."""

    resampling: str
    """This filter of Pillow's squeezes a whole picture into the model's square."""
    pixel_scale: float
    pixel_offset: float
    """The model reads each byte of a picture as `byte / pixel_scale + pixel_offset`."""
    lower_case: bool

    def text(self, text: str) -> str:
        """Return the text as the model would have seen it in training, with single spaces."""
        text = unicodedata.normalize("NFKC", text)
        return " ".join((text.lower() if self.lower_case else text).split())


@dataclass(frozen=True)
class EncoderSpec:
    """A model that embeds pictures and text in one space, with all that Rushes must know to use it."""

    name: str
    """This is its name on the model hub, or the absolute path of its folder."""
    revision: str | None
    """This commit is downloaded from the hub. None means the latest."""
    model_type: str
    """Its config.json must name this architecture, which is the one that the towers are built for."""
    files: tuple[str, ...]
    preprocessing: Preprocessing
    calibration: Calibration


# The values were set by trial on development footage. Each comment names the benchmarks, in docs/benchmarks.md, that
# they were tried on or that measure them. Run those again after a change.
SIGLIP2_BASE = EncoderSpec(
    name="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    model_type="siglip",
    files=("config.json", "tokenizer.json", "model.safetensors"),
    preprocessing=Preprocessing(resampling="BILINEAR", pixel_scale=127.5, pixel_offset=-1, lower_case=True),
    calibration=Calibration(
        # The passage's share is the one that ranks the captions of `quality` best.
        text=TextCalibration(
            temperature=0.01,
            concept_threshold=0.0,
            broad_concept_threshold=-0.022,
            passage_background_share=0.75,
            passage_background_offset=0.0135,
            related_concept_similarity=0.45,
        ),
        # The thresholds of words were fitted on Corel's training photos, and the rest on `no_match` and `quality`.
        search=SearchCalibration(
            temperature=0.01,
            concept_threshold=-0.006,
            broad_concept_threshold=-0.026,
            word_threshold=0.0,
            sentence_threshold=0.012,
            topic_threshold=0.03,
            everyday_similarities=(0.5, 0.8),
            everyday_allowance=0.018,
            passage_allowance=0.008,
            passage_background_weight=0.5,
            usual_passage_background=0.088,
            crop_handicap=0.02,
            lettering_odds_ratio=0.02,
        ),
        # These were set by judgement, and no benchmark measures them on their own.
        pictures=PictureCalibration(
            threshold=0.75,
            temperature=0.04,
            threshold_with_text=0.65,
            text_weight=4.0,
            near_duplicate=0.95,
            possible_copy=0.82,
            certain_copy=0.97,
        ),
        # `links` measures these.
        links=LinkCalibration(similarity_range=(0.6, 0.95), same_subject=0.72, covered_by_probe=0.85),
        # These were tried on the benchmarks of events, both described and trained.
        events=EventCalibration(
            background_share=0.5,
            usual_background=0.085,
            threshold=0.01,
            unfamiliarity_penalty=50.0,
            familiarity_allowance=0.08,
            same_place_similarities=(0.93, 0.95, 0.97),
            trusted_concept_similarities=(0.3, 0.7),
        ),
        # These were chosen on one synthetic programme in each style of `outlines`, which scores other programmes.
        structure=StructureCalibration(
            same_scene_range=(0.76, 0.91),
            same_story_range=(0.52, 0.92),
            same_bumper=0.9,
            same_anchor=0.87,
            fixed_camera=0.94,
            min_variance=0.1,
        ),
    ),
)

# Each value is the one that the same share of similarities exceeds as exceeds the smaller model's, on the television
# items and 600 of Corel's training photos. Most come out all but the same, and are left so.
_BASE = SIGLIP2_BASE.calibration
SIGLIP2_LARGE = replace(
    SIGLIP2_BASE,
    name="google/siglip2-large-patch16-256",
    revision="787800c8990e6f058423089178e718139608408c",
    calibration=replace(
        _BASE,
        text=replace(_BASE.text, broad_concept_threshold=-0.024),
        search=replace(_BASE.search, broad_concept_threshold=-0.03, sentence_threshold=0.013),
        links=replace(_BASE.links, similarity_range=(0.57, 0.95), same_subject=0.7),
        events=replace(_BASE.events, usual_background=0.082),
        structure=replace(_BASE.structure, same_scene_range=(0.745, 0.91), same_story_range=(0.46, 0.915)),
    ),
)

ENCODERS = {spec.name: spec for spec in [SIGLIP2_BASE, SIGLIP2_LARGE]}
DEFAULT_ENCODER = SIGLIP2_BASE
GPU_ENCODER = SIGLIP2_LARGE


def encoder_spec(model: str) -> EncoderSpec:
    """Return the entry for a name on the hub or a folder.

    A model that has no entry is taken to be a SigLIP like the default. It borrows that one's preprocessing and
    calibration, and is not pinned.
    """
    return ENCODERS.get(model) or replace(DEFAULT_ENCODER, name=model, revision=None)
