"""Works out which version each name gets in a rollback."""

from collections import defaultdict
from collections.abc import Sequence

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.text import fold
from rushes.types.detectors import Detector


def rolled_back(kept: Sequence[Detector], names: Sequence[str], to: int | None, encoder: str) -> dict[str, int]:
    """Return the version that each detector is to have, by its name. Version 0 means the name alone."""
    history: defaultdict[str, dict[int, Detector]] = defaultdict(dict)
    for detector in kept:
        history[fold(detector.summary.name)][detector.version] = detector
    switches = {}
    for name in names or _default_names(kept, to):
        if not (versions := history.get(fold(name))):
            raise NotFoundError(f"No detector has been trained for {name[:200]!r}.")
        active = next((version for version, detector in versions.items() if detector.active), 0)
        if to is None and not active:
            raise InvalidArgumentError(f"{name} is found by its name alone already. Say which version to use.")
        wanted = versions[active].replaced if to is None else to
        if wanted and wanted not in versions:
            raise NotFoundError(f"{name} has no version {wanted}; it has {', '.join(map(str, sorted(versions)))}.")
        if wanted and versions[wanted].encoder != encoder:
            raise InvalidArgumentError(f"Version {wanted} was trained for the model {versions[wanted].encoder}.")
        switches[next(iter(versions.values())).summary.name] = wanted
    return switches


def _default_names(kept: Sequence[Detector], to: int | None) -> list[str]:
    serving = [detector for detector in kept if detector.active]
    version = to or max((detector.version for detector in serving), default=0)
    if names := [detector.summary.name for detector in (kept if to else serving) if detector.version == version]:
        return names
    raise NotFoundError(f"There is no version {to}." if to else "No trained detector is serving.")
