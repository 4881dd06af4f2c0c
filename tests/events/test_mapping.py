import numpy as np
import pytest

from rushes.concepts.vocabulary import Vocabulary
from rushes.events.language import event_terms
from rushes.events.relatedness import REDUCTIONS, ConceptModels, adaptive_k
from rushes.events.zero_shot import SIMILARITIES
from rushes.features import sentences
from rushes.features.checkpoint import download
from rushes.types.events import Kit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mapped():
    encode = sentences.SentenceEncoder(download(sentences.DEFAULT_MODEL, sentences.FILES)).encode
    models = ConceptModels(Vocabulary().concepts, encode)

    def select(kit, reduction="hausdorff", **more):
        return {one.name: one.score for one in models.select(event_terms(kit), encode, reduction, more)}

    return select


def test_a_title_that_is_a_concept_needs_no_other(mapped):
    assert mapped(Kit("Changing a tyre", visual=("road", "kneeling", "car"))) == {"changing tyre": 1}


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_cues_choose_a_few_concepts_whose_weights_sum_to_one(mapped, reduction):
    found = mapped(Kit("E021", visual=("bike", "bmx rider", "cycling on one wheel")), reduction)
    assert {"bicycle", "bmx", "riding bicycle"} & set(found)
    assert sum(found.values()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("title", ["xqzt blorf", "the meaning of life", "一个人在做饭"])
def test_words_that_are_like_no_concept_map_to_none(mapped, title):
    assert mapped(Kit(title)) == {}


def test_a_user_s_documents_teach_it_their_own_terms(mapped):
    assert mapped(Kit("the xqzt blorf"), parade=["xqzt blorf", "floats"]) == {"parade": 1}


def test_reductions_by_hand():
    matrix = np.array([[0.9, 0.1], [0.2, 0.4], [0.0, 0.1]])
    largest = np.sqrt(np.linalg.eigvalsh(matrix.T @ matrix)[-1])
    expected = {"hausdorff": 0.4, "max": 0.9, "l-inf": 1 / 2, "frobenius": np.sqrt(1.03 / 6), "l2": largest / 6**0.5}
    assert {name: reduce(matrix) for name, reduce in REDUCTIONS.items()} == pytest.approx(expected)


def test_k_follows_how_far_the_best_stand_out():
    assert [adaptive_k(np.array(scores)) for scores in ([], [0.5, 0.9, 0.5], [0.8] * 4 + [0.4], [0.7] * 99)] == [
        0,
        1,
        3,
        12,
    ]


@pytest.mark.parametrize("distance", SIMILARITIES)
def test_every_distance_prefers_more_of_the_event_s_concepts(distance):
    weights, shown = np.array([1, 0.5]), np.array([[1, 0.5], [1, 0.01], [0.01, 0.5], [0.01, 0.01]])
    likeness = SIMILARITIES[distance](weights, shown, np.full(4, np.linalg.norm(weights)))
    assert (np.diff(likeness) < 0).all()
    assert (likeness[0], likeness[-1] >= 0) == (pytest.approx(1), True)
