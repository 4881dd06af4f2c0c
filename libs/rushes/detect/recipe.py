"""Says which parts a training uses. What a recipe leaves out is chosen by validation."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rushes.detect.features import features_of
from rushes.errors import InvalidArgumentError
from rushes.typed_files import GUESSED, CodePage, read_text

_Word = BeforeValidator(lambda value: "-".join(str(value or "none").lower().replace("_", " ").split()))

Classifier = Literal["agsda", "agsda-mtl", "linear-svm", "kernel-svm", "logistic-bag", "lasso-mtl", "amtl", "cmtl"]
Combining = Literal["cascade", "late-fusion", "pruned-fusion"]
Stacking = Literal["none", "lp", "ppt", "tied-lp", "clr", "ml-knn"]


def _listed(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _known(stages: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({features_of(stage.strip()): stage.strip() for stage in stages}.values())


class TrainingRecipe(BaseModel):
    """The choices for a training. docs/training.md explains each."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    stages: Annotated[tuple[str, ...], BeforeValidator(_listed), Field(max_length=8), AfterValidator(_known)] = ()
    classifier: Annotated[Classifier, _Word] = "agsda"
    combiner: Annotated[Combining, _Word] = "cascade"
    stacking: Annotated[Stacking, _Word] | None = None
    temporal: bool | None = None
    names: bool = True
    subclasses: int = Field(default=1, ge=1, le=8)
    search: bool | None = None
    beam: int = Field(default=3, ge=1, le=16)


def checked(given: Mapping[str, object], source: str = "The recipe") -> TrainingRecipe:
    try:
        return TrainingRecipe.model_validate({name.lower(): value for name, value in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        known = f"there are only {', '.join(TrainingRecipe.model_fields)}"
        cause = known if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InvalidArgumentError(f"{source} has a wrong `{problem['loc'][0]}`: {cause}.") from None


def read_recipe(path: Path, code_page: CodePage = GUESSED) -> TrainingRecipe:
    try:
        return checked(tomllib.loads(read_text(path, code_page=code_page)), str(path))
    except tomllib.TOMLDecodeError as error:
        raise InvalidArgumentError(f"{path} is not TOML: {error}.") from None
