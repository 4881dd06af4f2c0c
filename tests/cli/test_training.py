import shutil

import pytest

from tests.footage import scene, write
from tests.programs import rushes, serving


@pytest.fixture(scope="module")
def newsroom(tmp_path_factory, checkpoint):
    """Two programmes that start at ten o'clock, of one-second shots; in each, every third is the man in the car."""
    folder = tmp_path_factory.mktemp("newsroom")
    for name, skipped in (("monday", 0), ("tuesday", 50)):
        shots = [scene(shot, skipped + 25 * n + 25)[-25:] for n in range(3) for shot in ("car", "bunny", "street")]
        write(folder / f"{name}.mov", *shots, tags={"timecode": "10:00:00:00"})
    rushes("--data", folder / "data", "index", folder, "--profile", "fast")
    return folder


def test_a_spreadsheet_of_timecodes_trains_what_a_clean_table_does_and_can_be_rolled_back(newsroom, tmp_path):
    def run(*arguments, **options):
        return rushes("--data", tmp_path / "data", *arguments, **options)

    def hits():
        lines = run("search", "Our Studio", "--every-use", "--json").lines
        return [(hit["path"], hit["timecode"], hit["score"]) for hit in lines]

    shutil.copytree(newsroom / "data", tmp_path / "data")
    clean, saved = newsroom / "clean.csv", newsroom / "saved.csv"
    clean.write_text("file,concept,start,end\n" + "".join(f"monday.mov,our studio,{at},{at + 1}\n" for at in (0, 3, 6)))
    rows = (f"monday.mov;Our Studio;10:00:0{at}:00;10:00:0{at + 1}:00;YES;\r\n;;;;;\r\n" for at in (6, 0, 3))
    saved.write_text("Shot log;;;;;\r\nFile;Concept;Start;End;Label;Notes\r\n" + "".join(rows), "utf-8-sig")

    shown = run("concepts", "train", clean)
    assert ("3 of 3" in shown.out, "Held-out AP" in shown.out) == (True, False)
    assert "So few examples are only a rough guide." in shown.err
    assert "from one video" in shown.err
    assert "<h2>our studio</h2>" in run("concepts", "report", 1).out
    assert next((tmp_path / "data").glob("blobs/detectors/*/report.html")).as_posix() in shown.err
    expected = hits()
    assert sorted(hit[:2] for hit in expected) == [
        (str(newsroom / f"{day}.mov"), f"10:00:0{at}:00") for day in ("monday", "tuesday") for at in (0, 3, 6)
    ]

    with serving(tmp_path / "data"):
        (line,) = run("concepts", "train", saved, "--json").lines
        assert (line["name"], line["version"]) == ("Our Studio", 2)
        assert hits() == expected
        assert [one["version"] for one in run("concepts", "rollback", "--json").lines] == [1]
        assert [one["active"] for one in run("concepts", "versions", "our studio", "--json").lines] == [False, True]
        assert [job["state"] for job in run("concepts", "jobs", "--json").lines] == ["done"] * 3

        clean.write_text("file,concept\nmonday.mov,flood\n\nfriday.mov,flood\n")
        assert f"clean.csv, line 4: {newsroom}/friday.mov is not in" in run("concepts", "train", clean, status=1).err
        clean.write_text("file,concept,start\nmonday.mov,our studio,1.5\n")
        assert "line 2: 'our studio' has too few examples: 1" in run("concepts", "train", clean, status=1).err
        assert hits() == expected

        run("concepts", "teach", "our studio", "--wrong", f"{newsroom}/tuesday.mov@10:00:03:00")
        assert len(hits()) == 5
        run("concepts", "rename", "our studio", "Studio 2")
        (wrong,) = [line for line in run("concepts", "labels", "studio 2", "--json").lines if line["absent"]]
        assert wrong["origin"] == "tuesday.mov at 10:00:03:00"
        run("concepts", "rename", "studio 2", "our studio")
        run("concepts", "teach", "our studio", "--forget", f"{wrong['video']}@3.000-4.000")
        assert hits() == expected

        run("concepts", "remove", "our studio", "our stdio", status=1)
        assert hits() == expected
        run("concepts", "remove", "OUR STUDIO", "our studio")
        assert run("concepts", "versions", "--json").lines == []
