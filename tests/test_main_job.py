"""What Rushes is for, through the installed program: index clips in the full profile, and find moments in them."""

from pathlib import Path

import pytest

from tests.footage import BIKES, BUNNY, frames, scene, write
from tests.programs import rushes
from tests.soundtracks import track


def test_clips_are_found_by_their_pictures_and_by_what_is_said_in_them(tmp_path, checkpoint):
    weather = track(10, at_4="Heavy rain and strong wind are expected this weekend.")
    write(tmp_path / "clips/street.mp4", frames(BIKES), sound=[weather[None]])
    news = track(6, at_1="The president will visit the hospital tomorrow morning.")
    master = {"codec": "mpeg2video", "b": "2M", "sound_codec": "pcm_s16le", "tags": {"timecode": "10:00:00:00"}}
    write(tmp_path / "clips/driver.mxf", scene("car", 150), sound=[news[None]], **master)

    def run(*arguments):
        return rushes("--data", tmp_path / "data", *arguments, "--json")

    def best_hit(query):
        hit = run("search", query).lines[0]
        return Path(hit["path"]).name, hit

    indexed = run("index", tmp_path / "clips", BUNNY, "--profile", "full")
    assert [(video["state"], video["warnings"]) for video in indexed.lines] == [("ready", [])] * 3
    assert "Warning" not in indexed.err

    assert best_hit("a cartoon rabbit")[0] == BUNNY.name
    assert best_hit("a man talking in a car")[0] == "driver.mxf"
    name, hit = best_hit('"strong wind"')
    assert (name, hit["source"], hit["words"][0]["start"]) == ("street.mp4", "speech", pytest.approx(5, abs=1.5))
    name, hit = best_hit('"visit the hospital"')
    assert (name, hit["source"], hit["timecode"][:7]) == ("driver.mxf", "speech", "10:00:0")
