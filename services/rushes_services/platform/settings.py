"""Reads the settings from flags, then RUSHES_* variables, then a TOML file. docs/settings.md explains each."""

import base64
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    ByteSize,
    Field,
    FilePath,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from rushes.decoding import encoding_name
from rushes.errors import InvalidArgumentError
from rushes.features import sentences
from rushes.features.checkpoint import canonical
from rushes.features.devices import Device
from rushes.sounds import encoder as sound_encoder
from rushes.typed_files import CodePage, read_text
from rushes.words import meaning
from rushes_services.platform.access_settings import AuditSettings, Groups, Oidc, Retention, Rule, Territory
from rushes_services.platform.setting_types import Listed, Name, Place, Section, Url, absolute


def _address(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise ValueError("write HOST:PORT, such as 127.0.0.1:50051")
    return address


def _language(code: str) -> str:
    from rushes.filenames.subtitles import language_tag

    if tag := language_tag(code):
        is_traditional_chinese = tag in ("zh-TW", "zh-HK", "zh-MO") or tag.startswith("zh-Hant")
        return "zh-Hant" if is_traditional_chinese else tag.partition("-")[0]
    raise ValueError("write the codes of languages, such as de,en")


def _token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if len(text) < 16 or not (text.isascii() and text.isprintable()):
        raise ValueError("a token needs 16 or more ASCII characters; try `openssl rand -hex 24`")
    return SecretStr(text)


def _key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not re.fullmatch(r"([!-~]{6,})?", text):
        raise ValueError("a key has six or more ASCII characters, and no spaces")
    return SecretStr(text)


def _signing_secret(secret: SecretStr) -> SecretStr:
    if len(_signing_key(secret.get_secret_value())) < 16:
        raise ValueError("a secret needs 16 bytes or more; try `echo whsec_$(openssl rand -base64 32)`")
    return secret


def _signing_key(secret: str) -> bytes:
    """Return the bytes of a secret, which after "whsec_" are in base64."""
    return (
        base64.b64decode(secret.removeprefix("whsec_"), validate=True)
        if secret.startswith("whsec_")
        else secret.encode()
    )


def _stream_url(url: SecretStr) -> SecretStr:
    scheme, _, rest = url.get_secret_value().strip().partition("://")
    if scheme.lower() not in ("srt", "rtmp", "rtmps", "rtsp", "rtsps", "udp", "http", "https") or not rest:
        raise ValueError("write an address that starts with srt://, rtmp://, rtsp://, udp:// or, for HLS, https://")
    return SecretStr(f"{scheme.lower()}://{rest}")


Address = Annotated[str, AfterValidator(_address)]
Token = Annotated[SecretStr, AfterValidator(_token)]


class Kafka(Section):
    brokers: str = ""
    prefix: str = Field(default="rushes", pattern=r"^[\w.-]+$")
    partitions: PositiveInt = 12
    replication: PositiveInt | None = None
    tls: bool = False
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    username: str = ""
    password: SecretStr = SecretStr("")
    options: dict[str, str | int | bool] = Field(default_factory=dict)
    bucket_events_topic: str = ""


class S3(Section):
    endpoint: str | None = None
    region: str | None = None
    access_key_id: str | None = None
    secret_access_key: SecretStr | None = None


class OpenSearch(Section):
    hosts: Listed[Url] = ()
    username: str = ""
    password: SecretStr = SecretStr("")
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    prefix: str = Field(default="rushes", pattern=r"^[a-z][a-z0-9_-]{0,60}$")
    shards: int = Field(default=1, ge=1, le=1024)
    replicas: int = Field(default=1, ge=0, le=16)
    search_width: int = Field(default=4000, ge=100, le=10_000)


class Tls(Section):
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    ca_file: FilePath | None = None


class Tokens(Section):
    reader: Listed[Token] = ()
    editor: Listed[Token] = ()
    admin: Listed[Token] = ()
    service: Listed[Token] = ()


class Peers(Section):
    mapper: str = ""
    decode: str = ""
    dcnn: str = ""
    handcrafted: str = ""
    agsda: str = ""
    cascade: str = ""
    stacking: str = ""


class Watch(Section):
    folders: Listed[Annotated[Path, AfterValidator(absolute)]] = ()
    interval: PositiveFloat = 5
    settle: PositiveFloat = 30


class Providers(Section):
    use: Listed[Literal["wikidata", "commons", "europeana"]] = ()
    europeana_key: Annotated[SecretStr, AfterValidator(_key)] = SecretStr("")
    contact: str = Field(default="", pattern=r"^([!-~]+( [!-~]+)*)?$")
    seconds: float = Field(default=5, gt=0, le=60)
    wikidata_url: Url = "https://www.wikidata.org/w/api.php"
    commons_url: Url = "https://commons.wikimedia.org/w/api.php"
    europeana_url: Url = "https://api.europeana.eu/record/v2/search.json"
    wikimedia_pictures: Listed[Url] = ("https://thumb.wikimedia.org", "https://upload.wikimedia.org")
    europeana_pictures: Listed[Url] = ("https://api.europeana.eu",)


EventName = Literal["video.ready", "video.changed", "video.failed", "video.deleted", "match.found"]


class Webhook(Section):
    url: Url = Field(repr=False)
    secret: Listed[Annotated[SecretStr, AfterValidator(_signing_secret)]] = ()  # several, while one replaces another
    secret_file: Path | None = None
    events: Listed[EventName] = get_args(EventName)
    ca_file: Path | None = None
    groups: Groups = ()  # It hears of the videos that a member of these may know of.
    sees_all: bool = False

    @model_validator(mode="after")
    def _is_signed(self) -> Self:
        if bool(self.secret) == bool(self.secret_file):
            raise ValueError("give it a secret or a secret_file; try `echo whsec_$(openssl rand -base64 32)`")
        return self

    def signing_keys(self) -> list[bytes]:
        """Return the keys to sign with. A file is read each time, so that a new secret needs no restart."""
        texts = self.secret_file.read_text().replace(",", " ").split() if self.secret_file else []
        secrets = [*self.secret, *(_signing_secret(SecretStr(text)) for text in texts)]
        if not secrets:
            raise ValueError("its secret_file is empty")
        return [_signing_key(secret.get_secret_value()) for secret in secrets]


class Channel(Section):
    url: Annotated[SecretStr, AfterValidator(_stream_url)]
    listen: bool = False
    always_on: bool = False
    cut_minutes: float = Field(default=60, ge=0.1, le=1440)
    profile: Literal["fast", "full"] = "full"
    hosts: Listed[Annotated[str, AfterValidator(str.lower)]] = ()

    @model_validator(mode="after")
    def _can_listen(self) -> Self:
        if self.listen and not self.url.get_secret_value().startswith(("srt:", "rtmp:", "rtsp:", "udp:")):
            raise ValueError("only srt, rtmp, rtsp and udp can listen")
        return self


class Export(Section):
    handles: float = Field(default=0, ge=0, le=600)
    reel_field: str = ""
    paths: dict[str, str] = Field(default_factory=dict)


class Limits(Section):
    upload_size: ByteSize = ByteSize(2**40)
    calls: PositiveInt = 64
    streams: PositiveInt = 64
    uploads: PositiveInt = 16
    saved_searches: PositiveInt = 1000
    recordings: PositiveInt = 64
    free_space: ByteSize = ByteSize(2**30)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RUSHES_",
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        frozen=True,
    )

    data: Annotated[Path, AfterValidator(absolute)] = platformdirs.user_data_path("rushes")
    config: Path | None = None
    model: Annotated[str, AfterValidator(canonical)] = "auto"
    sentence_model: Annotated[str, AfterValidator(canonical)] = sentences.DEFAULT_MODEL
    speech_model: Annotated[str, AfterValidator(canonical)] = "auto"
    european_speech_model: Annotated[str, AfterValidator(canonical)] = "auto"
    speech_languages: Listed[Annotated[str, AfterValidator(_language)]] = ()
    text_encoding: Annotated[str, AfterValidator(encoding_name)] | None = None
    entity_model: Annotated[str, AfterValidator(canonical)] = "dslim/bert-base-NER"
    sound_model: Annotated[str, AfterValidator(canonical)] = sound_encoder.DEFAULT_MODEL
    passage_model: Annotated[str, AfterValidator(canonical)] = meaning.DEFAULT_MODEL
    device: Device = Device.AUTO
    decoder: Literal["cpu", "cuda", "cuda-resident", "videotoolbox"] = "cpu"
    cores: int | None = Field(default=None, ge=1)  # The most that `workers` is worked out for.
    workers: int | None = Field(default=None, ge=1, le=1024)  # None is as many as the machine has room for.
    chunk_seconds: float = Field(default=120, ge=1)
    proxies: Literal["needed", "all", "none"] = "needed"
    card_templates: dict[str, tuple[str, ...]] = {}
    motion_hours: float = Field(default=2, ge=0)
    overdue_seconds: PositiveFloat = 120
    catalog: SecretStr | None = None
    blobs: Place = ""
    index: Place = ""
    index_memory: ByteSize = ByteSize(3 * 2**29)
    media_folders: Listed[Place] = ()
    grpc: Address = "127.0.0.1:50051"
    http: Address = "127.0.0.1:8080"
    http_hosts: Listed[str] = ()
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    kafka: Kafka = Kafka()
    s3: S3 = S3()
    opensearch: OpenSearch = OpenSearch()
    tls: Tls = Tls()
    tokens: Tokens = Tokens()
    peers: Peers = Peers()
    watch: Watch = Watch()
    providers: Providers = Providers()
    limits: Limits = Limits()
    export: Export = Export()
    webhooks: dict[Name, Webhook] = {}
    channels: dict[Name, Channel] = {}
    oidc: Oidc = Oidc()
    rules: dict[Name, Rule] = {}
    retention: dict[Name, Retention] = {}
    audit: AuditSettings = AuditSettings()
    trash_days: float = Field(default=30, ge=0, le=36_500)
    time_zone: ZoneInfo | None = None  # None is the machine's.
    territory: Territory = ""

    @property
    def needs_sign_in(self) -> bool:
        return bool(self.oidc.issuer) or any(listed for _, listed in self.tokens)

    @property
    def local_catalog(self) -> Path:
        """Return where the catalog is, unless the setting `catalog` names a server."""
        return self.data / "catalog.sqlite"


