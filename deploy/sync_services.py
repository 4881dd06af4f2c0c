"""Brings the chart and the Compose file into line with the stage table. `make manifests` runs this.

The table says which services there are, and each one's stages, pool, calls and volumes. Replicas, scaling and
resources are tuned in values.yaml, so they are kept, and a new service gets modest ones.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from rushes.store.catalog.records import Lane
from rushes_services.pipeline.stages import SERVICES, ServiceSpec, lanes_of
from rushes_services.pipeline.stages import STAGES as TABLE

ROOT = Path(__file__).parents[1]
VALUES = ROOT / "charts/rushes/values.yaml"
STAGES = ROOT / "charts/rushes/stages.yaml"
COMPOSE = ROOT / "deploy/compose/compose.yaml"

_SERVICES_BLOCK = re.compile(r"^services:\n(?: .*\n)+", re.MULTILINE)
_TRAIT_OF_VOLUME = {"media": "mediaReader", "models": "modelReader"}
_COMPOSE_VOLUMES = {"media": "*media", "models": '"models:/models"'}
_DEFAULT_SIZE = {
    "replicas": 1,
    "scaling": {"min": 1, "max": 4, "fresh": 1, "backfill": 4},
    "resources": {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"memory": "3Gi"}},
}


def synced_values(text: str) -> str:
    """Return the text of values.yaml with its `services` as the table has them."""
    present = yaml.safe_load(text)["services"]
    names = [name for name in present | SERVICES if name in SERVICES]
    block = "services:\n"
    for name in names:
        entry = _chart_entry(SERVICES[name], present.get(name, _DEFAULT_SIZE))
        block += f"  {name}:\n" + "".join(f"    {key}: {_inline(value)}\n" for key, value in entry.items())
    return _SERVICES_BLOCK.sub(lambda _: block, text)


def stages_by_service() -> str:
    """Return the text of stages.yaml, from which KEDA's triggers are made."""
    lines = [f"{name}: {_inline(list(service.stages))}\n" for name, service in SERVICES.items() if service.stages]
    lines.append(f"live: {_inline([stage.name for stage in TABLE if Lane.LIVE in lanes_of(stage)])}\n")
    heading = "# The stages that each service does, and those that work on recordings. `make manifests` writes this.\n"
    return heading + "".join(lines)


def synced_compose(text: str) -> str:
    """Return the text of the Compose file with a container for each service that had none."""
    present = yaml.safe_load(text)["services"]
    added = ""
    for name, service in SERVICES.items():
        if name not in present:
            volumes = ", ".join(_COMPOSE_VOLUMES[volume] for volume in service.mounts)
            added += (
                f"  {name}:\n    <<: *service\n    command: [serve, --target, {name}]\n    volumes: [{volumes}]\n\n"
            )
    return text.replace("\n  kafka:\n", f"\n{added}  kafka:\n")


def _chart_entry(service: ServiceSpec, present: dict[str, Any]) -> dict[str, Any]:
    traits = ["stage"] if service.stages else []
    traits += [trait for trait in present.get("is", ()) if trait in ("public", "single", "recording")]
    traits += [_TRAIT_OF_VOLUME[volume] for volume in service.mounts]
    derived = {"is": traits, "calls": list(service.calls), "pool": service.pool}
    tuned = {key: value for key, value in present.items() if key not in derived}
    return {key: value for key, value in derived.items() if value} | tuned


def _inline(value: object) -> str:
    """Return a value as YAML on one line."""
    return str(yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1000)).strip()[1:-1]


if __name__ == "__main__":
    VALUES.write_text(synced_values(VALUES.read_text()))
    STAGES.write_text(stages_by_service())
    COMPOSE.write_text(synced_compose(COMPOSE.read_text()))
