"""The tokenizer that reads its vocabulary from a database, against the library's own."""

import pytest
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rushes.features import sentences
from rushes.features.checkpoint import DEFAULT_MODEL, download, fetch
from rushes.features.tokenizer import Tokenizer
from rushes.words import meaning

pytestmark = pytest.mark.slow

FILES = {
    "BPE": lambda: fetch(DEFAULT_MODEL).tokenizer,
    "Unigram": lambda: download(meaning.DEFAULT_MODEL, meaning.FILES) / "tokenizer.json",
    "WordPiece": lambda: download(sentences.DEFAULT_MODEL, sentences.FILES) / "tokenizer.json",
}
WORDS = [
    "the",
    "Überschwemmung",
    "наводнение",
    "自転車に乗る人",
    "فيضان",
    "홍수",
    "2024",
    "<eos>",
    "</s>",
    "<table>",
    "[SEP]",
    "<0x41>",
    "ﬁ",
    "🎥",
    "##ing",
]
TEXTS = st.lists(st.sampled_from([*WORDS, " ", " ", "\n", "   "]) | st.text(max_size=6), max_size=20).map("".join)


@pytest.fixture(scope="module", params=FILES)
def pair(request):
    file = FILES[request.param]()
    whole = tokenizers.Tokenizer.from_file(str(file))
    whole.encode_special_tokens = True
    whole.no_padding()
    whole.enable_truncation(24)
    return Tokenizer(file), whole


@settings(max_examples=400)
@given(TEXTS)
@example("Firefighters waded through the flooded high street on Tuesday, as the river kept rising.")
@example("a\0b")
def test_any_text_gets_the_ids_that_the_whole_vocabulary_gives(pair, text):
    ours, whole = pair
    assert ours.sequence(text, 24) == whole.encode(text).ids
