import csv
import random
from pathlib import Path

import click
from safetensors.numpy import save_file
from tqdm import tqdm

from rushes.words.screen.alphabets import glyphs_of
from rushes.words.screen.network import WEIGHTS
from rushes.words.screen.reader import TextReader
from rushes.words.screen.training.fit import fit
from rushes.words.screen.training.rows import LANGUAGES, UNREAD_LANGUAGES, RowMaker, font_families, is_held_out


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("fonts", type=click.Path(exists=True, path_type=Path))
@click.option("--rows", default=22_000)
@click.option("--epochs", default=10)
def main(data: Path, fonts: Path, rows: int, epochs: int) -> None:
    """Train the glyph network on rows drawn in the typefaces under FONTS, over DATA's photos, and save its weights."""
    with (data / "corel" / "train.csv").open(newline="") as file:
        photos = sorted({data / "corel" / row["file"] for row in csv.DictReader(file)})
    families = [paths for family, paths in font_families(fonts).items() if not is_held_out(family)]
    maker, reader = RowMaker(families, photos), TextReader()
    shares = LANGUAGES | UNREAD_LANGUAGES
    examples = []
    for seed, language in enumerate(tqdm(random.Random(0).choices(list(shares), list(shares.values()), k=rows))):
        picture, text = maker.make(seed, language)
        examples.append((reader.features(picture).astype("float16"), glyphs_of(text)))
    save_file(fit(examples, epochs, lambda loss: click.echo(f"loss {loss:.4f}")), WEIGHTS)


main()
