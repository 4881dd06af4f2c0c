"""Decides who is calling, and what they may call."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from rushes.errors import PermissionDeniedError, UnauthenticatedError
from rushes.text import printable
from rushes_services.platform.callers import NOBODY, Identity, Role, Signature, digest_of, viewing_token
from rushes_services.platform.settings import Tokens

_METHODS_BY_ROLE = {
    Role.NOBODY: "GetSignInOptions BeginSignIn FinishSignIn",
    Role.READER: "SignOut ListRights CreateBin GetBin ListBins ChangeBin DeleteBin CheckExport "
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
_READERS_WRITES |= {"SignOut"}

_NAMED_TOKEN = re.compile(r"([A-Za-z][\w .@-]{0,59}):.{16,}")
_LOCAL = "local"  # the account of the data folder's owner, and of anybody on a server that has no tokens


def role_needed(method: str) -> Role:
    """Return the least role that may make a call. One that is not listed needs an admin."""
    return _ROLE_FOR.get(method, Role.ADMIN)


class Access:
    def __init__(
        self,
        tokens: Tokens,
        *,
        owner_token: str,
        service_token: str,
        is_open: Callable[[], bool] = lambda: False,
        look_up: Callable[[str], Identity | None] = lambda token: None,
        on_refusal: Callable[[str, str], None] = lambda who, what: None,
    ) -> None:
        """While the server `is_open`, anybody is an admin. `look_up` knows the tokens that are not in the settings."""
        self._is_open, self._look_up, self._on_refusal = is_open, look_up, on_refusal
        given = {token.get_secret_value(): Role[name.upper()] for name, listed in tokens for token in listed}
        identities = {token: _identity_of(token, role) for token, role in given.items()}
        identities |= {owner_token: Identity(Role.OWNER, _LOCAL), service_token: Identity(Role.SERVICE, "service")}
        identities |= {viewing_token(token): replace(known, is_viewing=True) for token, known in identities.items()}
        # Looked up by digest, so that how long a guess takes says nothing of the token.
        self._identities = {digest_of(token): known for token, known in identities.items()}

    def admit(self, method: str, authorization: str, address: str = "") -> Identity:
        """Return who is calling from an address, or raise if they may not make this call."""
        if role_needed(method) is Role.NOBODY:
            return NOBODY
        known = self._identify(authorization)
        try:
            _check(method, known)
        except (UnauthenticatedError, PermissionDeniedError) as error:
            if authorization:
                self._record_refusal(known, address, error)
            raise
        return known

    def _record_refusal(self, known: Identity, address: str, error: Exception) -> None:
        if known is NOBODY:
            self._on_refusal(f"somebody at {address or 'an unknown address'}", "A token that is not valid")
        else:
            self._on_refusal(sign(known, "").author, str(error))

    def _identify(self, authorization: str) -> Identity:
        token = authorization.removeprefix("Bearer ") if authorization.startswith("Bearer ") else ""
        if token and (known := self._identities.get(digest_of(token)) or self._look_up(token)):
            return known
        return Identity(Role.ADMIN, _LOCAL) if self._is_open() else NOBODY


def role_of(known: Identity) -> Role:
    return min(known.role, Role.READER) if known.is_viewing else known.role


def sign(known: Identity, claimed: str, client_id: str = "") -> Signature:
    """Return the name under which a caller's changes are recorded. `claimed` is the one given, percent-encoded."""
    name = printable(unquote(claimed).strip())[:60]
    client = digest_of(client_id)[:32] if client_id else ""
    browser = f", browser {client[:4]}" if client else ""
    if known.name:
        return Signature(known.name, named=True, account=known.account, client=client)
    if known.account == _LOCAL:
        return Signature(
            name or f"someone on the server's machine{browser}", named=False, account=_LOCAL, client=client
        )
    token = f"{known.role.name.lower()} token {known.account.removeprefix('token:')[:6]}"
    author = f"{name} ({token})" if name else token + browser
    return Signature(author, named=False, account=known.account, client=client)


def _identity_of(token: str, role: Role) -> Identity:
    if named := _NAMED_TOKEN.fullmatch(token):
        return Identity(role, f"name:{named[1]}", named[1])
    return Identity(role, f"token:{digest_of(f'Bearer {token}')[:32]}")


def _check(method: str, known: Identity) -> None:
    if known.is_viewing and method in _READERS_WRITES:
        raise PermissionDeniedError("The cookie's token can only read. Give the token that you signed in with.")
    role, needed = role_of(known), role_needed(method)
    if method == "Metrics" and known.is_person:  # They count every video, and not only those that a person may see.
        needed = Role.ADMIN
    if role >= needed and (role, needed) != (Role.EDITOR, Role.SERVICE):
        return
    if role is Role.NOBODY:
        raise UnauthenticatedError(
            "The server needs a token that it knows. Give one with RUSHES_TOKEN or --token, or run `rushes login`.",
            in_app="You have been signed out. Sign in again.",
        )
    raise PermissionDeniedError(
        f"{method} needs the {needed.name.lower()} role; this token's is {role.name.lower()}.",
        in_app=f"That needs the {needed.name.lower()} role. Ask whoever runs Rushes for it.",
    )
