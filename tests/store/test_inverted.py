import cv2
import numpy as np
import pytest

from rushes.objects.keypoints import describe
from rushes.objects.shortlist import Probe, postings_of
from rushes.objects.template import UPRIGHT, Template
from rushes.store.inverted import InvertedFile, Piece, Segment
from rushes.types.postings import Postings
from tests.footage import poster


def grey(seed):
    return cv2.cvtColor(poster(seed), cv2.COLOR_RGB2GRAY)


def read(source):
    """Video n has two keypoint frames, of the posters 2n and 2n + 1."""
    keypoint_frames = [
        describe(grey(2 * int(source) + keypoint_frame), None, 200).packed() for keypoint_frame in (0, 1)
    ]
    postings = postings_of(np.vstack(keypoint_frames), np.repeat([0, 1], list(map(len, keypoint_frames))))
    return [Segment(postings, [Piece(source, 0, 2)])]


def best(segments, seed):
    probe = Probe(Template.of(cv2.rotate(grey(seed), cv2.ROTATE_90_CLOCKWISE), variants=UPRIGHT))
    return max(
        (vote, one.frame(keypoint_frame))
        for one in segments
        for keypoint_frame, vote in zip(*probe.votes(one.postings), strict=True)
    )[1]


def test_plates_that_are_not_searched_crowd_out_none_that_are():
    """A station's logo is on a thousand keypoint frames, and one of them is searched."""
    logo = describe(grey(0), None, 200).packed()
    alone = postings_of(logo, np.zeros(len(logo), int))
    crowded = Postings.merged([(alone, np.array([keypoint_frame])) for keypoint_frame in range(1000)])
    probe = Probe(Template.of(grey(0), variants=UPRIGHT))
    keypoint_frames, votes = probe.votes(crowded, np.arange(1000) == 777)
    assert (keypoint_frames.tolist(), votes.tolist()) == ([777], pytest.approx(probe.votes(alone)[1].tolist()))


def test_plates_are_found_as_videos_come_and_go_and_segments_stay_few(tmp_path):
    index, sources = InvertedFile(tmp_path), set()
    for number in range(20):
        sources.add(str(number))
        segments = index.covering(sources, read)
        assert len(segments) < 8
    assert [best(segments, seed) for seed in (0, 13, 39)] == [("0", 0), ("6", 1), ("19", 1)]

    segments = InvertedFile(tmp_path).covering({"6", "19"}, lambda source: pytest.fail("It was read again."))
    assert sorted(piece.source for one in segments for piece in one.pieces) == ["19", "6"]
    assert [best(index.covering({"6", "19"}, read), seed) for seed in (13, 38)] == [("6", 1), ("19", 0)]
    assert len([path for path in tmp_path.iterdir() if path.is_dir()]) == len(segments)

    for torn in ("*/owners.npy", "segments.json"):
        next(tmp_path.glob(torn)).write_bytes(b"")
        assert best(InvertedFile(tmp_path).covering({"6", "19"}, read), 13) == ("6", 1)
