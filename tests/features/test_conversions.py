import os

import platformdirs
import pytest

from rushes.features.conversions import converted


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache"


@pytest.fixture
def weights(tmp_path):
    (tmp_path / "weights").write_text("first")
    return tmp_path / "weights"


def in_capitals(source, calls):
    def convert(folder):
        calls.append(source.read_text())
        (folder / "model").write_text(source.read_text().upper())

    with converted(source, "capitals", convert) as folder:
        return (folder / "model").read_text()


def test_a_model_is_converted_once_and_again_when_its_file_changes(cache, weights):
    calls = []
    assert [in_capitals(weights, calls), in_capitals(weights, calls)] == ["FIRST", "FIRST"]
    weights.write_text("other")
    os.utime(weights, (1, 1))
    assert (in_capitals(weights, calls), calls) == ("OTHER", ["first", "other"])


def test_a_conversion_that_was_cut_short_is_never_used(cache, weights):
    def fail(folder):
        (folder / "model").write_text("FI")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), converted(weights, "capitals", fail):
        pass
    assert list((cache / "rushes").iterdir()) == []
    assert in_capitals(weights, []) == "FIRST"


def test_with_no_cache_to_write_to_it_is_converted_each_time(cache, weights):
    cache.write_text("A file is in the folder's place.")
    calls = []
    assert ([in_capitals(weights, calls), in_capitals(weights, calls)], len(calls)) == (["FIRST", "FIRST"], 2)
