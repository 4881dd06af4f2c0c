"""Checks that the pixels at a placement are the object's, all over it. This is what keeps false matches out.

Keypoints match letter by letter, so any caption can pass for part of a logo. Here each edge of the template must have
an edge of the same direction in the picture (Steger, "Occlusion, clutter, and illumination invariant object
recognition", 2002). Contrast does not count, and nor does what lies between the edges. So a translucent logo agrees
over any background.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from rushes.objects.matching import is_plausible, magnification, projected
from rushes.objects.template import Template
from rushes.types.arrays import Floats, Mask, Pixels

# The agreement that shows an object to be there. A placement that was searched for has had many chances to agree by
# luck, and one that was expected has had one.
_FOUND, _EXPECTED = 0.78, 0.55
_MIN_EXPECTED_WHOLE = 0.4  # Wrong letters can disagree so much that leaving them out lifts the rest.

# A few shared letters give only so many inliers. With more, the keypoints are evidence themselves and less is asked of
# the pixels, since the object may be solid or mostly out of the frame.
_FEW_INLIERS, _MANY_INLIERS = 25, 75
_AGREEMENT_WITH_MANY = 0.35

_MAX_HIDDEN_SHARE = 1 / 3
_MIN_VISIBLE_SHARE = 0.2  # Another picture may share a corner with the object.
_MIN_LETTERING_STRENGTH = 0.65  # of the edges that the template has there
_SAME_TONE, _OTHER_TONE = 0.15, 0.4  # of the object's range of grey levels
_MAX_SIDE, _MIN_SIDE = 80, 12  # pixels, between which the two are compared
_NOISE_LEVELS = 1.0  # grey levels a pixel; a gradient as weak as this has no sure direction
_TRACE = 0.2  # an agreement that unrelated lettering seldom passes
_HOPELESS, _ALIGNED = 0.3, 0.97  # agreements that further refinement will not mend, and need not
_ALIGNMENT_STEPS = ((1.5, cv2.MOTION_AFFINE), (0.8, cv2.MOTION_AFFINE), (0.8, cv2.MOTION_HOMOGRAPHY))  # blur, model
_ALIGNMENT_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)


@dataclass(frozen=True)
class Agreement:
    """The mean cosine between the directions of the template's edges and the picture's: 1 if they are the same."""

    whole: float  # What is out of the frame counts as 0.
    unhidden: float  # without the third that agrees least, if that may be hidden or out of the frame
    in_frame: float  # as `unhidden`, but of only the part that is in the frame
    is_contradicted: bool  # That third has other lettering, and no trace of the template's.

    def confirms(self, inliers: int) -> bool:
        """Return whether a placement that was searched for, and has so many inliers, is the object."""
        if inliers < _FEW_INLIERS:
            return self.unhidden >= _FOUND
        required = np.interp(inliers, (_FEW_INLIERS, _MANY_INLIERS), (_FOUND, _AGREEMENT_WITH_MANY))
        return bool(self.in_frame >= required and self.whole >= _MIN_VISIBLE_SHARE)

    def confirms_expected(self) -> bool:
        """Return whether the object is at a placement that other frames give reason to expect."""
        return self.unhidden >= _EXPECTED and self.whole >= _MIN_EXPECTED_WHOLE and not self.is_contradicted


@dataclass(frozen=True)
class Verifier:
    """Compares a template with pictures in which it has about one size."""

    template: Template
    expected: Pixels  # the template, at the size at which it is compared
    oversampling: int
    directions: Floats  # (2, height, width): unit vectors across its edges
    strengths: Floats  # (height, width): of its edges
    weights: Floats  # (height, width): near 1 on an edge, and near 0 elsewhere

    @classmethod
    def of(cls, template: Template, homography: Floats) -> Self:
        height, width = template.picture.shape
        magnified = magnification(template, homography)
        scale = min(_MAX_SIDE / np.sqrt(height * width), magnified, 1)
        size = [max(round(scale * side), _MIN_SIDE) for side in (width, height)]
        expected = np.asarray(cv2.resize(template.picture, size, interpolation=cv2.INTER_AREA), np.uint8)
        gradients = _gradients(expected)
        strengths = np.linalg.norm(gradients, axis=0) + 1e-6
        weights = np.minimum(strengths / max(float(np.percentile(strengths, 90)), _NOISE_LEVELS), 1) ** 2
        oversampling = int(np.clip(round(magnified / scale), 1, 4))
        return cls(template, expected, oversampling, gradients / strengths, strengths, weights)

    def agreement(self, homography: Floats, picture: Pixels) -> Agreement:
        """Return how well the picture agrees with the template, placed just so."""
        actual, visible = self._unwarped(homography, picture), self._visible_weights(homography, picture)
        cosines, strengths = self._cosines(actual)
        votes = visible * cosines

        def judged(weights: Floats) -> tuple[float, bool]:
            strip = _worst_strip(votes, weights)
            in_strip = _mean(votes[strip], weights[strip])
            if not self._has_other_lettering(strip, in_strip, actual, strengths):
                return _mean(votes[~strip], weights[~strip]), False
            return _mean(votes, weights), in_strip < _TRACE

        unhidden, is_contradicted = judged(self.weights)
        in_frame = unhidden if visible is self.weights else judged(visible)[0]
        return Agreement(_mean(votes, self.weights), unhidden, in_frame, is_contradicted)

    def mean_cosine(self, homography: Floats, picture: Pixels) -> float:
        """Return the plain agreement of the part that is in the frame, or 0 if that is under a fifth. It is quick."""
        visible = self._visible_weights(homography, picture)
        if visible.sum() < _MIN_VISIBLE_SHARE * self.weights.sum():
            return 0.0
        return _mean(visible * self._cosines(self._unwarped(homography, picture))[0], visible)

    def aligned(self, homography: Floats, picture: Pixels) -> tuple[Floats, Agreement]:
        """Return the placement, refined on the pixels if that makes it agree better, and its agreement.

        A few keypoints in one part of an object place its far end some pixels out.
        """
        best, best_cosine = homography, self.mean_cosine(homography, picture)
        for blur, model in _ALIGNMENT_STEPS:
            if best_cosine >= _ALIGNED:
                break
            refined = self._refined(best, picture, blur, model)
            cosine = -1.0 if refined is None else self.mean_cosine(refined, picture)
            if refined is not None and cosine > best_cosine:
                best, best_cosine = refined, cosine
            if best_cosine < _HOPELESS:
                break
        return best, self.agreement(best, picture)

    def _cosines(self, actual: Pixels) -> tuple[Floats, Floats]:
        """Return, at each pixel, the cosine between the two gradients, and the strength of the picture's."""
        gradients = _gradients(actual)
        strengths = np.sqrt(_dot(gradients, gradients) + _NOISE_LEVELS**2)
        return _dot(self.directions, gradients) / strengths, strengths

    def _has_other_lettering(self, strip: Mask, agreement: float, actual: Pixels, strengths: Floats) -> bool:
        """Return whether a strip that disagrees is drawn like the rest: as busily, and in the same ink or ground.

        Nothing hides it then. It is the other word of another logo, as where two end in "NEWS". If it still agrees in
        part, and its other tone is far off, it is rather half covered.
        """
        rest = ~strip
        if not (strip.any() and rest.any()):
            return True
        in_strip, in_rest = (strengths[part].sum() / self.strengths[part].sum() for part in (strip, rest))
        if in_strip < _MIN_LETTERING_STRENGTH * in_rest:
            return False
        ours, theirs = _tones(self.expected[rest]), _tones(actual[rest])
        contrast = theirs[1] - theirs[0] + 1
        predicted = theirs[0] + (_tones(self.expected[strip]) - ours[0]) * contrast / (ours[1] - ours[0] + 1)
        nearer, farther = np.sort(np.abs(_tones(actual[strip]) - predicted)) / contrast
        is_half_covered = agreement > _HOPELESS and farther > _OTHER_TONE
        return bool(nearer < _SAME_TONE and not is_half_covered)

    def _refined(self, homography: Floats, picture: Pixels, blur: float, model: int) -> Floats | None:
        """Return the placement after Evangelidis and Psarakis's ECC alignment, or None if that fails."""
        expected, actual = (_detail(pixels, blur) for pixels in (self.expected, self._unwarped(homography, picture)))
        step = np.eye(3, dtype=np.float32)
        rows = 3 if model == cv2.MOTION_HOMOGRAPHY else 2
        try:
            step[:rows] = cv2.findTransformECC(expected, actual, step[:rows], model, _ALIGNMENT_CRITERIA, None, 1)[1]  # type: ignore[call-overload]
        except cv2.error:  # It raises this when it does not converge.
            return None
        onto = self._onto_template(1)
        refined = homography @ onto @ step @ np.linalg.inv(onto)
        return refined if is_plausible(self.template, refined) else None

    def _onto_template(self, oversampling: int) -> Floats:
        """Return the map from the compared pixels, each split so many ways, to the template's."""
        y, x = np.divide(self.template.picture.shape, self.expected.shape) / oversampling
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])

    def _unwarped(self, homography: Floats, picture: Pixels) -> Pixels:
        """Return the picture's view of the object. It is sampled finely and then averaged, as the template was."""
        height, width = self.expected.shape
        fine = cv2.warpPerspective(
            picture,
            homography @ self._onto_template(self.oversampling),
            (self.oversampling * width, self.oversampling * height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA), np.uint8)

    def _visible_weights(self, homography: Floats, picture: Pixels) -> Floats:
        """Return the weights, with 0 for what lies outside the frame."""
        corners = projected(homography, self.template.corners)
        if (corners > -1).all() and (corners < picture.shape[::-1]).all():
            return self.weights
        onto, flags = homography @ self._onto_template(1), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        mask = cv2.warpPerspective(np.ones_like(picture), onto, self.expected.shape[::-1], flags=flags)
        return np.asarray(self.weights * mask, np.float32)


