"""Made revision-11.tar.gz. It runs only in a checkout of commit 49570a3, as `python make_revision_11.py ARCHIVE`.

The archive holds `data`, as that release left it; the `footage` that it indexed at /media/footage; and
`expected.json`, which is what that release then said of the library. Never make it again with later code.
"""

import json
import shutil
import sys
import tarfile
from pathlib import Path

from PIL import Image

from rushes import Client, Metadata
from rushes.v1.editing_pb2 import Chapter, Item
from tests.footage import scene, write
from tests.programs import rushes, serving
from tests.soundtracks import track, with_banner

ROOT = Path("/media")
DATA, FOOTAGE = ROOT / "data", ROOT / "footage"
SETTINGS = {"RUSHES_SPEECH_MODEL": "openai/whisper-tiny", "RUSHES_MEDIA_FOLDERS": str(FOOTAGE)}
QUERIES = [
    ["a man in a car"],
    ['"pension reform"'],
    ["Ada Lovelace"],
    ['"guten abend"'],
    ["--concept", "our driver"],
    ["--object", "the van"],
]


def run(*arguments, status=0):
    return rushes("--data", DATA, *arguments, status=status, env=SETTINGS)


def subtitle(path, text):
    path.write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n")
    return path


def fill(client):
    def finished(answer):
        return client.wait(answer.video.id).id

    small = {"crf": "30", "preset": "slow"}
    pictures = with_banner(scene("car", 75), range(75), "Ada Lovelace")
    voice = track(3, at_0="The pension reform was delayed.")[None]
    finished(client.index(write(FOOTAGE / "interview.mkv", pictures, sound=[voice], **small)))

    # Its subtitles kept it from being listened to.
    voice = track(3, at_0="Somebody has stolen the jewels.")[None]
    film = write(FOOTAGE / "film.mp4", scene("bunny", 75), sound=[voice], **small)
    finished(client.upload(film, name="film.mp4", subtitles=[subtitle(ROOT / "film.de.srt", "Guten Abend.")]))
    film.unlink()

    # Monday's programme went to tape, and was hidden when Tuesday's took its path.
    six = write(FOOTAGE / "six.mkv", scene("street", 25), **small)
    subtitle(FOOTAGE / "six.srt", "It is Monday.")
    monday = finished(client.index(six, metadata=Metadata(title="Monday", house_id="N-1")))
    client.change_edits(monday, "Added a chapter", put=[Item(id="a", end=1, chapter=Chapter(title="Headlines"))])
    six.rename(FOOTAGE / "monday-on-tape.mkv")
    subtitle(FOOTAGE / "six.srt", "It is Tuesday.")
    (FOOTAGE / "six.de.srt").write_bytes(bytes(range(256)))
    finished(client.index(write(six, scene("bunny", 25)[::-1], scene("street", 25), **small)))

    # It failed, but its earlier run serves.
    driver = write(FOOTAGE / "driver.mp4", scene("car", 25)[:, :, ::-1], **small)
    video_id = finished(client.index(driver, profile="fast"))
    driver.unlink()
    client.wait(client.reindex(video_id, from_scratch=True).id)


def teach():
    for number, picture in enumerate(scene("car", 90)[::30]):
        Image.fromarray(picture).save(FOOTAGE / f"driver-{number}.jpg")
    rows = [f"footage/driver-{number}.jpg,our driver" for number in range(3)]
    (ROOT / "labels.csv").write_text("\n".join(["file,concept", *rows]))
    run("index", *FOOTAGE.glob("*.jpg"), "--profile", "fast")
    run("concepts", "train", ROOT / "labels.csv")
    Image.fromarray(scene("street", 1)[0]).save(ROOT / "van.png")
    run("objects", "save", "the van", ROOT / "van.png")
    run("vocabularies", "add", "Names", Path("tests/enrich/names.ttl"))


def main(archive):
    FOOTAGE.mkdir()
    with serving(DATA, env=SETTINGS) as server, Client(server.grpc) as client:
        fill(client)
        teach()
        shown = [run("show", video.id, "--json").lines[0] for video in client.videos()]
        found = [[query, run("search", *query, "--json").lines] for query in QUERIES]
    (ROOT / "expected.json").write_text(json.dumps({"shown": shown, "found": found}))
    (DATA / "server.json").unlink()
    shutil.rmtree(DATA / "keypoints-1")  # It is large, and only a cache.
    (DATA / "work.lock").unlink()
    with tarfile.open(archive, "w:gz") as tar:
        for name in ("data", "footage", "expected.json"):
            tar.add(ROOT / name, name)
    for folder in (DATA, FOOTAGE):
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1])
