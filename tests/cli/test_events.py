import pytest

from tests.footage import scene, write
from tests.programs import rushes, serving


@pytest.fixture(scope="module")
def run(tmp_path_factory, checkpoint):
    """A server with two programmes that start at ten o'clock; in each, every third shot is the man in the car."""
    folder = tmp_path_factory.mktemp("newsroom")
    for name, skipped in (("monday", 0), ("tuesday", 50), ("later/friday", 20)):
        shots = [scene(shot, skipped + 50 * n + 50)[-50:] for n in range(3) for shot in ("car", "bunny", "street")]
        write(folder / f"{name}.mov", *shots, tags={"timecode": "10:00:00:00"})

    def run(*arguments, **options):
        return rushes("--data", folder / "data", *arguments, cwd=folder, **options)

    with serving(folder / "data"):
        run("index", "monday.mov", "tuesday.mov", "--profile", "fast")
        run.folder = folder
        yield run


def timecodes(run, *query):
    return sorted(
        hit["timecode"] for hit in run("search", *query, "--every-use", "--json").lines if "tuesday" in hit["path"]
    )


def test_an_event_from_a_kit_can_be_edited_and_watches_new_videos(run):
    (run.folder / "kit.txt").write_text("# A bunny wakes\r\n\r\nVISUAL:\r\n• rabbit\r\n• cartoon\r\n", "utf-16")
    (event,) = run("events", "describe", "Bunny", "--kit", "kit.txt", "--distance", "chi2", "--json").lines
    assert (event["name"], sum(one["weight"] for one in event["concepts"])) == ("Bunny", pytest.approx(1, abs=0.01))
    assert timecodes(run, "--event", "bunny") == ["10:00:02:00", "10:00:08:00", "10:00:14:00"]

    assert "has no concept 'tank'" in run("events", "edit", "bunny", "--drop", "tank", status=1).err
    dropped = [option for one in event["concepts"] for option in ("--drop", one["name"].upper())]
    assert (
        "rabbit 0.75, grass 0.25"
        in run("events", "edit", "bunny", *dropped, "--add", "rabbit=3", "--add", "grass=1").out
    )

    assert run("events", "list", "--json").lines[0]["brief"]["distance"] == "chi2"

    run("index", "later", "--profile", "fast")
    assert [(one["query"], one["kind"], one["start"]) for one in run("matches", "--json").lines] == [
        ("Bunny", "event", start) for start in (2, 8, 14)
    ]
    assert [one["name"] for one in run("show", "later/friday.mov", "--json").lines[0]["events"]] == ["Bunny"] * 3
    run("events", "remove", "BUNNY")
    assert "There is no event" in run("search", "--event", "bunny", status=1).err


def test_marks_are_saved_as_the_event_that_their_table_would_train(run):
    expected = ["10:00:00:00", "10:00:06:00", "10:00:12:00"]
    marks = [f"--right=monday.mov@{at}" for at in expected] + ["--wrong", "monday.mov@2-6"]
    assert "Saved as the event 'Take one'" in run("search", "a man", *marks, "--save-event", "Take one").err
    assert timecodes(run, "--event", "take one") == expected

    rows = "".join(f"monday.mov;TAKE ONE;{at};{at + 2};Yes\r\n;;;;\r\n" for at in (12, 0, 6))
    (run.folder / "log.csv").write_text(
        f"Log;;;;\r\nFile;Event;In;Out;Label\r\n{rows}monday.mov;take one;2;6;near", "utf-8-sig"
    )
    assert "False hits" in run("events", "train", "log.csv").out
    assert timecodes(run, "--event", "take one") == expected
    assert [one["active"] for one in run("events", "versions", "--json").lines] == [True, False]
    assert "already an event" in run("events", "describe", "take one", "--new", status=1).err
    assert "which has labels" in run("events", "describe", "take one", "--no-feedback").err
    run("events", "remove", "take one")
