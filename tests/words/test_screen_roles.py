"""Roles are given to lines that are laid out here as stations lay them out, in a picture of 1280 by 720."""

import random
from dataclasses import replace

import pytest

from rushes.words.screen.blocks import columns
from rushes.words.screen.linking import linked
from rushes.words.screen.regions import TextRegion
from rushes.words.screen.roles import annotate
from rushes.words.screen.rows import Line

PICTURE = TextRegion(0, 0, 1280, 720)


def line(text, start, end, top, height, left=None, right=None, **changes):
    """A row that is flush at the left or the right, or else centred."""
    width = round(height * (0.42 * columns(text) + 0.4))
    if left is None:
        left = right - width if right else 640 - width // 2
    box = TextRegion(left, top, left + width, top + height)
    return replace(Line(text, 0.99, start, end, box, PICTURE, is_steady=True, has_plate=True), **changes)


def roles(lines, cuts=()):
    return {block.text: block.attributes["role"] for block in annotate(lines, cuts)}


ROLLING_NEWS = [
    line("KXN", 0, 30, 30, 50, right=1240),
    line("18:05", 0, 30, 670, 32, right=1240),
    line("EVENING REPORT", 0, 30, 555, 30, left=120),
    line("Harbour closed after ferry runs aground", 0, 12, 595, 56, left=120),
    line("Marta Kowalska", 13, 18, 588, 46, left=120),
    line("Harbour master, Gdynia", 13, 18, 632, 30, left=120),
    line("Divers inspect the hull", 19, 30, 595, 56, left=120),
    line("Rail strike called off after talks", 0, 10, 672, 30, left=120),
    line("Inflation falls for a third month", 10, 20, 672, 30, left=120),
    line("Snow expected in the north", 20, 30, 672, 30, left=120),
    line("PORT OFFICE", 4, 7, 250, 40, left=700, has_plate=False),
]
ROLLING_ROLES = {
    "KXN": "furniture",
    "18:05": "furniture",
    "EVENING REPORT": "furniture",
    "Harbour closed after ferry runs aground": "headline",
    "Marta Kowalska, Harbour master, Gdynia": "name",
    "Divers inspect the hull": "headline",
    "Rail strike called off after talks": "crawl",
    "Inflation falls for a third month": "crawl",
    "Snow expected in the north": "crawl",
    "PORT OFFICE": "other",
}
CAPTIONED = [
    line("We were asleep when the water came", 0, 3, 620, 48, has_plate=False),
    line("Nobody warned us", 3, 5, 620, 48, has_plate=False),
    line("and now we have nothing left.", 5, 9, 620, 48, has_plate=False),
    line("www.example.org", 0, 9, 40, 30, left=500),
]
CAPTIONED_ROLES = {row.text: "caption" for row in CAPTIONED[:3]} | {"www.example.org": "furniture"}


def mirrored(row):
    return replace(row, box=replace(row.box, left=1280 - row.box.right, right=1280 - row.box.left))