def _mean(votes: Floats, weights: Floats) -> float:
    return float(votes.sum() / (weights.sum() + 1e-6))


def _gradients(pixels: Pixels) -> Floats:
    """Return the gradients, of shape (2, height, width), less any that run the whole way across or down.

    Every line of lettering has a top and a bottom, and every banner has a border. Those agree whatever is written.
    """
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 0.7)
    across, down = (cv2.Sobel(smooth, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
    return np.stack([across - across.mean(axis=0), down - down.mean(axis=1, keepdims=True)])


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(first[0] * second[0] + first[1] * second[1])


def _detail(pixels: Pixels, blur: float) -> Floats:
    """Return one band of a picture's detail, with the same contrast everywhere."""
    levels = pixels.astype(np.float32)
    band = cv2.GaussianBlur(levels, (0, 0), blur) - cv2.GaussianBlur(levels, (0, 0), 3 * blur)
    return np.asarray(band / np.sqrt(cv2.GaussianBlur(band * band, (0, 0), 4 * blur) + (3 * _NOISE_LEVELS) ** 2))


def _tones(levels: Pixels) -> Floats:
    """Return the dark and the light tone of some pixels: the extremes, less a few. Thin letters have little ink."""
    few = len(levels) // 30
    return np.asarray(np.sort(levels, kind="stable")[[few, -1 - few]], np.float32)


def _worst_strip(votes: Floats, weights: Floats) -> Mask:
    """Return the upright or level strip that holds a third of the weight, and has the fewest votes.

    What hides an object is in one piece, whereas wrong letters disagree here and there all along it.
    """
    starts = np.linspace(0, 1 - _MAX_HIDDEN_SHARE, 9)[:, None]
    candidates = []
    for axis in (0, 1):
        line_weights = weights.sum(axis=axis)
        shares = (line_weights.cumsum() - line_weights / 2) / (line_weights.sum() + 1e-6)
        strips = (shares >= starts) & (shares <= starts + _MAX_HIDDEN_SHARE)
        means_without = (~strips @ votes.sum(axis=axis)) / (~strips @ line_weights + 1e-6)
        candidates.append((means_without.max(), np.expand_dims(strips[means_without.argmax()], axis)))
    return np.broadcast_to(max(candidates, key=lambda candidate: candidate[0])[1], votes.shape)
