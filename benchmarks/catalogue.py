"""Importing a national archive's catalogue, and working with it afterwards."""

import csv
import random
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path

import openpyxl
from wordfreq import top_n_list

from benchmarks.harness import Bench, Measured, report, rushes, serving, spread, timed
from rushes import Filter, Metadata

ROWS = 500_000

_HEADER = ["House ID", "Title", "Date", "Description", "Series", "Format", "Shelf"]
_FORMATS = ["U-matic", "Betacam SP", "1 inch", "16 mm"]


def catalogue(bench: Bench) -> None:
    """Half a million made-up rows, each with a description of 25 words. Each figure is of one round."""
    table, revised, workbook = (bench.scratch / name for name in ("tapes.csv", "revised.csv", "tapes.xlsx"))
    _write_csv(table, "Cellar")
    _write_csv(revised, "Annexe")
    _write_workbook(workbook)
    with bench.library() as library:
        _report("XLSX, every row new", rushes(library, "import", workbook), "created")
    with bench.library() as library:
        _report("CSV, dry run", rushes(library, "import", table, "--dry-run"), "created")
        _report("CSV, every row new", rushes(library, "import", table), "created")
        _report("CSV, again", rushes(library, "import", table), "unchanged")
        _report("CSV, every row changed", rushes(library, "import", revised), "changed")
        report("the catalog", f"{(library / 'catalog.sqlite').stat().st_size / 1e9:.1f} GB")
        _time_calls(library)


def _time_calls(library: Path) -> None:
    words = [word for word in top_n_list("en", 20_000) if word.isalpha()]
    with serving(library) as client:
        client.search("a first search loads the model")
        report("a search for one word", spread(timed(client.search, words[200::400])))
        report(
            "a search for two words",
            spread(timed(client.search, map(" ".join, zip(words[100:150], words[900:], strict=False)))),
        )
        for by in ("", "decade", "Series"):
            (milliseconds,) = timed(lambda name: client.report(by=name), [by])
            report(f"the report by {by or 'nothing'}", f"{milliseconds / 1000:.1f} s")
        series = Filter(fields={"Series": "Series 7"})
        (milliseconds,) = timed(
            lambda values: client.update_many(values, where=series), [Metadata(fields={"Rights": "ours"})]
        )
        report(f"changing {client.count_videos(where=series):,} at once", f"{milliseconds / 1000:.1f} s")


def _report(name: str, measured: Measured, effect: str) -> None:
    (answer,) = measured.lines
    report(name, f"{measured.seconds:.0f} s, {measured.peak_bytes / 1e9:.1f} GB; {answer[effect]:,} {effect}")


def _rows(store: str) -> Iterator[list[str]]:
    chance, words = random.Random(0), top_n_list("en", 20_000)
    by_zipfs_law = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(ROWS):
        year, month, day = chance.randint(1955, 2005), chance.randint(1, 12), chance.randint(1, 28)
        date = chance.choice([f"{day:02}/{month:02}/{year}"] * 6 + [f"{year}", f"March {year}", f"c. {year}", ""])
        title, description = (" ".join(chance.choices(words, cum_weights=by_zipfs_law, k=count)) for count in (5, 25))
        shelf = f"{store} {number // 200}"
        yield [f"T{number:07}", title, date, description, f"Series {number % 50}", chance.choice(_FORMATS), shelf]


def _write_csv(path: Path, store: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(chain([_HEADER], _rows(store)))


def _write_workbook(path: Path) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in chain([_HEADER], _rows("Cellar")):
        sheet.append(row)
    workbook.save(path)
