import pytest

from rushes.errors import InvalidArgumentError
from rushes_services.platform.settings import load


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    file = '\ufeffchunk_seconds = 7\r\n[kafka]\r\nbrokers = "file"\r\nprefix = "file"\r\nusername = "file"\r\n'
    (tmp_path / "rushes.toml").write_text(file, "utf-8")
    monkeypatch.setenv("RUSHES_KAFKA_BROKERS", "variable")
    monkeypatch.setenv("RUSHES_KAFKA_PREFIX", "variable")
    settings = load({"data": tmp_path, "kafka.brokers": "flag"})
    kafka = settings.kafka
    assert (kafka.brokers, kafka.prefix, kafka.username, settings.chunk_seconds) == ("flag", "variable", "file", 7)


def test_lists_and_sizes_are_written_plainly(tmp_path, monkeypatch):
    monkeypatch.setenv("RUSHES_TOKENS_READER", "1234567890123456, second-token-of-two\n")
    monkeypatch.setenv("RUSHES_MEDIA_FOLDERS", f"{tmp_path}, s3://archive/news/")
    monkeypatch.setenv("RUSHES_LIMITS_UPLOAD_SIZE", "2 GiB")
    monkeypatch.setenv("RUSHES_S3_SECRET_ACCESS_KEY", "12345")
    settings = load({"data": tmp_path})
    assert [token.get_secret_value() for token in settings.tokens.reader] == ["1234567890123456", "second-token-of-two"]
    assert (settings.media_folders, settings.limits.upload_size) == ((str(tmp_path), "s3://archive/news"), 2**31)
    assert settings.s3.secret_access_key.get_secret_value() == "12345"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"kafka.broker": "a"}, "kafka.broker is wrong: there is no such setting"),
        ({"grpc": "50051"}, "grpc is wrong: write HOST:PORT"),
        ({"tokens.admin": "hunter2"}, "tokens.admin is wrong: a token needs 16"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not(tmp_path, flags, message):
    with pytest.raises(InvalidArgumentError, match=message) as refusal:
        load({"data": tmp_path, **flags})
    assert "hunter2" not in str(refusal.value)
