from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rushes.features.checkpoint import download
from rushes.words import meaning
from rushes.words.bert import Bert

pytestmark = pytest.mark.slow

PRICES = ("Food is getting dearer every month.", "Los precios de los alimentos siguen subiendo.", "食品价格持续上涨。")
STORMS = ("A gale has brought down power lines.", "Ein Sturm hat Stromleitungen umgerissen.", "Шторм оборвал провода.")


@pytest.fixture(scope="module")
def encoder():
    return meaning.PassageEncoder(download(meaning.DEFAULT_MODEL, meaning.FILES))


def test_passages_on_one_subject_lie_together_in_any_language(encoder):
    prices, storms = encoder.embed(PRICES), encoder.embed(STORMS)
    assert min((prices @ prices.T).min(), (storms @ storms.T).min()) > (prices @ storms.T).max() + 0.2


def test_any_text_gives_a_unit_vector_and_no_text_gives_none(encoder):
    vectors = encoder.embed(["", "</s>", "word " * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert encoder.embed([]).shape == (0, vectors.shape[1])


def test_threads_that_ask_for_the_same_texts_together_share_the_work(encoder, monkeypatch):
    calls, embed = [], Bert.__call__
    monkeypatch.setattr(Bert, "__call__", lambda bert, ids: calls.append(ids) or embed(bert, ids))
    texts = [f"The river rose by {inches} inches." for inches in range(20)]
    with ThreadPoolExecutor(3) as pool:
        vectors = list(pool.map(encoder.embed, [texts] * 3))
    assert len(calls) < 30
    assert np.array_equal(vectors[0], vectors[2])