def pillarboxed(row):
    def shrunk(box):
        return TextRegion(box.left // 2 + 320, box.top // 2, box.right // 2 + 320, box.bottom // 2)

    return replace(row, box=shrunk(row.box), area=shrunk(PICTURE))


@pytest.mark.parametrize("change", [replace, mirrored, pillarboxed])
@pytest.mark.parametrize(("lines", "expected"), [(ROLLING_NEWS, ROLLING_ROLES), (CAPTIONED, CAPTIONED_ROLES)])
def test_roles_hold_from_either_side_and_inside_black_bars(lines, expected, change):
    assert roles([change(row) for row in lines], cuts=[8, 16]) == expected


def test_roles_hold_in_a_bulletin_whose_layout_changes_from_item_to_item():
    chance, lines, expected, offset = random.Random(0), [], [], 0
    for _ in range(60):
        item, item_roles = chance.choice([(ROLLING_NEWS, ROLLING_ROLES), (CAPTIONED, CAPTIONED_ROLES)])
        lines += [replace(row, start=row.start + offset, end=row.end + offset) for row in item]
        expected += item_roles.items()
        offset += max(row.end for row in item) + 2
    assert sorted((block.text, block.attributes["role"]) for block in annotate(lines)) == sorted(expected)


def test_a_headline_and_a_logo_that_both_stay_for_a_whole_item_are_told_apart():
    lines = [
        line("KXN NEWS", 0, 40, 545, 36, left=120),
        line("Will the new dam hold back", 0, 40, 585, 50, left=120),
        line("the spring floods?", 0, 40, 632, 50, left=120),
    ]
    expected = {"KXN NEWS": "furniture", "Will the new dam hold back the spring floods?": "headline"}
    assert roles(lines, cuts=[10, 20]) == expected


def test_one_large_word_that_comes_and_goes_is_a_headline_and_one_that_stays_is_a_logo():
    assert roles([line("WILDFIRES", 4, 12, 590, 70, left=120)]) == {"WILDFIRES": "headline"}
    assert roles([line("NEWSROOM24", 0, 60, 590, 70, left=120)]) == {"NEWSROOM24": "furniture"}


def test_a_programmes_name_on_the_desk_and_the_wall_is_no_headline():
    wall = line("KXN RUGBY", 0, 6, 280, 60)
    assert "headline" not in roles([wall, line("KXN RUGBY EXTRA", 0, 6, 520, 50)]).values()
    assert roles([line("KXN RUGBY EXTRA", 0, 6, 520, 50)]) == {"KXN RUGBY EXTRA": "headline"}
    banner = "Rugby chiefs quit after vote"
    assert roles([line("RUGBY CHIEFS QUIT", 0, 6, 280, 40), line(banner, 0, 6, 595, 56)])[banner] == "headline"


def test_the_last_rows_of_a_slate_are_not_hidden_among_the_furniture():
    lines = [
        line("Programme no. ABC1234X", 0, 20, 250, 40, left=200),
        line("Producer: Marta Kowalska", 0, 20, 325, 40, left=200),
        line("Duration 28 minutes", 0, 20, 400, 40, left=200),
        line("Aspect ratio 16:9, stereo", 0, 20, 620, 34, left=200),
        line("KXN Television", 0, 20, 30, 34, right=1240),
    ]
    assert roles(lines) == {row.text: "other" for row in lines[:4]} | {"KXN Television": "furniture"}


def test_a_subheading_is_not_hidden_among_the_furniture():
    lines = [
        line("ENERGY CRISIS", 5, 35, 560, 60, left=120),
        line("Ministers meet to agree a cap on prices", 5, 35, 622, 34, left=120),
    ]
    assert roles(lines, cuts=[20]) == {"ENERGY CRISIS": "headline", "Ministers meet to agree a cap on prices": "other"}


@pytest.mark.parametrize(
    ("rows", "person", "job"),
    [
        (["AMARA OKONKWO", "NURSE AT THE CLINIC"], "AMARA OKONKWO", "NURSE AT THE CLINIC"),
        (["Dr Anna van der Berg", "Virologist"], "Dr Anna van der Berg", "Virologist"),
        (["Pedro Sánchez, presidente del Gobierno"], "Pedro Sánchez", "presidente del Gobierno"),
        (["Helen Clark"], "Helen Clark", None),
        (["Helen Clark", "@helenclark"], "Helen Clark", None),
        (["Ольга Смирнова", "корреспондент"], "Ольга Смирнова", "корреспондент"),
        (["محمد الخطيب", "مراسل في بيروت"], "محمد الخطيب", "مراسل في بيروت"),
        (["王小明", "市民代表"], "王小明", "市民代表"),
        (["BREAKING NEWS", "Bridge collapses in the capital"], None, None),
        (["WILDFIRES SPREAD"], None, None),
        (["Hong Kong Protests"], None, None),
    ],
)
def test_a_name_banner_gives_a_person_and_a_job(rows, person, job):
    lines = [line(row, 2, 7, 570 + 54 * number, 52 - 18 * number, left=200) for number, row in enumerate(rows)]
    attributes = annotate(lines)[0].attributes
    assert (attributes.get("person"), attributes.get("job")) == (person, job)


def test_the_parts_of_a_right_to_left_row_are_joined_from_the_right():
    first = line("زلزال يضرب", 0, 5, 600, 56, right=1100)
    second = line("جنوب تركيا", 0, 5, 600, 56, right=first.box.left - 10)
    assert roles([second, first]) == {"زلزال يضرب جنوب تركيا": "headline"}


def test_a_box_holds_the_whole_banner_in_display_pixels():
    name, job = line("Helen Clark", 0, 5, 500, 50, left=100), line("Chair", 0, 5, 550, 30, left=100)
    (banner,) = annotate([name, job], scale=(1.5, 1.5))
    assert banner.box == (150, 750, 1.5 * name.box.width, 120)


def test_the_sightings_of_a_line_agree_on_its_wording():
    sightings = [
        line("Harbour clo", 1, 1.5, 600, 50, left=100, is_steady=False),
        line("Harbour closed today", 1.5, 4, 600, 50, left=100),
        line("Harbourclosed todav", 4, 5, 600, 50, left=100, score=0.9),
        line("Harbour closed today", 5.5, 8, 600, 50, left=100),
        line("Harbour closed Monday", 8, 12, 600, 50, left=100),
    ]
    expected = [(1, 8, "Harbour closed today"), (8, 12, "Harbour closed Monday")]
    assert [(row.start, row.end, row.text) for row in linked(sightings)] == expected
