import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist
from scipy.stats import norm
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.utils import estimator_checks

from rushes import storage
from rushes.features.aggregation import VLAD, FisherVector
from rushes.features.descriptors import dense
from rushes.features.handcrafted import HandcraftedFeatures
from rushes.features.networks import FineTunedNetwork, NetworkFeatures
from rushes.features.reduction import ChannelPCA, RandomProjection
from rushes.features.tomographs import tomographs
from tests.footage import black, scene

pytestmark = pytest.mark.slow

LENGTHS = {"sift": 128, "surf": 64, "orb": 256, "brisk": 512}
PICTURES = [picture for name in ("bunny", "car", "street") for picture in scene(name, 30)[[9, 15]]]


def normalised(vector):
    rooted = np.sign(vector) * np.sqrt(np.abs(vector))
    return rooted / np.linalg.norm(rooted)


@pytest.mark.parametrize("descriptor", LENGTHS)
@pytest.mark.parametrize(("colour", "encoding"), [("grey", "vlad"), ("rgb", "fisher"), ("opponent", "vlad")])
def test_each_feature_finds_the_other_frame_of_the_same_shot_at_any_size(descriptor, colour, encoding):
    assert dense(black(1)[0], descriptor, colour).shape == (336, LENGTHS[descriptor] * (1 if colour == "grey" else 3))
    features = HandcraftedFeatures(descriptor, colour, encoding=encoding, words=8).fit(PICTURES[::2])
    larger = [Image.fromarray(picture).resize((500, 300)) for picture in PICTURES[1::2]]
    known, asked = features.transform(PICTURES[::2]), storage.unpack(storage.pack(features)).transform(larger)
    assert (asked @ known.T).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("encoding", ["vlad", "fisher"])
def test_black_and_white_film_and_a_blank_picture_can_be_described_in_colour(encoding):
    pictures = [Image.fromarray(PICTURES[0]).convert("L"), Image.new("RGB", (1, 1))]
    for learnt_from in (pictures, pictures[1:]):
        features = HandcraftedFeatures("orb", "opponent", encoding=encoding, words=4).fit(learnt_from)
        assert np.isfinite(features.transform(pictures)).all()


def test_only_the_colour_descriptors_see_a_pattern_of_equal_brightness():
    stripes = np.where(np.arange(256)[:, None] // 8 % 2, [196, 0, 0], [0, 100, 0]).astype(np.uint8)[None].repeat(192, 0)
    assert not dense(stripes, "sift", "grey").any()
    assert dense(stripes, "sift", "opponent")[:, :128].any(axis=1).all()


def test_channel_pca_is_a_pca_of_each_channel():
    X = np.random.default_rng(0).normal(size=(200, 12)) @ np.random.default_rng(1).normal(size=(12, 12))
    expected = [PCA(count).fit_transform(part) for count, part in zip((3, 2, 2), np.split(X, 3, axis=1), strict=True)]
    found = ChannelPCA(components=7, channels=3).fit_transform(X)
    np.testing.assert_allclose(np.abs(found), np.abs(np.hstack(expected)), atol=1e-8)


def test_vlad_sums_each_words_residuals():
    vlad = VLAD(words=2).fit([[0.0, 0.0], [10.0, 10.0]])
    by_word = {0: [1 + 3, -1], 10: [-9 / 4, 0]}
    expected = normalised(np.concatenate([by_word[word[0]] for word in vlad.words_]))
    np.testing.assert_allclose(vlad.transform([[[1, 0], [3, -1], [7.75, 10]]])[0], expected)


def test_a_fisher_vector_is_the_whitened_gradient_of_the_likelihood():
    random = np.random.default_rng(0)
    fisher, descriptors = FisherVector(words=3).fit(random.normal(size=(300, 2))), random.normal(size=(20, 2)) + 0.5
    at = np.stack([fisher.means_, np.sqrt(fisher.variances_)])

    def likelihood(means, deviations):
        return np.log(norm.pdf(descriptors[:, None], means, deviations).prod(axis=2) @ fisher.weights_).sum()

    steps = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    gradient = np.reshape([likelihood(*at + step) - likelihood(*at - step) for step in steps], at.shape) / 2e-6
    whitened = gradient * at[1] / np.sqrt(np.array([1, 2])[:, None, None] * fisher.weights_[:, None])
    np.testing.assert_allclose(fisher.transform(descriptors[None])[0], normalised(whitened.ravel()), atol=1e-5)


def test_random_projection_keeps_distances():
    X = np.random.default_rng(0).normal(size=(20, 5000))
    np.testing.assert_allclose(pdist(RandomProjection().fit_transform(X)), pdist(X), rtol=0.1)


def test_tomographs_show_motion_as_slope_and_stillness_as_straight_lines():
    def frames(count):
        for number in range(count):
            frame = np.zeros((40, 100, 3), np.uint8)
            frame[15:25, 100 * number // count :][:, :8] = 255
            yield frame

    for count in (40, 4000):
        across, down = tomographs(frames(count))
        assert across.shape == down.shape == (40, 100, 3)
        np.testing.assert_allclose((across[:, :, 0] > 127).argmax(axis=1), np.arange(40) * 2.5, atol=2)
        assert np.flatnonzero(down.any(axis=(1, 2))).tolist() == list(range(15, 25))


@pytest.mark.parametrize(
    "estimator", [HandcraftedFeatures("orb", words=4), NetworkFeatures(), FineTunedNetwork(epochs=0)]
)
def test_the_estimators_of_pictures_keep_those_of_scikit_learns_rules_that_need_no_table(estimator):
    for rule in [
        "estimator_cloneable",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "estimator_repr",
        "valid_tag_types",
        "mixin_order",
        "do_not_raise_errors_in_init_or_set_params",
    ]:
        getattr(estimator_checks, f"check_{rule}")(type(estimator).__name__, estimator)
    first, second = (clone(estimator).fit(PICTURES, [0, 0, 0, 1, 1, 1]) for _ in range(2))
    assert first.get_params() == estimator.get_params()
    np.testing.assert_allclose(first.transform(PICTURES)[4:], second.transform(PICTURES[4:]), atol=1e-5)
