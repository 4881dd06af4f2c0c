# ruff: noqa: RUF001
import pytest

from rushes.words.screen.alphabets import glyphs_of, main_script, text_of
from rushes.words.screen.scripts import with_lookalikes_respelt


@pytest.mark.parametrize(
    "text",
    [
        "Снег в Самаре: 25 см",
        "ЦІНИ НА ГАЗ",
        "Саммит G20 и Google",
        "Νέα μέτρα για την οικονομία",
        "ΑΠΕΡΓΙΑ ΣΤΟ ΜΕΤΡΟ",
        "ارتفاع الأسعار 12.5 في 2024",
        "قمة Open Data في دبي",
        "گزارش یک خبرنگار",
    ],
)
def test_a_text_comes_back_from_its_glyphs_as_it_was_typed(text):
    glyphs = glyphs_of(text)
    assert text_of(glyphs, main_script(glyphs)) == text


def test_arabic_is_seen_from_its_end_but_its_numbers_are_not():
    assert glyphs_of("عام 2024") == "2024 ماع"


def test_a_word_that_only_looks_latin_is_respelt_if_it_is_a_word_or_the_video_is_in_that_script():
    latin = ["HOME", "TOP", "ABC", "PEACE", "KOMO", "EXPO"]
    assert with_lookalikes_respelt([*latin, "MOCKBA"]) == [*latin, "МОСКВА"]
    assert with_lookalikes_respelt(["ΣΕΙΣΜΟΣ", "KPHTH", "HOME"]) == ["ΣΕΙΣΜΟΣ", "ΚΡΗΤΗ", "HOME"]
