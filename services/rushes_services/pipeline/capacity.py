"""Decides how many videos a process works on at once."""

from collections.abc import Collection

from rushes import machine
from rushes_services.pipeline.stages import DECODE, HANDCRAFTED, MOVEMENT, OCR, PROXY, SERVICES, SPEECH, STAGES
from rushes_services.platform.settings import Settings

# About the most that one task holds on HD video, apart from the models that all of them share.
_TASK_BYTES = {DECODE: 700 * 10**6, PROXY: 400 * 10**6, SPEECH: 400 * 10**6}
_TASK_BYTES |= dict.fromkeys((HANDCRAFTED, MOVEMENT, OCR), 250 * 10**6)  # Each may need a decoder of its own.
_LIGHT_TASK_BYTES = 50 * 10**6
_TASKS_SHARE = 0.6  # of the memory. The rest is for the models, the index, and back-fill that has given way.


def workers_here(settings: Settings, services: Collection[str]) -> int:
    """Return the setting `workers`, or else what suits this machine."""
    cores = min(machine.cores(), settings.cores or machine.cores())
    return settings.workers or workers_for(services, cores, machine.memory())


def workers_for(services: Collection[str], cores: int, memory: int) -> int:
    """Return how many tasks each stage of these services should have in hand: one a core, if they fit in memory.

    >>> workers_for(SERVICES, cores=16, memory=128 * 2**30), workers_for(SERVICES, cores=16, memory=16 * 2**30)
    (16, 3)
    """
    names = {name for service in services for name in SERVICES[service].stages}
    one_of_each = sum(_TASK_BYTES.get(stage, _LIGHT_TASK_BYTES) for stage in STAGES if stage.name in names)
    return max(min(cores, int(_TASKS_SHARE * memory / max(one_of_each, 1))), 1)
