from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from tqdm import tqdm

from rushes.segment.measures import REACH, measure
from rushes.segment.network import WEIGHTS
from rushes.segment.training.edits import Roles, edit
from rushes.segment.training.fit import fit
from rushes.segment.training.stock import SourceFootage

_LENGTH = 720  # frames


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--edits", default=5000)
@click.option("--epochs", default=12)
def main(data: Path, edits: int, epochs: int) -> None:
    """Train the shot detector on the footage in DATA, which docs/benchmarks.md describes, and save its weights."""
    cv2.setNumThreads(0)
    stock = SourceFootage.load(data)

    def example(seed: int) -> tuple[NDArray[np.float16], Roles]:
        frames, roles = edit(stock, seed, _LENGTH)
        return measure(frames).astype(np.float16), roles[REACH:-REACH]

    with ThreadPoolExecutor(2) as pool:
        measures, roles = map(np.stack, zip(*tqdm(pool.map(example, range(edits)), total=edits), strict=True))
    save_file(fit(measures, roles, epochs, lambda loss: click.echo(f"loss {loss:.4f}")), WEIGHTS)


main()
