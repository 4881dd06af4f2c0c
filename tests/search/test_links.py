"""Links, in a library in memory whose pictures, words and embeddings are whatever a test gives them."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.search.links.agreement import Agreement
from rushes.search.links.linker import Linker
from rushes.search.links.wording import Script
from rushes.search.query import Unit
from rushes.types.annotations import Annotation, Track
from rushes.types.concepts import ConceptScore
from rushes.types.detectors import Kind
from rushes.types.hits import KeyframeRecord, keyframe_key
from rushes.types.outline import Outline, PassageEmbedding, Segment
from rushes.types.search import SearchScope
from rushes.types.timecode import Timecode
from tests.search.library import EVERYTHING, Library

FLOOD = (
    "The Danube has burst its banks in Passau, where firefighters stacked sandbags overnight. "
    "Hundreds of residents were evacuated from flooded cellars as the rainfall continued."
)
FLOOD_AGAIN = (
    "Volunteers in Passau are clearing mud and sandbags now that the Danube is falling. "
    "Insurers expect enormous claims from shopkeepers whose basements were ruined."
)
HOCHWASSER = (
    "Nach tagelangem Dauerregen steht die Altstadt unter Wasser. Rettungskräfte bringen Anwohner mit "
    "Schlauchbooten in Notunterkünfte, und die Pegel steigen weiter, warnen Behörden und Meteorologen."
)
BUDGET = (
    "The chancellor defended her budget against furious pensioners and economists yesterday. "
    "Inflation, borrowing and mortgage costs dominated a noisy session of the treasury committee."
)
TENNIS = (
    "An unseeded teenager stunned the defending champion in a tiebreak at the tournament. "
    "Spectators cheered every rally, volley and backhand of an astonishing semifinal."
)

STORY_SECONDS = 20
TIMECODE = Timecode(Fraction(25))


def direction(number, towards=0, cosine=0.0):
    """Return a unit vector that has a cosine with one axis, and otherwise lies along another."""
    axes = np.eye(16)
    return cosine * axes[towards] + np.sqrt(1 - cosine**2) * axes[number]


class Newsroom(Library):
    """Each story lasts 20 seconds, and is one chapter of two scenes. Its words are said in the first."""

    def __init__(self):
        super().__init__()
        self.outline_of, self.lines, self.chapters_edited = {}, {}, {}
        self.stories = 0

    def story(self, video, said="", *, meaning=None, looks=None, tags=(), language="en", **screen):
        """Add a story to a video. Unless it is told otherwise, it looks like no other and has no embedding."""
        self.stories += 1
        outline = self.outline_of.get(video, Outline((), ()))
        start = len(outline.chapters) * STORY_SECONDS
        middle, end = start + STORY_SECONDS / 2, start + STORY_SECONDS
        scenes = (Segment(start, middle, None), Segment(middle, end, None))
        for scene in scenes:
            time = scene.start + 1
            concepts = tuple(ConceptScore(tag, 0.9) for tag in tags)
            record = KeyframeRecord(
                video, video, keyframe_key(video, time), time, "", scene.start, scene.end, "", concepts
            )
            self.keyframes.append((record, direction(self.stories) if looks is None else looks))
        chapter = Segment(start, end, None, keywords=tuple(said.split()[1:2]))
        outline = replace(outline, scenes=outline.scenes + scenes, chapters=(*outline.chapters, chapter))
        if meaning is not None:
            passage = PassageEmbedding(start, middle, len(said), np.rint(127 * meaning).astype(np.int8).tobytes())
            outline = replace(outline, embeddings=(*outline.embeddings, passage), passage_model="model")
        self.outline_of[video] = outline
        self._write(video, "speech", language, Annotation(start, middle, said))
        for role, text in screen.items():
            attributes = {} if role == "unsorted" else {"role": role, "person": text}
            self._write(
                video,
                "furniture" if role == "furniture" else "screen",
                language,
                Annotation(start, start + 4, text, attributes=attributes),
            )

    def _write(self, video, track, language, line):
        if line.text:
            self.lines.setdefault(video, {}).setdefault((track, language), []).append(line)
            self.say(video, line.start, line.text, track)

    def linker(self, video, unit=None, scope=EVERYTHING):
        return Linker(self.backend(), video, self.outline_of[video].chapters[-1].end, scope, unit)

    def links(self, video, start=None, end=None, **options):
        linker = self.linker(video, **options)
        return linker.links(linker.anchor(start, end), 10, context=True)

    def reasons(self, video, *span):
        return {link.hit.video_id: link.relation.why for link in self.links(video, *span)}

    def outlines(self, run_ids, scope):
        return {run: (self.outline_of[run], TIMECODE) for run in run_ids}

    def count_without_scenes(self, scope):
        return 0

    def edited_chapters(self, run_ids, scope):
        return {run: (self.chapters_edited[run], TIMECODE) for run in run_ids if run in self.chapters_edited}

    def tracks(self, run_ids, scope):
        return {
            run: [Track(name, tuple(lines), language) for (name, language), lines in self.lines.get(run, {}).items()]
            for run in run_ids
        }

    def matches_in(self, run_id, detectors, scope):
        matches = [(detector.summary.name, *match) for detector in detectors for match in self.detected[detector]]
        return [(name, score, hit) for name, score, hit in matches if hit.run_id == run_id]

    def grey_keyframe(self, record, longest_side, scope):
        raise FileNotFoundError(record.keyframe)


@pytest.fixture
def library():
    return Newsroom()


def ranges(links):
    return [(link.hit.video_id, link.hit.start, link.hit.end) for link in links]


ALIKE = direction(15, cosine=0.93)  # to direction(0), and not so alike as to be a copy
SAME = direction(0)


def test_items_on_one_story_are_linked_and_the_reason_names_what_they_share(library):
    library.story("monday", FLOOD, meaning=SAME)
    library.story("tuesday", FLOOD_AGAIN, meaning=direction(1, cosine=0.5))
    library.story("other", BUDGET, meaning=direction(2, cosine=0.3))
    (link,) = library.links("monday")
    assert link.hit.video_id == "tuesday"
    assert set(link.relation.keywords) == {"Danube", "Passau", "sandbags"}
    assert link.relation.why == "Both mention {}, {} and {}.".format(*link.relation.keywords)


def test_meaning_links_one_story_across_languages(library):
    library.story("english", FLOOD, meaning=SAME)
    library.story("german", HOCHWASSER, meaning=direction(1, cosine=0.7), language="de")
    assert library.reasons("english") == {"german": "What they say is close in meaning: Danube here, tagelangem there."}


def test_a_like_topic_with_no_word_in_common_is_not_the_same_story(library):
    library.story("budget", BUDGET, meaning=SAME)
    library.story("tennis", TENNIS, meaning=direction(1, cosine=0.6))
    assert library.links("budget") == []


def test_embeddings_of_different_models_are_not_compared(library):
    library.story("flood", FLOOD, meaning=SAME)
    library.story("budget", BUDGET, meaning=SAME)
    library.outline_of["budget"] = replace(library.outline_of["budget"], passage_model="another")
    assert library.links("flood") == []


def test_a_library_with_no_embeddings_links_by_words_and_says_so(library):
    library.story("monday", FLOOD)
    library.story("tuesday", FLOOD_AGAIN)
    library.story("other", BUDGET)
    linker = library.linker("monday")
    assert ranges(linker.links((0, 20), 10, context=True)) == [("tuesday", 0, 20)]
    assert "Reindex" in linker.warnings()[0]


@pytest.mark.parametrize("role", ["furniture", "crawl", "other", "name", "unsorted"])
def test_screen_text_that_is_the_stations_links_nothing(library, role):
    shared = {role: "Penelope Featherstonehaugh Quixote Marmalade"}
    library.story("flood", FLOOD, **shared)
    library.story("budget", BUDGET, **shared)
    assert library.links("flood") == []


def test_a_sign_off_that_names_the_presenter_and_the_programme_links_nothing(library):
    sign_off = " I am Penelope Featherstonehaugh, for Zebra Nightwatch."
    screen = {"name": "Penelope Featherstonehaugh", "furniture": "ZEBRA NIGHTWATCH"}
    for video, said in {"flood": FLOOD, "budget": BUDGET, "flood again": FLOOD_AGAIN}.items():
        library.story(video, said + sign_off, **screen)
    (link,) = library.links("flood")
    assert set(link.relation.keywords) == {"Danube", "Passau", "sandbags"}


def test_one_word_that_is_often_repeated_is_no_story(library):
    library.story("flood", FLOOD + " Catastrophe!" * 20)
    library.story("budget", BUDGET + " Catastrophe!" * 20)
    assert library.links("flood") == []


def test_a_headline_links_unless_any_story_could_have_it(library):
    library.story("report", FLOOD, meaning=SAME, headline="Bavaria declares emergency")
    library.story("reaction", BUDGET, meaning=direction(1, cosine=0.2), headline="BAVARIA DECLARES EMERGENCY")
    assert library.reasons("report") == {"reaction": "Same headline: “Bavaria declares emergency”."}
    library.story("first", TENNIS, meaning=direction(2), headline="Breaking news")
    library.story("second", FLOOD_AGAIN, meaning=direction(3, 2, 0.3), headline="Breaking news")
    assert library.links("first") == []


def test_words_in_a_script_without_spaces_are_matched_and_cited_whole(library):
    library.story("first", "核电厂今晚停机，工程师检查反应堆。", language="zh")  # noqa: RUF001
    library.story("second", "居民担心核电厂的反应堆老化。", language="zh")
    library.story("third", "今年的球队赢得了冠军。", language="zh")
    (link,) = library.links("first")
    assert (link.hit.video_id, set(link.relation.keywords)) == ("second", {"核电厂", "反应堆"})


def test_the_little_words_of_a_language_without_a_word_list_link_nothing(library):
    library.story("first", "Mae hi wedi bod yn bwrw glaw yn y dre ac mae yr afon wedi gorlifo", language="cy")
    library.story("second", "Mae hi wedi bod yn ennill yn y gêm ac mae yr hyfforddwr wedi dathlu", language="cy")
    assert library.links("first") == []


def test_silent_clips_are_linked_by_what_they_show(library):
    library.story("first", looks=SAME, tags=["flood"])
    library.story("second", looks=ALIKE, tags=["flood"])
    library.story("report", FLOOD, looks=ALIKE, tags=["flood"])
    why = "Both show flood. They look much alike."
    assert library.reasons("first") == {"second": why, "report": why}
    assert ranges(library.links("first")) == [("second", 0, 10), ("second", 10, 20), ("report", 0, 20)]


@pytest.mark.parametrize("tag", ["news anchor", "talking head", "tv studio", "speech"])
def test_a_presenter_or_a_studio_links_nothing(library, tag):
    library.story("first", looks=SAME, tags=[tag, "desk"])
    library.story("second", looks=ALIKE, tags=[tag, "desk"])
    assert library.links("first") == []


def test_pictures_cannot_link_items_whose_words_are_about_different_things(library):
    library.story("budget", BUDGET, meaning=SAME, looks=SAME, tags=["street"])
    library.story("tennis", TENNIS, meaning=direction(1, cosine=0.3), looks=ALIKE, tags=["street"])
    assert library.links("budget") == []


def test_pictures_settle_what_the_words_leave_in_doubt(library):
    library.story("anchor", FLOOD, meaning=SAME, looks=SAME, tags=["flood"])
    library.story("alike", HOCHWASSER, meaning=direction(1, cosine=0.56), looks=ALIKE, tags=["flood"], language="de")
    library.story("unlike", HOCHWASSER, meaning=direction(1, cosine=0.56), language="de")
    ((video, why),) = library.reasons("anchor").items()
    assert (video, why.endswith("Both show flood. They look much alike.")) == ("alike", True)


def test_the_same_picture_is_a_copy_unless_other_things_are_said_over_it(library):
    library.story("anchor", FLOOD, looks=SAME)
    library.story("repeat", FLOOD.replace("Passau", "Passow").replace("cellars", "sellers"), looks=SAME)
    library.story("mute copy", looks=SAME)
    library.story("same camera", FLOOD_AGAIN, looks=SAME)
    assert list(library.reasons("anchor")) == ["same camera"]


@pytest.mark.parametrize(("second_box", "expected"), [((10, 10, 60, 30), []), ((200, 90, 80, 40), ["second"])])
def test_a_saved_object_links_unless_it_keeps_its_place_across_a_cut(library, second_box, expected):
    for video in ("first", "second"):
        library.story(video)
        library.detect(Kind.OBJECT, "Emblem", video, 0, 20, 0.95)
        library.outline_of[video] = replace(library.outline_of[video], scenes=(Segment(0, 20, None),))
    (matches,) = library.detected.values()
    matches[:] = [(score, replace(hit, track=((1, (10, 10, 60, 30)), (15, second_box)))) for score, hit in matches]
    assert library.reasons("first") == dict.fromkeys(expected, "Both show Emblem.")


@pytest.fixture
def bulletins(library):
    for said, meaning in [(BUDGET, 1), (FLOOD, 2), (TENNIS, 3)]:
        library.story("six", said, meaning=direction(meaning))
    library.story("ten", FLOOD_AGAIN, meaning=direction(4, 2, 0.6))
    library.story("ten", HOCHWASSER, meaning=direction(5), language="de")
    return library


def test_a_link_leads_to_the_story_or_to_the_unit_that_is_asked_for(bulletins):
    (link,) = bulletins.links("ten", 0, 20)
    assert (ranges([link]), link.hit.moment()) == ([("six", 20, 40)], (20, "00:00:20:00"))
    assert ranges(bulletins.links("ten", 0, 20, unit=Unit.SCENE)) == [("six", 20, 30), ("six", 30, 40)]
    assert bulletins.links("ten", 0, 20, scope=SearchScope(max_length=15)) == []
    bulletins.chapters_edited["six"] = [(0, 18), (18, 41), (41, 60)]
    assert ranges(bulletins.links("ten", 0, 20)) == [("six", 18, 41)]


def test_a_bulletin_is_linked_by_each_of_its_stories_and_a_range_by_its_own(bulletins):
    assert ranges(bulletins.links("six")) == ranges(bulletins.links("six", 30)) == [("ten", 0, 20)]
    assert bulletins.links("six", 0, 21) == bulletins.links("six", 39, 60) == []


@given(st.text("ab 核电ไทย-'.É9", max_size=40), st.text("ab 核电ไทย-'.É9", max_size=40))
def test_agreement_is_symmetric_and_cites_only_the_anchors_own_words(first, second):
    ours, theirs = (
        Script([Track("speech", (Annotation(0, 5, text),), "en")], None).wording((0, 5), (0, 5))
        for text in (first, second)
    )
    agreement = Agreement(ours, theirs)
    assert 0 <= agreement.score < 1
    assert agreement.score == pytest.approx(Agreement(theirs, ours).score)
    assert all(phrase and phrase in first for phrase in agreement.phrases)
