"""Decides who is calling, and what they may call."""

import hashlib
import hmac
import ipaddress
import re
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import unquote

from rushes.errors import PermissionDeniedError, UnauthenticatedError
from rushes.text import printable
from rushes_services.platform.settings import Tokens


class Role(IntEnum):
    """A caller's role. Each may do all that those before it may, except that an editor is not a service."""

    NOBODY = 0
    READER = 1
    SERVICE = 2
    EDITOR = 3
    ADMIN = 4
    OWNER = 5  # of the data folder, who may name any path


_METHODS_BY_ROLE = {
    Role.READER: "CreateBin GetBin ListBins ChangeBin DeleteBin CheckExport "
    "ServerReflectionInfo Search GetVideo BatchGetVideos ListVideos WatchVideo ListShots GetKeyframe "
    "ListAnnotations ListCues GetPlayback ReadProxy ListConcepts MapText StreamConceptEmbeddings EmbedImages "
    "ScoreConcepts GetIndexStats Metrics ListDetectors GetTrainingReport WatchJob ListJobs ScoreFeatures RefineScores "
    "GetOutline ListProgrammes FindObject FindReuse MapEvent MapMeaning ListOccurrences WatchMatches "
    "CreateSavedSearch GetSavedSearch ListSavedSearches RunSavedSearch RenameSavedSearch DeleteSavedSearch "
    "ListSavedSearchMatches MarkMatchesSeen "
    "ListChannels GetPreview ListPeople GetPerson GetRecognition ListSounds "
    "GetReport CheckMasters ListFolders SaveSearchInput GetSearchInput ListSubtitleFiles "
    "ListLines FindLinks Export ReadImage GetSession GetEdits ListChanges ListLabels ListProviders LookUp GetPicture",
    Role.SERVICE: "DescribeKeyframes PrepareFeature RunCascades ReadFrames FindEvents MatchObject MatchFootage CutClip "
    "ProbeFormat",
    Role.EDITOR: "IndexVideo UploadVideo UpdateVideo RetryVideo DetectShots CheckPlayback OutlineVideo "
    "ChangeSubtitles Transcribe ChangeEdits UndoChange CopyEdits TrainConcepts TrainEvents DescribeEvent SaveObject "
    "TeachDetector RenameDetector RollBackDetectors CancelJob RenamePerson SplitPerson TeachSound "
    "ImportTable UpdateVideos StartChannel CreateRecording StreamRecording StopRecording",
}
_ROLE_FOR = {method: role for role, methods in _METHODS_BY_ROLE.items() for method in methods.split()}
_READERS_WRITES = {"CreateBin", "ChangeBin", "DeleteBin", "SaveSearchInput"}  # A viewing token may not call these.
_READERS_WRITES |= {"CreateSavedSearch", "RenameSavedSearch", "DeleteSavedSearch", "MarkMatchesSeen", "CheckMasters"}

caller: ContextVar[Role] = ContextVar("caller", default=Role.NOBODY)
signature: ContextVar["Signature"] = ContextVar("signature")

_NAMED_TOKEN = re.compile(r"([A-Za-z][\w .@-]{0,59}):.{16,}")


@dataclass(frozen=True)
class Signature:
    author: str
    named: bool  # by the token, and not just on the caller's word
    account: str = ""  # who owns what the caller makes; unlike the author, it never rests on the caller's word
    client: str = ""  # a digest of the id that the caller's browser gave, which tells apart people of one name


def viewing_token(token: str) -> str:
    """Return a reader's token that can store nothing. It may go in a cookie, which every port of the host is sent."""
    return hmac.new(token.encode(), b"viewing", "sha256").hexdigest()


class Access:
    def __init__(self, tokens: Tokens, *, owner_token: str, service_token: str, anonymous: Role) -> None:
        self._anonymous = anonymous
        given = {token.get_secret_value(): Role[name.upper()] for name, listed in tokens for token in listed}
        given |= {owner_token: Role.OWNER, service_token: Role.SERVICE}
        viewing = [viewing_token(token) for token in given]
        given |= dict.fromkeys(viewing, Role.READER)
        # Looked up by digest, so that how long a guess takes says nothing of the token.
        self._roles = {_digest(f"Bearer {token}"): role for token, role in given.items()}
        self._viewing = {_digest(f"Bearer {token}") for token in viewing}

    def admit(self, method: str, authorization: str) -> Role:
        """Return the caller's role, or raise if it is not enough. A call that is not listed needs an admin."""
        digest = _digest(authorization)
        if digest in self._viewing and method in _READERS_WRITES:
            raise PermissionDeniedError("The cookie's token can only read. Give the token that you signed in with.")
        role = self._roles.get(digest, self._anonymous)
        needed = _ROLE_FOR.get(method, Role.ADMIN)
        if role >= needed and (role, needed) != (Role.EDITOR, Role.SERVICE):
            return role
        if role is Role.NOBODY:
            raise UnauthenticatedError(
                "The server needs a token that it knows. Give one with RUSHES_TOKEN or --token.",
                in_app="You have been signed out. Sign in again.",
            )
        raise PermissionDeniedError(
            f"{method} needs the {needed.name.lower()} role; this token's is {role.name.lower()}.",
            in_app=f"That needs the {needed.name.lower()} role. Ask whoever runs Rushes for it.",
        )

    def sign(self, authorization: str, claimed: str, client_id: str = "") -> Signature:
        """Return the name under which a caller's changes are recorded. `claimed` is the one given, percent-encoded."""
        digest = _digest(authorization)
        role = self._roles.get(digest)
        name = printable(unquote(claimed).strip())[:60]
        client = _digest(client_id).hex()[:32] if client_id else ""
        browser = f", browser {client[:4]}" if client else ""
        if role and (named := _NAMED_TOKEN.fullmatch(authorization.removeprefix("Bearer "))):
            return Signature(named[1], named=True, account=f"name:{named[1]}", client=client)
        if role is None or role is Role.OWNER:
            author = name or f"someone on the server's machine{browser}"
            return Signature(author, named=False, account="local", client=client)
        token = f"{role.name.lower()} token {digest.hex()[:6]}"
        author = f"{name} ({token})" if name else token + browser
        return Signature(author, named=False, account=f"token:{digest.hex()[:32]}", client=client)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
