"""Gives an export's clips their rights, and finds those that need somebody's consent."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.export.clips import Clip
from rushes.export.refusals import Refusal, by_cause
from rushes.types.rights import RightsRange, RightsStatus, Use, VideoRights
from rushes_services.api import requests
from rushes_services.pipeline.context import AppContext
from rushes_services.wire.rights import rights_of


def with_rights(app: AppContext, clips: Sequence[Clip]) -> tuple[list[Clip], list[Refusal]]:
    """Return the clips with their rights, and why some of them are restricted."""
    by_video, use = rights_of(app, {clip.master.id for clip in clips}, app.caller_scope()), requests.use(app)
    listed, causes = [], []
    for clip in clips:
        rights = by_video.get(clip.master.id, VideoRights())
        parts = rights.during(clip.start, clip.end)
        listed.append(replace(clip, rights=tuple(parts)) if any(part.rights for part in parts) else clip)
        cause = next(filter(None, (_why_restricted(part, use) for part in parts)), "")
        if not cause and rights.is_unchecked_during(clip.start, clip.end):
            cause = "has yet to be searched for footage with restricted rights"
        causes.append(cause and f"{clip.master.name} {cause}.")
    return listed, by_cause(causes)


def _why_restricted(part: RightsRange, use: Use) -> str:
    """Return nothing for footage whose rights are merely unknown, as most of an archive's are."""
    rights = part.rights
    is_elsewhere = use.territory and rights.territories and use.territory not in rights.territories
    if rights.status_on(use.day) is not RightsStatus.RESTRICTED and not is_elsewhere:
        return ""
    return f"{'reuses footage whose' if part.is_inherited else 'has footage whose'} rights are: {rights}"
