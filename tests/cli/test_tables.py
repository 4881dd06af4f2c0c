import io

from rich.console import Console

from rushes_services.cli import output


def printed(rows, width):
    console = Console(file=io.StringIO(), width=width)
    output.table([">Shot", "Path", "Notes"], rows, console)
    return console.file.getvalue().splitlines()


def test_a_long_table_is_laid_out_as_a_short_one_is():
    rows = [[1, "/news/食品.mxf", output.text("[bold]", "dim")], [20_000, "a\nb", ""]]
    assert printed(rows * 300, 200)[:4] == printed(rows, 200)


def test_a_long_table_loses_nothing_in_a_narrow_terminal():
    lines = printed([[number, "/news/" * 20, "its end"] for number in range(600)], 40)
    assert [line.split() for line in lines[2:]] == [[str(number), "/news/" * 20, "its", "end"] for number in range(600)]
