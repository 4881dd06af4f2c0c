"""Defines the thresholds that belong to one encoder. Their values are in its entry, in `registry`.

Every similarity here is a cosine. A picture's *background similarity* is its mean similarity to the built-in concepts
that suit it best, and a text's *margin* for that picture is its similarity less the background similarity.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextCalibration:
    """Says how pictures are tagged with concepts, and what a picture's background similarity is."""

    temperature: float
    """A margin that exceeds its threshold by this much takes a tag's score from 0.5 to 0.73."""
    concept_threshold: float
    """A picture is tagged with a concept if its margin is above this."""
    broad_concept_threshold: float
    """A broad concept, such as "man", is seldom a picture's subject, so it has this lower threshold."""
    passage_background_share: float
    """A search by video takes off this share of a passage's background similarity."""
    passage_background_offset: float
    """Adding this brings that share back to the level of one picture's background similarity."""
    related_concept_similarity: float
    """A concept is related to a text at this similarity, once the mean of the concepts is taken off both."""


@dataclass(frozen=True)
class SearchCalibration:
    """Turns a picture's margin for a query into a probability. No value depends on the library."""

    temperature: float
    """A margin that exceeds its threshold by this much takes a probability from 0.5 to 0.73."""
    concept_threshold: float
    """A picture matches a query that is a concept's name if its margin is above this."""
    broad_concept_threshold: float
    """This is the threshold if that concept is a broad one."""
    word_threshold: float
    """This is the threshold of any other query of one word."""
    sentence_threshold: float
    """This is the threshold of a full sentence. That of a shorter text lies between this and a concept's."""
    topic_threshold: float
    """This is the threshold of a topic, which every news picture is somewhat like."""
    everyday_similarities: tuple[float, float]
    """A text is wholly unusual at the first of these similarities to the nearest built-in phrase, and wholly
    everyday at the second, once the mean of the concepts is taken off both."""
    everyday_allowance: float
    """The threshold of a wholly everyday sentence is lower by this much."""
    passage_allowance: float
    """A sentence's threshold is lower by this much in a search by video, since fewer passages match by luck."""
    passage_background_weight: float
    """A search by video takes off only this much of each passage's own background similarity."""
    usual_passage_background: float
    """This typical background similarity stands in for the rest."""
    crop_handicap: float
    """This is taken off a crop's margin, since the best of several crops is higher by luck alone."""
    lettering_odds_ratio: float
    """A picture on which the query is written has its odds multiplied by this."""


@dataclass(frozen=True)
class PictureCalibration:
    """Says how pictures are matched with pictures."""

    threshold: float
    """Two pictures have something in common at this similarity."""
    temperature: float
    """A similarity that exceeds the threshold by this much takes a probability from 0.5 to 0.73."""
    threshold_with_text: float
    """This takes the place of `threshold` where the query has text beside its picture."""
    text_weight: float
    """The similarities of pictures spread about this many times as widely as the margins of text."""
    near_duplicate: float
    """A keyframe that is this similar to a marked one is never used as a negative example."""
    possible_copy: float
    """At this similarity a keyframe may be a cropped or captioned copy, so its keypoints are compared."""
    certain_copy: float
    """At this similarity a keyframe is a copy, with no further check."""


@dataclass(frozen=True)
class LinkCalibration:
    """Says how related segments are found."""

    similarity_range: tuple[float, float]
    """Two segments' likeness rises from 0 to 1 between these similarities."""
    same_subject: float
    """A keyframe of the context that is less similar than this to the anchor says nothing about it."""
    covered_by_probe: float
    """A keyframe that is more similar than this to one that is searched for needs no search of its own."""


@dataclass(frozen=True)
class EventCalibration:
    """Says how events are scored. A change to the first four alters the scores of events that are already stored."""

    background_share: float
    """Only this share of a window's background similarity is taken off, since much of it is the activity itself."""
    usual_background: float
    """This typical background similarity stands in for the remaining share."""
    threshold: float
    """A window matches an event's words if its margin is above this."""
    unfamiliarity_penalty: float
    """A window loses this many log-odds for each unit of similarity by which it is unlike the examples."""
    familiarity_allowance: float
    """A window is still like the examples if it is this much further from their centre than the least typical one."""
    same_place_similarities: tuple[float, ...]
    """Clips that are more similar than one of these were shot in one place. Validation uses the lowest that it can."""
    trusted_concept_similarities: tuple[float, float]
    """An event's mapped concepts are trusted least at the first of these similarities to its words, and wholly at the
    second, once the mean of the reference bank is taken off both."""


@dataclass(frozen=True)
class StructureCalibration:
    """Says how shots are grouped into scenes and chapters."""

    same_scene_range: tuple[float, float]
    """Each graph that votes on the scenes draws its threshold for linking two shots from this range."""
    same_story_range: tuple[float, float]
    """Two passages' mean embeddings are plainly of two stories at the first similarity, and of one at the second."""
    same_bumper: float
    """Two shots may be the same bumper at this similarity."""
    same_anchor: float
    """Two shots may show the same anchorperson at this similarity."""
    fixed_camera: float
    """Returning shots that are this similar count as an anchorperson's even if no person is tagged in them."""
    min_variance: float
    """A programme's embeddings are taken to vary at least this much, so that a uniform one is not split on noise."""


@dataclass(frozen=True)
class Calibration:
    """Holds all that turns one encoder's similarities into scores and decisions."""

    text: TextCalibration
    search: SearchCalibration
    pictures: PictureCalibration
    links: LinkCalibration
    events: EventCalibration
    structure: StructureCalibration
