"""Runs the checks of `rushes doctor`. Each tries the real thing, and says what it found."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Literal

from rushes.errors import RushesError, UnavailableError
from rushes.features import checkpoint
from rushes.features.devices import Device
from rushes.features.registry import encoder_spec
from rushes.machine import cores, memory
from rushes.store.catalog.records import State
from rushes.types.search import SearchScope
from rushes_services.cli.download import other_models
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import reindex_advice
from rushes_services.host.folder import DataFolder
from rushes_services.pipeline.capacity import workers_here
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.model_choice import chosen_model
from rushes_services.pipeline.outdated import OutdatedStages
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.stages import SERVICES, STAGES, lanes_of
from rushes_services.platform.outages import as_outage
from rushes_services.platform.settings import Settings

_MIN_FREE_BYTES = 2**30


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "note", "failed"]
    detail: str


class _Note(str):
    """A check's detail that is worth knowing, and is not a fault."""


def run(invocation: Invocation) -> Iterator[Finding]:
    for name, check in _checks(invocation).items():
        try:
            detail = check()
        except Exception as error:
            yield Finding(name, "failed", str(as_outage(error) or error).partition("\n")[0])
        else:
            yield Finding(name, "note" if isinstance(detail, _Note) else "ok", detail)


def _checks(invocation: Invocation) -> dict[str, Callable[[], str]]:
    if invocation.server:
        return {"server": partial(_server, invocation)}
    settings = invocation.settings
    app = Lazy(lambda: AppContext(settings))
    checks: dict[str, Callable[[], str]] = {
        "data": partial(_data, settings),
        "catalog": lambda: _catalog(app()),
        "blobs": lambda: _blobs(app()),
        "index": lambda: _index(app()),
        "bus": lambda: _bus(app()),
        "decoder": _decoder,
        "device": partial(_device, settings),
        "model": partial(_model, settings),
        "words": partial(_words, settings),
    }
    if DataFolder(settings.data).server():
        checks["server"] = partial(_server, invocation)
    return checks


def _data(settings: Settings) -> str:
    DataFolder(settings.data).create()
    if not os.access(settings.data, os.W_OK):
        raise RushesError(f"{settings.data} cannot be written to. Choose another folder with --data.")
    free = shutil.disk_usage(settings.data).free
    detail = f"{settings.data}, with {free / 2**30:.1f} GiB free."
    return detail if free > _MIN_FREE_BYTES else _Note(f"{detail} Make room: an hour of video takes about 50 MB.")


def _catalog(app: AppContext) -> str:
    app.catalog.database.migrate()
    counts = app.catalog.runs.count_by_state()
    detail = ", ".join(f"{number:,} {state}" for state, number in sorted(counts.items())) or "No videos yet"
    return _Note(f"{detail}. `rushes retry` takes up the failed.") if State.FAILED in counts else f"{detail}."


def _blobs(app: AppContext) -> str:
    folder = f"check-{secrets.token_hex(8)}"
    app.blobs.put(f"{folder}/check", b"check")
    app.blobs.get(f"{folder}/check")
    app.blobs.delete_folder(folder)
    return f"{app.blobs.locate('')} can be written and read."


def _index(app: AppContext) -> str:
    if others := app.catalog.searchable.count_under_other_models(app.settings.model, SearchScope()):
        raise RushesError(f"{others:,} of the videos were indexed with another model. Run `rushes reindex`.")
    expected, indexed = app.catalog.videos.indexed_keyframes(app.settings.model), app.index.rows_by_run()
    if lacking := sum(indexed[run_id] < keyframes for run_id, keyframes in expected.items()):
        raise RushesError(f"It lacks {lacking:,} of the videos. `rushes reindex` puts them back, without decoding.")
    detail = f"{indexed.total():,} keyframes."
    outdated, recipes = OutdatedStages(app), app.catalog.runs.count_by_recipe()
    due = sum(count for recipe, subtitles, count in recipes if outdated.in_recipe(recipe, subtitles))
    return _Note(f"{detail} {reindex_advice(due)}") if due else detail


def _bus(app: AppContext) -> str:
    if not app.settings.kafka.brokers:
        return "In this process."
    app.bus.prepare()
    waiting = sum(app.bus.lag(app.topics.tasks(stage, lane)) for stage in STAGES for lane in lanes_of(stage))
    return f"Kafka at {app.settings.kafka.brokers}, with {waiting:,} tasks waiting."


def _decoder() -> str:
    import av

    return f"FFmpeg {av.ffmpeg_version_info}, through PyAV {av.__version__}."


def _device(settings: Settings) -> str:
    device = settings.device.resolve()
    if device is not Device.CUDA and settings.device is Device.AUTO and shutil.which("nvidia-smi"):
        advice = "torch cannot use it; check `nvidia-smi`" if find_spec("torch") else "not torch; install rushes[gpu]"
        return _Note(f"{device}. An NVIDIA driver is installed, but {advice}.")
    workers = workers_here(settings, SERVICES)
    return f"{device}, with {cores()} processor threads and {memory() / 2**30:.0f} GiB, for {workers} videos at once."


def _model(settings: Settings) -> str:
    from PIL import Image

    from rushes.features.encoders import ImageEncoder, TextEncoder

    model = chosen_model(settings)
    local = checkpoint.find(model)
    if local is None:
        spec = encoder_spec(model)
        checkpoint.check_on_hub(spec.name, spec.files[-1], spec.revision)
        return _Note(f"{model} is not on this machine yet. The first `rushes index` downloads it.")
    colours = ["red", "green", "blue"]
    encoder = ImageEncoder(local, settings.device)
    began = time.perf_counter()
    pictures = list(encoder.stream(Image.new("RGB", (64, 64), colour) for colour in colours))
    speed = len(colours) / (time.perf_counter() - began)
    texts = TextEncoder(local, settings.device).encode([f"a plain {colour} background" for colour in colours])
    if [int((texts @ picture).argmax()) for picture in pictures] != [0, 1, 2]:
        raise RushesError(f"{model} cannot tell red, green and blue apart. Delete {local.folder}, and fetch it again.")
    return f"{model} works, at about {speed:.0f} pictures a second."


def _words(settings: Settings) -> str:
    from rushes.words.speech.models import can_use_gpu

    models = other_models(settings)
    absent = [name for name, files in models.values() if not checkpoint.local_folder(name, files)]
    for name in absent:
        checkpoint.check_on_hub(name, "config.json")
    if "speech" in models and settings.device.allows_cuda() and not can_use_gpu(settings.device):
        return _Note("Speech is transcribed on the CPU, for want of CUDA 12's cuBLAS. Install rushes[speech-gpu].")
    if absent:
        return _Note(f"{' and '.join(absent)} will be downloaded when first needed, or by `rushes download-model`.")
    return f"{', '.join(name for name, _ in models.values())} are on this machine."


def _server(invocation: Invocation) -> str:
    with invocation.connect(Need.READ) as session:
        session.client.search("a picture", limit=1)
        if held_up := session.client.poll([]).held_up:
            raise UnavailableError(held_up)
    return "It answers searches."
