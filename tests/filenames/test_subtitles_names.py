import subprocess
import sys

import pytest

from rushes.filenames.subtitles import beside, is_subtitles, language_of, video_stems, videos_of


def test_subtitles_are_known_by_extension_in_any_case_unless_hidden():
    assert all(map(is_subtitles, ["a.srt", "a.VTT", "a.ass", "a.dfxp", "a.Scc", "a.stl", "a.xml", "day/a.ttml"]))
    assert not any(map(is_subtitles, ["a.mp4", "a.txt", "srt", "._a.srt", "day/.a.srt", "a.srt.part"]))


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("news.srt", ""),
        ("NEWS.SRT", ""),
        ("news.mp4.srt", ""),
        ("news.sdh.srt", ""),
        ("news.de.srt", "de"),
        ("news_de.srt", "de"),
        ("news-ger.stl", "de"),
        ("news.German.srt", "de"),
        ("news.mp4.pt_br.srt", "pt-BR"),
        ("news.en-GB.forced.vtt", "en-GB"),
        ("news.eng.sdh.srt", "en"),
        ("news.en.hi.srt", "en"),
        ("news.hi.srt", "hi"),
        ("news.zh-Hans.ass", "zh-Hans"),
        ("news.es-419.vtt", "es-419"),
    ],
)
def test_a_language_and_flags_may_follow_the_name_of_the_video(name, language):
    assert beside("news.mp4", ["news.mp4", name]) == [name]
    assert videos_of(name, ["news.mp4", "weather.mp4", name]) == ["news.mp4"]
    assert language_of(name) == language


@pytest.mark.parametrize(
    "name", ["news.part2.srt", "news2.srt", "news.2.srt", "news_old.srt", "news_may.srt", "news.mov.srt", ".news.srt"]
)
def test_subtitles_of_another_video_are_left_though_it_is_not_there(name):
    assert beside("news.mp4", ["news.mp4", name]) == []


def test_the_video_with_the_longest_name_has_them():
    names = ["news.mp4", "news.de.mp4", "news.de.srt", "news.de.forced.srt", "news.fr.srt"]
    assert beside("news.mp4", names) == ["news.fr.srt"]
    assert beside("news.de.mp4", names) == ["news.de.forced.srt", "news.de.srt"]
    assert videos_of("news.de.srt", names) == ["news.de.mp4"]
    assert video_stems("news.de.forced.srt") == ["news.de.forced", "news.de", "news"]


def test_unicode_form_does_not_matter():
    assert beside("Caf\u00e9.mp4", ["cafe\u0301.srt"]) == ["cafe\u0301.srt"]


def test_the_last_word_of_a_title_is_no_language():
    assert language_of("let_it_be.srt", "let_it_be.mp4") == ""
    assert language_of("let_it_be.fr.srt", "let_it_be.mp4") == "fr"
    assert language_of("the_end.srt") == language_of("de.srt") == ""


def test_names_are_judged_without_loading_a_decoder():
    code = "import sys, rushes.filenames.subtitles; sys.exit(bool({'av', 'ttconv', 'numpy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
