"""Reads a subtitle file of any format, which is judged by its content."""

from collections.abc import Callable

from rushes.decoding import decode
from rushes.errors import InvalidArgumentError
from rushes.filenames.subtitles import code_page_of, language_of, language_tag
from rushes.types.annotations import Track, TrackName
from rushes.types.media import MediaInfo
from rushes.types.words import MAX_SUBTITLE_BYTES
from rushes.words.subtitles import cea608, stl, subrip, substation, ttml
from rushes.words.subtitles.plain import plain_lines
from rushes.words.subtitles.script import Script
from rushes.words.subtitles.timing import on_video_clock

_CODE_PAGES = {
    language: code_pages.split()
    for code_pages, languages in {
        "cp1252": "af ca cy da de en es eu fi fr ga gl id is it ms nb nl nn no pt sv",
        "cp1250": "bs cs hr hu pl ro sk sl sq",
        "cp1250 cp1251": "sr",
        "cp1251": "be bg mk ru uk",
        "cp1253": "el",
        "cp1254": "tr",
        "cp1255": "he",
        "cp1256": "ar fa ur",
        "cp1257": "et lt lv",
        "cp1258": "vi",
        "cp874": "th",
        "cp932": "ja",
        "cp949": "ko",
        "gb18030 cp950": "zh",
    }.items()
    for language in languages.split()
}
_UNREADABLE = "it holds no subtitles in SRT, WebVTT, SSA, TTML, SCC or EBU STL. Export it as one of those, in UTF-8."
_ADVICE = "save it in UTF-8, put its code page in its name, as in six.pl.cp1250.srt, or set text_encoding"


def read(
    data: bytes,
    name: str,
    info: MediaInfo,
    video_name: str = "",
    on_warning: Callable[[str], None] = lambda warning: None,
    encoding: str | None = None,
) -> Track | None:
    """Return the lines that fall within the video, or None for an `.xml` file that is not TTML.

    Raises InvalidArgumentError if there are no such lines. `video_name` keeps a title's last word from passing for a
    language. `encoding` is the code page of a file that is not Unicode, unless its name states another. `on_warning` is
    told of a code page that had to be guessed.
    """
    if name.lower().endswith(".xml") and not ttml.is_ttml(data):
        return None
    if len(data) > MAX_SUBTITLE_BYTES:
        raise InvalidArgumentError(
            f"it is past the limit of {MAX_SUBTITLE_BYTES // 2**20} MiB for subtitles. Export it as SRT."
        )
    language = language_of(name, video_name)
    if stl.is_stl(data):
        script = stl.parse(data)
    else:
        script = _parse(data, _text(data, language, code_page_of(name), encoding, on_warning))
    if not any(cue.text.strip() for cue in script.cues):
        raise InvalidArgumentError("not one subtitle in it has any text. Export it again, or remove it.")
    lines = plain_lines(on_video_clock(script, info), info.duration)
    if not lines:
        start, end = min(cue.start for cue in script.cues), max(cue.start for cue in script.cues)
        raise InvalidArgumentError(
            f"none of its subtitles falls within the video: they start from {_clock(start)} to {_clock(end)}, and the "
            f"video lasts {info.duration:.1f} s from {info.start_timecode}. Check that they are this video's."
        )
    return Track(TrackName.SUBTITLE, lines, language or language_tag(script.language), name)


def _parse(data: bytes, text: str) -> Script:
    if not text.strip():
        raise InvalidArgumentError("it is empty. Export it again, or remove it.")
    if ttml.is_ttml(data):
        return ttml.parse(text)
    if subrip.TIMES.search(text):
        return subrip.parse(text)
    if substation.SECTION.search(text):
        return substation.parse(text)
    if cea608.SCC_LINE.search(text):
        return cea608.parse(text)
    raise InvalidArgumentError(_UNREADABLE)


def _text(data: bytes, language: str, named: str, setting: str | None, on_warning: Callable[[str], None]) -> str:
    """Return the text, with a warning if its code page is in doubt. The one `named` by the file beats the `setting`."""
    usual = _CODE_PAGES.get(language.partition("-")[0], [])
    stated = named or setting
    guess = decode(data, [stated] if stated else usual)
    if guess is None:
        raise InvalidArgumentError(
            f"it is not text in UTF-8 or {stated or 'a usual code page'}. If it is text, {_ADVICE}."
        )
    # One setting serves the whole library, so it does not settle a file whose language has another code page.
    is_settled = named or (setting and (not usual or setting in usual))
    if guess.code_page and not is_settled:
        on_warning(
            f"it is not all in UTF-8, so its code page was taken for {guess.code_page}, which gives {guess.sample!r}. "
            f"If that is wrong, {_ADVICE}."
        )
    return guess.text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _clock(time: float) -> str:
    minutes, seconds = divmod(int(min(max(time, 0), 10**9)), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
