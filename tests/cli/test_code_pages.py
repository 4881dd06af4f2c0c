from tests.programs import rushes


def test_a_command_names_the_code_page_that_it_guessed_and_takes_the_one_that_is_set(tmp_path):
    (tmp_path / "qrels").write_bytes("powódź 0 a 1\n".encode("cp1250"))
    (tmp_path / "run").write_bytes("powódź Q0 a 1 0.9 mine\n".encode("cp1250"))
    command = "--data", tmp_path / "data", "eval", tmp_path / "qrels", tmp_path / "run", "--json"

    guessed = rushes(*command)
    assert "taken for cp1252, which gives 'powódŸ 0 a 1'" in guessed.err
    assert "--set text_encoding=" in guessed.err

    named = rushes("--set", "text_encoding=Windows-1250", *command)
    assert (named.lines[0]["topic"], named.err) == ("powódź", "")
