"""Defines what a stage's worker is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, runtime_checkable

from rushes.errors import InvalidArgumentError, MediaAwayError
from rushes.store.catalog.records import Run
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.stages import Stage

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task:
    run: Run
    chunk: int
    outputs: Outputs
    checkpoint: Callable[[], None]
    """Call this often in long work. It shows that the worker lives, gives way to a fresher lane, and may raise."""
    done: frozenset[str]
    """The stages that have a result. One that this stage only `uses` may have none."""

    def read(self, stage: Stage[T]) -> T:
        return self.outputs.read(stage, self.chunk)

    def require_model(self, model: str) -> None:
        """Raise unless the run began with this model, since vectors of different models must never meet."""
        if model != self.run.recipe.model:
            raise InvalidArgumentError(
                f"its indexing began with the model {self.run.recipe.model}, and the model is now {model}. Retry it."
            )


@dataclass(frozen=True)
class Result(Generic[T]):
    task: Task
    product: T | None
    chunk: int | None = None  # if not the task's own: a video-wide task yields its chunks, then itself
    warnings: tuple[str, ...] = ()  # They become the stage's, and the video's.
    provisional: bool = False  # The product lacks something that another try may give.
    stands_in_for: MediaAwayError | None = None  # The product is the best that could be made without the master.


class Worker(Protocol[T]):
    def process(self, tasks: Sequence[Task]) -> Iterable[Result[T]]:
        """Yield a result for each task. The caller may stop after any of them.

        It may be given the same task again, and may be called from many threads at once. Raise
        InvalidArgumentError if the video is at fault: that fails the stage at once, with the message.
        MediaAwayError and ModelError block the stage until the master or the model is back.
        """


@runtime_checkable
class LoadsModel(Protocol):
    """Lets a worker tell whether its model is back without being given a task."""

    def load_model(self) -> object:
        """Load the model, or raise ModelError."""
