"""Says how common a word is across all of wordfreq's languages, since that of a row of screen text is not known."""

from collections.abc import Mapping

from rushes.caching import loaded_once

UNKNOWN_ZIPF = 3.3  # On Zipf's scale, 3 is once in a million words and 6 once in a thousand.

_LANGUAGES = 4
_GREEK_ACCENTS = str.maketrans("άέήίόύώ", "αεηιουω")  # which its capitals go without


def zipfs(word: str) -> tuple[float, ...]:
    """Return how common a word is in the four languages that use it most, from the highest down."""
    known = _zipfs_by_word().get(word.casefold().translate(_GREEK_ACCENTS), ())
    return known + (UNKNOWN_ZIPF,) * (_LANGUAGES - len(known))


@loaded_once
def _zipfs_by_word() -> Mapping[str, tuple[float, ...]]:
    import wordfreq  # slow, and a video with no banner never needs it

    table: dict[str, tuple[float, ...]] = {}
    for language, path in wordfreq.available_languages("small").items():
        bands = wordfreq.read_cBpack(path)  # Each is a hundredth rarer than the last.
        for band, words in enumerate(bands[: round((9 - UNKNOWN_ZIPF) * 100)]):
            alone = (9 - band / 100,)
            for word in (word.translate(_GREEK_ACCENTS) for word in words) if language == "el" else words:
                known = table.get(word)
                table[word] = tuple(sorted(known + alone, reverse=True))[:_LANGUAGES] if known else alone
    return table
