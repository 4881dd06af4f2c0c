import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.objects.keypoints import Keypoints, describe
from rushes.objects.matching import place, projected
from rushes.objects.template import Template
from rushes.objects.verification import Verifier
from tests.footage import BIKES, BUNNY, frames, poster
from tests.objects.lettering import compressed, lettering, overlaid

pytestmark = pytest.mark.slow


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def street(frame=150):
    return cv2.resize(grey(frames(BIKES)[frame]), (640, 360))


def found(template, picture):
    """Its corners, from keypoints as they are stored."""
    at = place(template, Keypoints.unpacked(describe(picture, None, 1000).packed()))
    if at is None:
        return None
    homography, agreement = Verifier.of(template, at.homography).aligned(at.homography, picture)
    return projected(homography, template.corners) if agreement.confirms(at.inliers) else None


@pytest.fixture(scope="module")
def template():
    return Template.of(grey(poster()))


@settings(max_examples=12)
@given(scale=st.floats(0.45, 2), turn=st.floats(0, 360), squeeze=st.floats(0.55, 1), hidden=st.booleans())
def test_an_object_is_placed_at_any_scale_angle_and_tilt_though_part_is_hidden(template, scale, turn, squeeze, hidden):
    corners = np.float32([[0, 0], [160, 0], [160, 120], [0, 120]])
    quad = ((corners - [80, 60]) * [squeeze, 1]) @ cv2.getRotationMatrix2D((0, 0), turn, scale)[:, :2] + [320, 180]
    thing, picture = cv2.GaussianBlur(grey(poster()), (0, 0), 0.4 / scale), street()
    thing[:, : 48 * hidden] = 90
    warp = cv2.getPerspectiveTransform(corners, np.float32(quad))
    cv2.warpPerspective(thing, warp, (640, 360), picture, borderMode=cv2.BORDER_TRANSPARENT)
    assert found(template, picture) == pytest.approx(quad, abs=3 + 4 * scale)


def test_another_object_or_a_mirror_image_is_not_it(template):
    for thing in (poster(1), poster()[:, ::-1]):
        picture = street()
        picture[100:220, 200:360] = grey(np.ascontiguousarray(thing))
        assert found(template, picture) is None


@pytest.mark.parametrize(("rows", "there"), [(120, True), (60, False)])
def test_at_the_edge_of_the_frame_a_side_is_the_object_but_a_corner_is_not(template, rows, there):
    picture = street()
    picture[100 : 100 + rows, -50:] = grey(poster())[:rows, :50]
    shift = np.array([[1.0, 0, 590], [0, 1, 100], [0, 0, 1]])
    assert Verifier.of(template, shift).agreement(shift, picture).confirms(inliers=40) == there


def test_a_logo_and_a_ticker_in_both_pictures_make_no_match_and_hide_none():
    def branded(picture):
        picture[10:70, 550:630] = cv2.resize(grey(poster(3)), (80, 60), interpolation=cv2.INTER_AREA)
        picture[-30:] = 20
        return cv2.putText(picture, "MARKETS STEADY + RAIN EXPECTED IN THE WEST", (5, 352), 0, 0.8, 255, 2)

    template = Template.of(branded(street()))
    assert found(template, branded(cv2.resize(grey(frames(BUNNY)[60]), (640, 360)))) is None
    moved = cv2.warpAffine(street(), np.float32([[0.5, 0, 40], [0, 0.5, 60]]), (640, 360))
    assert found(template, branded(moved))[0] == pytest.approx([40, 60], abs=4)


def test_stored_keypoints_are_near_what_was_found():
    exact = describe(street(), None, 300)
    stored = Keypoints.unpacked(packed := exact.packed())
    assert packed.shape == (300, 20)
    assert np.abs(stored.points - exact.points).max() < 0.32
    assert stored.sizes == pytest.approx(exact.sizes, rel=0.05)
    assert np.cos(stored.angles - exact.angles).min() > 0.998
    assert np.mean((stored.descriptors @ exact.descriptors.T).argmax(axis=1) == np.arange(300)) > 0.85
    assert len(Keypoints.unpacked(describe(np.zeros((3, 2), np.uint8), None, 9).packed())) == 0


@pytest.mark.parametrize(
    "box", [(150, 10, 20, 20), (-5, 0, 50, 50), (0, 0, 0, 9), (0, 0, 9, float("nan")), (9, 500, 9, 9)]
)
def test_a_box_that_is_not_in_the_picture_is_refused(box):
    with pytest.raises(InvalidArgumentError, match="not inside the picture, which is 160x120"):
        Template.of(grey(poster()), box)


@pytest.mark.parametrize("size", [(200, 300), (1, 1), (2, 900)])
def test_a_picture_with_no_texture_is_refused(size):
    with pytest.raises(InvalidArgumentError, match="too little texture"):
        Template.of(np.linspace(0, 255, size[1]).astype(np.uint8) * np.ones(size, np.uint8))


def logo(text):
    cover = lettering(text)
    return Template.of(compressed(overlaid(street(), cover)), (40, 30, *cover.shape[::-1])), cover


@pytest.mark.parametrize(
    ("text", "other"),
    [("ABC NEWS", "SKY NEWS"), ("MORNING SHOW", "MORNING LIVE"), ("C-SPAN", "U.S. STANDS"), ("RADAR", "AMBASSADORS")],
)
def test_a_logo_is_not_found_in_other_words_that_share_its_letters(text, other):
    template, cover = logo(text)
    assert found(template, compressed(overlaid(street(170), cover, 200, 250)))[0] == pytest.approx([200, 250], abs=2)
    assert found(template, compressed(overlaid(street(170), lettering(other), 200, 250))) is None


def test_a_logo_is_found_with_a_third_of_it_hidden():
    template, cover = logo("ABC NEWS")
    picture = overlaid(street(170), cover, 200, 250)
    picture[200:330, 150 : 200 + cover.shape[1] // 3] = cv2.resize(grey(frames(BUNNY)[0]), (640, 360))[:130, :1]
    assert found(template, compressed(picture))[0] == pytest.approx([200, 250], abs=3)


@settings(max_examples=20)
@given(frame=st.integers(0, 130), x=st.integers(0, 450), y=st.integers(0, 300), opacity=st.floats(0.4, 1))
def test_a_translucent_logo_is_told_from_its_absence_over_any_background(frame, x, y, opacity):
    template, cover = logo("ABC NEWS")
    scale = cover.shape[1] / template.picture.shape[1]
    there = np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
    background = (0.8 * cv2.resize(grey(frames(BUNNY)[frame]), (640, 360))).astype(np.uint8)

    def is_confirmed(picture):
        return Verifier.of(template, there).agreement(there, compressed(picture)).confirms_expected()

    assert is_confirmed(overlaid(background, cover, x, y, opacity, plate=False))
    assert not is_confirmed(background)
    assert not is_confirmed(overlaid(background, lettering("ABC SPORT"), x, y, opacity, plate=False))