def load(flags: Mapping[str, object]) -> Settings:
    """Return the settings. `flags` are keyed by dotted name, such as `kafka.brokers`."""
    nested: dict[str, Any] = {}
    for name, value in flags.items():
        *sections, key = name.split(".", 2)
        table = nested
        for depth, section in enumerate(sections):
            table = table.setdefault(section if depth else section.replace("-", "_"), {})
        table[key if sections[1:] == ["paths"] else key.replace("-", "_")] = value
    first = _validated(nested, {})
    path = first.config or first.data / "rushes.toml"
    if not (first.config or path.is_file()):
        return first
    try:
        return _validated(nested, tomllib.loads(read_text(path, code_page=CodePage(first.text_encoding))))
    except tomllib.TOMLDecodeError as error:
        raise InvalidArgumentError(f"{path} is not TOML: {error}.") from None


def _validated(flags: dict[str, Any], file: dict[str, Any]) -> Settings:
    class Layered(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            variables = _with_named_sections(env_settings())
            return init_settings, InitSettingsSource(settings_cls, variables), InitSettingsSource(settings_cls, file)

    try:
        return Layered(**flags)
    except SettingsError as error:
        raise InvalidArgumentError(f"A RUSHES_ variable is wrong: {error}.") from None
    except ValidationError as error:  # Its own message would show the value, which may be a secret.
        problem = error.errors()[0]
        name = ".".join(part for part in problem["loc"] if isinstance(part, str))
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InvalidArgumentError(f"The setting {name} is wrong: {cause.removeprefix('Value error, ')}.") from None


def _with_named_sections(variables: dict[str, Any]) -> dict[str, Any]:
    """Nest the variables such as RUSHES_WEBHOOKS_MAM_URL, which have a name between a section and a key."""
    for section in map(variables.get, ("webhooks", "channels", "rules", "retention")):
        if not isinstance(section, dict):
            continue
        for flat in [name for name in section if "_" in name]:
            name, _, key = flat.partition("_")
            section.setdefault(name, {})[key] = section.pop(flat)
    return variables
