import cv2
import numpy as np
import pytest

from rushes.features.motion.codebook import LENGTH, shipped
from rushes.features.motion.flow import Flow, Step
from rushes.features.motion.histograms import Histograms
from rushes.features.motion.trajectories import WIDTHS, Tracker, follow
from tests.footage import BIKES, CAR, frames, swaying


def grey(pictures):
    return [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]


def trajectories(pictures):
    tracker = Tracker()
    return np.vstack([tracker.push(picture) for picture in pictures])


def filmed(pan=0, zoom=0, walk=(0, 0), count=10):
    """A still street through a moving camera, with a face that walks `walk` pixels a frame on the screen."""
    (street, face), pictures = grey([frames(BIKES)[150], frames(CAR)[0, 40:100, 120:190]]), []
    for step in range(count):
        camera = cv2.getRotationMatrix2D((160, 90), 0, 1.4 + zoom * step) + np.array([[0, 0, pan * step], [0, 0, 0]])
        pictures.append(cv2.warpAffine(street, camera, (320, 180)))
        if any(walk):
            x, y = 120 + walk[0] * step, 60 + walk[1] * step
            pictures[-1][y : y + 60, x : x + 70] = face
    return pictures


@pytest.mark.parametrize("camera", [{}, {"pan": 4}, {"zoom": 0.02}], ids=["still", "pan", "zoom"])
def test_the_camera_s_own_motion_leaves_almost_no_trajectory(camera):
    assert len(trajectories(filmed(**camera))) < 40
    assert len(trajectories(filmed(**camera, walk=(0, 3)))) > 200


def test_a_point_is_followed_on_the_screen_and_its_flow_is_taken_against_the_ground():
    pictures, flow = filmed(pan=-2, walk=(3, 0)), Flow()
    steps = tuple(map(flow.step, pictures, pictures[1:]))
    paths = follow(steps)
    paths = paths[:, (np.abs(paths[0] - [155, 90]) < 20).all(axis=1)]  # well inside the face
    assert np.median(paths[-1] - paths[0], axis=0) == pytest.approx([8 * 3, 0], abs=1)
    assert np.median(steps[0].residual[70:110, 130:180], axis=(0, 1)) == pytest.approx([3 + 2, 0], abs=0.3)


def test_each_histogram_counts_the_direction_that_it_is_named_for():
    rows, columns = np.mgrid[:64, :64].astype(np.float32)
    flow = np.dstack([np.zeros_like(rows), 2 + columns / 64])  # downwards, and faster to the right
    step = Step((3 * rows).astype(np.uint8), None, flow, flow)
    (quarters,) = Histograms(step).quarters(np.array([[32.0, 32.0]]), np.array([32.0]))
    hog, hof, mbhx, mbhy = np.split(quarters[0, 0], [8, 17, 25])
    pixels = 8 * 8  # at half size, where a difference across three pixels spans four of the frame's
    assert hog == pytest.approx(np.eye(8)[2] * pixels * 12, abs=0.5)
    assert hof == pytest.approx(np.eye(9)[2] * pixels * flow[0, 16:32, 1].mean(), abs=0.1)
    assert mbhx == pytest.approx(0, abs=1e-3)
    assert mbhy == pytest.approx(np.eye(8)[0] * pixels * 4 / 64, abs=1e-2)


def test_each_part_of_a_descriptor_is_hellinger_normalised():
    found = trajectories(filmed(walk=(3, 1)))
    for part in np.split(found, np.cumsum(WIDTHS)[:-1], axis=1):
        assert np.sum(part**2, axis=1) == pytest.approx(1, abs=1e-3)
    assert (WIDTHS, found.min()) == ([96, 108, 96, 96], 0)


def test_like_motion_gives_like_vectors_whatever_is_behind_it():
    clips = [swaying(way, 50, seed)[::2] for way in ("across", "down") for seed in range(3)]
    vectors = np.array([shipped().encode(trajectories(grey(clip))) for clip in clips])
    likeness = vectors @ vectors.T
    assert (vectors.shape, np.diag(likeness)) == ((6, LENGTH), pytest.approx(1, abs=1e-4))
    assert (np.argsort(-likeness)[:, :3] // 3 == np.repeat([0, 1], 3)[:, None]).all()


@pytest.mark.parametrize("size", [(2, 2), (8, 320), (33, 35), (181, 319)])
def test_frames_of_any_size_or_of_one_colour_are_still(size):
    found = trajectories([np.full(size, 90, np.uint8)] * 12 + [np.zeros(size[::-1], np.uint8)] * 2)
    assert shipped().encode(found).tolist() == [0] * (LENGTH - 1) + [1]
