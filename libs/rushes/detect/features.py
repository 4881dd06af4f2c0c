"""Defines the names by which a recipe asks for features."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from rushes.errors import InvalidArgumentError
from rushes.features.devices import Device
from rushes.types.stored import stored

if TYPE_CHECKING:
    from rushes.features.handcrafted import HandcraftedFeatures
    from rushes.features.networks import NetworkFeatures

ENCODER = "encoder"

_HANDCRAFTED = re.compile(r"(sift|surf|orb|brisk)(?:-(grey|gray|rgb|opponent))?(?:-(vlad|fisher))?", re.IGNORECASE)
_NETWORK = re.compile(r"([\w.-]+/[\w.-]+|/[^:\0]+)(?::(classes|tuned))?")
_MILLISECONDS = {"orb": 5, "brisk": 12, "sift": 20, "surf": 30}  # roughly, for a keyframe on one core
_NETWORK_MILLISECONDS = 100


@stored("name fitted")
@dataclass(frozen=True)
class Feature:
    name: str
    fitted: str = ""  # names its codebook or its tuned weights

    @property
    def kind(self) -> Literal["encoder", "handcrafted", "network"]:
        if self.name == ENCODER:
            return "encoder"
        return "handcrafted" if _HANDCRAFTED.fullmatch(self.name) else "network"

    @property
    def cost(self) -> float:
        """Return roughly how many milliseconds it takes for a keyframe. The encoder's vector is there already."""
        if self.kind == "handcrafted":
            return _MILLISECONDS[self.name.partition("-")[0]]
        return 0 if self.kind == "encoder" else _NETWORK_MILLISECONDS

    @property
    def network(self) -> str:
        return self.name.partition(":")[0]

    @property
    def tuned(self) -> bool:
        return self.name.endswith(":tuned")

    @property
    def weights_file(self) -> str:
        """Return the name of its tuned weights, in the folder of the model that tuned it."""
        return f"tuned-{hashlib.sha256(self.network.encode()).hexdigest()[:16]}.safetensors"

    def handcrafted(self) -> "HandcraftedFeatures":
        from rushes.features.handcrafted import HandcraftedFeatures

        parts: list[Any] = self.name.split("-")
        return HandcraftedFeatures(parts[0], parts[1], encoding=parts[2])

    def pretrained(self, device: Device = Device.AUTO) -> "NetworkFeatures":
        with needing_torch():
            from rushes.features.networks import NetworkFeatures

        layer: Any = self.name.partition(":")[2] or "pooled"
        return NetworkFeatures(self.network, layer=layer, device=device)


@contextmanager
def needing_torch() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InvalidArgumentError(
            "A timm network needs torch. Install the extra torch, or use the GPU image."
        ) from error


def features_of(stage: str) -> tuple[Feature, ...]:
    """Return the features that a stage names. A descriptor with no colour stands for all three, as in the papers.

    >>> [feature.name for feature in features_of("ORB")]
    ['orb-grey-vlad', 'orb-rgb-vlad', 'orb-opponent-vlad']
    """
    if match := _HANDCRAFTED.fullmatch(stage):
        descriptor, colour, encoding = (part.lower().replace("gray", "grey") for part in match.groups(""))
        colours = [colour] if colour else ["grey", "rgb", "opponent"]
        return tuple(Feature(f"{descriptor}-{space}-{encoding or 'vlad'}") for space in colours)
    if stage.lower() == ENCODER:
        return (Feature(ENCODER),)
    if _NETWORK.fullmatch(stage) and len(stage) <= 200:
        return (Feature(stage),)
    raise InvalidArgumentError(
        f"There is no feature {stage[:60]!r}. Try encoder, sift, orb-rgb-fisher or timm/resnet18.a1_in1k."
    )
