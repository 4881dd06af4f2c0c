import pytest

from tests.programs import rushes

pytestmark = pytest.mark.slow


def test_a_command_names_the_code_page_that_it_guessed_and_takes_the_one_that_is_set(tmp_path):
    (tmp_path / "qrels").write_bytes("powódź 0 a 1\n".encode("cp1250"))
    (tmp_path / "run").write_bytes("powódź Q0 a 1 0.9 mine\n".encode("cp1250"))
    command = "--data", tmp_path / "data", "eval", tmp_path / "qrels", tmp_path / "run", "--json"

    guessed = rushes(*command)
    assert "taken for cp1252, which gives 'powódŸ 0 a 1'" in guessed.err
    assert "the setting text_encoding" in guessed.err

    named = rushes("--set", "text_encoding=Windows-1250", *command)
    assert (named.lines[0]["topic"], named.err) == ("powódź", "")


def test_a_letter_that_the_locale_lacks_is_escaped(tmp_path):
    (tmp_path / "qrels").write_text("Köln 0 a 1\n", "utf-8")
    (tmp_path / "run").write_text("Köln Q0 a 1 0.9 mine\n", "utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "K\\xf6ln" in rushes("--data", "data", "eval", "qrels", "run", cwd=tmp_path, env=ascii_locale).out
