"""Tells from a subtitle file's name which video it belongs to, and what its language and code page are."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

import langcodes

from rushes.decoding import encoding_name
from rushes.filenames.media import is_media
from rushes.text import fold

_SUFFIXES = frozenset({".ass", ".dfxp", ".itt", ".scc", ".srt", ".ssa", ".stl", ".ttml", ".vtt", ".webvtt", ".xml"})
_CODE_PAGE = (
    r"cp(?:125[0-8]|437|85[02]|866|874|93[26]|949|950)|windows-125[0-8]|iso-8859-(?:[1-9]|1[013-6])|latin[1-9]|"
    r"koi8-[ru]|mac-(?:roman|cyrillic|greek|latin2|turkish)|shift-jis|euc-(?:jp|kr)|gbk|gb18030|big5|utf-?8"
)
_FLAG = f"{_CODE_PAGE}|auto|captions?|cc|closed|default|ebucore|forced|foreign|full|hoh|orig|sdh|subs?|subtitles?|und"
_TAG = r"[a-z]{2,10}(?:[-_](?:han[st]|latn|cyrl))?(?:[-_](?!cc|hi)(?:[a-z]{2}|\d{3}))?"
# After a language, "hi" is for the hard of hearing and a number tells two tracks apart.
_TAIL = re.compile(rf"(?:[._-](?:{_FLAG}))*(?:[._-]({_TAG})(?:[._-](?:{_FLAG}|hi|\d\d?))*)??", re.IGNORECASE)
_DATES = frozenset({"mar", "may", "mon", "sun"})  # also Marathi, Malay, Mongolian and Sundanese
_THREE_LETTERS = frozenset({"ckb", "cmn", "fil", "gsw", "haw", "nds", "prs", "sco", "yue"})
_NAMES = (
    "arabic:ar chinese:zh czech:cs danish:da deutsch:de dutch:nl english:en finnish:fi french:fr german:de greek:el "
    "hindi:hi italian:it japanese:ja korean:ko norwegian:no polish:pl portuguese:pt russian:ru spanish:es swedish:sv "
    "turkish:tr ukrainian:uk welsh:cy"
)
_SPELLED_OUT = dict(pair.split(":") for pair in _NAMES.split())


def is_subtitles(name: str) -> bool:
    """Return whether a file of this name may hold subtitles. Hidden files are half-copied, or not subtitles."""
    path = PurePath(name)
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def is_wanted(name: str) -> bool:
    """Return whether a file of this name may be media or subtitles."""
    return is_media(name) or is_subtitles(name)


def video_stems(subtitle_name: str) -> list[str]:
    """Return what the subtitles' video may be called, with or without an extension. The likeliest name is first.

    >>> video_stems("news.de.forced.srt")
    ['news.de.forced', 'news.de', 'news']
    """
    return [stem for stem, _ in _splits(subtitle_name)]


def videos_of(subtitle_name: str, names: Iterable[str]) -> list[str]:
    """Return those of a folder's names that are the subtitles' video. Several differ only in extension."""
    videos = [(name, _folded_names(name)) for name in names if is_media(name)]
    for stem in map(fold, video_stems(subtitle_name)):
        owners = [name for name, called in videos if stem in called]
        if owners:
            return owners
    return []


def beside(video_name: str, names: Iterable[str]) -> list[str]:
    """Return those of a folder's names that are the video's subtitles, in order."""
    stem, called = fold(PurePath(video_name).stem), _folded_names(video_name)
    alike = [name for name in names if fold(PurePath(name).name).startswith(stem)]
    taken = {each for name in alike if is_media(name) for each in _folded_names(name)} | called

    def owner(name: str) -> str | None:
        return next((stem for stem in map(fold, video_stems(name)) if stem in taken), None)

    return sorted(name for name in alike if is_subtitles(name) and owner(name) in called)


def language_of(name: str, video_name: str = "") -> str:
    """Return the BCP 47 tag that a file's name states, or "".

    Given the video's name, it does not take `let_it_be.srt` for Belarusian.
    """
    language = ""
    for stem, stated in _splits(name):
        language = stated or language
        if fold(stem) in _folded_names(video_name):
            break
    return language


def code_page_of(name: str) -> str:
    """Return the code page that a file's name states, or "".

    >>> code_page_of("news.ru.KOI8-R.srt")
    'koi8_r'
    """
    stated = re.findall(rf"[._-]({_CODE_PAGE})(?=[._-])", PurePath(name).name, re.IGNORECASE | re.ASCII)
    return encoding_name(stated[-1]) if stated else ""


def language_tag(code: str) -> str:
    """Return the BCP 47 form of a code such as `ger` or `en_gb`, or "" if it names no language."""
    with suppress(ValueError):
        language = langcodes.Language.get(code.strip())
        if language.is_valid() and language.language not in (None, "mis", "mul", "zxx"):
            return language.to_tag()
    return ""


def _folded_names(video_name: str) -> set[str]:
    path = PurePath(video_name)
    return {fold(path.name), fold(path.stem)}


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Yield each stem that leaves a tail which only describes subtitles, with the language that the tail states."""
    stem = PurePath(name).stem
    for cut in range(len(stem), 0, -1):
        if tail := _TAIL.fullmatch(stem, cut):
            language = _language_in_name(tail[1].lower()) if tail[1] else ""
            if language or not tail[1]:
                yield stem[:cut], language


def _language_in_name(word: str) -> str:
    """Return a word's language tag, or "". Nearly any three letters are some code, so only well-known ones count."""
    tag = "" if word in _DATES else language_tag(_SPELLED_OUT.get(word, word))
    language = tag.partition("-")[0]
    return tag if len(language) == 2 or language in _THREE_LETTERS else ""
