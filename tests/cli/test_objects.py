import pytest
from PIL import Image

from tests.footage import poster, scene, set_in, write
from tests.programs import rushes


def test_objects_chapters_and_reuse_from_the_command_line(owner, scratch_server, tmp_path):
    def run(*arguments, **options):
        return rushes("--data", scratch_server.data, *arguments, cwd=tmp_path, **options)

    write(tmp_path / "a.mp4", scene("bunny", 30), set_in(scene("car", 40), poster(), range(40)))
    write(tmp_path / "b.mp4", scene("bunny", 30)[5:])
    Image.fromarray(set_in(scene("street", 1), poster(), [0], x=10, y=20)[0]).resize((3200, 1800)).save(
        tmp_path / "big.jpg"
    )
    run("index", "a.mp4", "b.mp4")

    (hit,) = run("find", "big.jpg", "--box", "100, 200, 1600, 1200", "--json").lines
    assert (hit["start"], hit["end"], hit["box"]) == (1.2, 2.8, pytest.approx([80, 30, 160, 120], abs=3))
    assert (
        "big.jpg: The box 3000,0,400,400 is not inside"
        in run("find", "big.jpg", "--box", "3000,0,400,400", status=1).err
    )
    assert "is not a box" in run("find", "big.jpg", "--box", "1,2,3", status=2).err

    run("objects", "save", "Poster", "big.jpg", "--box", "100,200,1600,1200")
    (shown,) = run("show", "a.mp4", "--json").lines
    run("objects", "remove", "poster")
    assert [one["name"] for one in shown["objects"]] == ["Poster"]
    assert [[one["start"] for one in shown[kind]] for kind in ("scenes", "chapters")] == [[0, 1.2], [0]]
    assert [(one["source_start"], one["start"]) for one in run("reuse", "a.mp4", "--json").lines] == [
        (pytest.approx(0.2), 0)
    ]
