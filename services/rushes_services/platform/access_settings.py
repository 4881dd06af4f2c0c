"""Defines the sections of the settings that say who signs in, who may know of what, and how long it is kept."""

from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, SecretStr, model_validator
from pydantic_settings import NoDecode

from rushes.tables.controls import read_embargo, read_groups, read_rights, read_territory
from rushes.types.rights import Rights
from rushes_services.platform.addresses import is_loopback
from rushes_services.platform.setting_types import Listed, Place, Section, Url


def _groups(value: object) -> object:
    return read_groups([value]) if isinstance(value, str) else value


def _embargo(value: object) -> str:
    """TOML has dates and times of its own."""
    read_embargo(str(value), None)
    return str(value)


Groups = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_groups), AfterValidator(read_groups)]
Territory = Annotated[str, AfterValidator(read_territory)]


class Oidc(Section):
    issuer: Url | None = None
    client_id: str = ""
    client_secret: SecretStr = SecretStr("")
    audience: str = ""  # of bearer tokens; by default the client's id
    scopes: Listed[str] = ()
    groups_claim: str = "groups"
    readers: Groups = ()
    editors: Groups = ()
    admins: Groups = ()
    ca_file: Path | None = None
    recheck_seconds: PositiveFloat = 60
    session_hours: PositiveFloat = 24

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.issuer is None:
            if self.client_id:
                raise ValueError("give it an issuer")
        elif not self.client_id:
            raise ValueError("give it a client_id")
        elif not (self.readers or self.editors or self.admins):
            raise ValueError("name the groups that are readers, editors or admins; * is everybody")
        elif not (self.issuer.startswith("https:") or is_loopback(urlsplit(self.issuer).hostname or "")):
            raise ValueError("its issuer must start with https://")
        return self


class Rule(Section):
    """Gives every video in a folder, or from a channel, a restriction or rights."""

    folder: Place = ""
    channel: str = ""
    restrict_to: Groups = ()
    embargo_until: Annotated[str, BeforeValidator(_embargo)] = ""
    embargo_except: Groups = ()
    rights_status: str = ""
    rights_holder: str = ""
    territories: Listed[str] = ()
    rights_expire: Annotated[str, BeforeValidator(str)] = ""
    credit_line: str = ""

    @property
    def rights(self) -> Rights:
        territories = " ".join(self.territories)
        return read_rights(
            Rights(self.rights_status, self.rights_holder, territories, self.rights_expire, self.credit_line)
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.folder) == bool(self.channel):
            raise ValueError("give it a folder or a channel")
        if not (self.rights or self.restrict_to or self.embargo_until):
            raise ValueError("give it restrict_to, embargo_until or rights")
        return self


class Retention(Section):
    days: PositiveFloat
    folder: Place = ""
    channel: str = ""
    fields: dict[str, str] = Field(default_factory=dict)
    enabled: bool = False
    spare_used: bool = True
    erase: bool = False

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        if not (self.folder or self.channel or self.fields):
            raise ValueError("give it a folder, a channel or fields")
        return self


class AuditSettings(Section):
    url: Url | None = Field(default=None, repr=False)
    authorization: SecretStr = SecretStr("")
    ca_file: Path | None = None
