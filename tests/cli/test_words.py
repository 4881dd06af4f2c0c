import subprocess

from tests.footage import BIKES, frames, write
from tests.programs import RUSHES, environment, rushes


def test_subtitles_links_and_exports_from_the_command_line(owner, scratch_server, tmp_path):
    def run(*arguments, **options):
        return rushes("--data", scratch_server.data, *arguments, cwd=tmp_path, **options)

    write(tmp_path / "a.mp4", frames(BIKES)[138:186], tags={"timecode": "10:00:00:00"})
    write(tmp_path / "b.mp4", frames(BIKES)[188:241])
    (tmp_path / "a.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:01.800\n=cmd() [bold]stolen[/bold] in utrecht\n")
    (tmp_path / "other.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\ngood evening\n")
    rushes("--server", scratch_server.grpc, "index", tmp_path)  # as uploads
    run("subtitles", "add", "b.mp4", "other.srt")
    (shown,) = run("show", "b.mp4", "--json").lines
    assert [(one["source"], one["start"], one["end"], one["text"]) for one in shown["text"]] == [
        ("subtitle", 0, 1, "good evening")
    ]

    assert [(file["name"], file["beside"]) for file in run("subtitles", "list", "b.mp4", "--json").lines] == [
        ("other.srt", "")
    ]
    run("edits", "correct", "b.mp4", "00:00:00:10", "good morning", "--in", "subtitle")
    run("edits", "add-line", "b.mp4", "1", "2", "thank you")
    assert [one["source"] for one in run("search", '"good morning"', "--json").lines] == ["subtitle"]
    (shown,) = run("show", "b.mp4", "--json").lines
    assert [(one["text"], one["corrected"]) for one in shown["text"]] == [("good morning", True), ("thank you", True)]
    run("edits", "restore-line", "b.mp4", "0", "--in", "subtitle")
    assert "has no speech line at 0.5" in run("edits", "correct", "b.mp4", "0.5", "", status=1).err
    assert [one.text for one in owner.lines(shown["id"])] == ["good evening", "thank you"]

    assert "subtitle: =cmd() [bold]stolen[/bold] in utrecht" in run("search", "Utrecht", "--in", "subtitle").out
    found = run("search", '"in utrecht"', "--json")
    assert [(one["source"], one["timecode"]) for one in found.lines] == [("subtitle", "10:00:01:00")]
    command = [RUSHES, "--data", scratch_server.data, "export", "--hits", "-", "--format", "csv"]
    piped = subprocess.run(command, input=found.out, capture_output=True, text=True, env=environment(), check=True)
    assert "10:00:01:00,10:00:01:20" in piped.stdout
    assert ",=cmd" not in piped.stdout

    (tmp_path / "hits.json").write_text(found.out, "utf-16")  # as PowerShell saves it
    run("export", "--hits", "hits.json", "--format", "clips", "-o", "cut")
    assert [one.name for one in (tmp_path / "cut").iterdir()] == ["001 a 10000100.mp4"]
    assert "exists already" in run("export", "--hits", "hits.json", "--format", "clips", "-o", "cut", status=1).err
    assert "Line 1 of the hits" in run("export", "--hits", "other.srt", "--format", "edl", status=1).err
    assert "10:00:00:00 10:00:01:23" in run("export", "a.mp4", "--format", "EDL").out
    assert "exists already" in run("export", "a.mp4", "--format", "edl", "-o", "b.mp4", status=1).err

    (link,) = run("links", "a.mp4", "--start", "10:00:00:10", "--json").lines
    assert (link["path"], "alike" in link["why"]) == (str(tmp_path / "b.mp4"), True)
