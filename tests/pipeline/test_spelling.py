"""Names in a transcript, from the metadata, the banners and a vocabulary to the hit. The two readers are scripted."""

import pytest

from rushes import Metadata
from rushes.types.annotations import Annotation, Track
from rushes.types.vocabulary import Entry, Text
from rushes_services.pipeline.stages import OCR, SPEECH
from tests.api.test_corrections import Scripted
from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.words.test_spelling import heard

SAID = (
    "In the longest speech that anybody at Stoofville could remember, Ingrid Halvorsin thanked Corey Booker "
    "and Ngozi Okonjoh."
)


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data", entity_model="none", proxies="none") as rig:
        rig.workers[SPEECH] = Scripted(heard(SAID))
        rig.workers[OCR] = Scripted(Track("screen", (Annotation(1, 4, "Cory Booker", attributes={"role": "name"}),)))
        yield rig


def test_known_names_are_searched_shown_and_exported_and_later_ones_come_with_a_reindex(rig, tmp_path):
    client, path = rig.client, write(tmp_path / "six.mp4", scene("street", 250))
    video = client.index(path, metadata=Metadata(title="Snow in Stouffville")).video.id
    rig.drain()

    def said():
        (line,) = client.annotations(video, "speech")
        assert line.attributes["heard"] == SAID
        return line.text

    first = SAID.replace("Stoofville", "Stouffville").replace("Corey", "Cory")
    assert said() == first
    (hit,) = client.search('"stouffville"', sources=["speech"])
    assert hit.start == pytest.approx(3.5, abs=0.05)  # the eighth word
    cues = b"".join(client.export(video, "srt", by="speech")).decode().strip().split("\n\n")
    assert [cue.split("\n")[2] for cue in cues] == [first.partition(" Ingrid")[0], first.partition("remember, ")[2]]

    labels = [Text("preferred", "en", "Halvorsen, Ingrid"), Text("hidden", "en", "Ingrid Halvorsin")]
    rig.app.catalog.vocabularies.replace("People", [Entry("urn:halvorsen", labels)])
    client.update(video, Metadata(title="Snow in Stouffville", fields={"Guest": "Ngozi Okonjo"}))
    client.index(path)
    rig.drain()
    assert said() == first

    client.reindex(video)
    rig.drain()
    assert said() == first.replace("Halvorsin", "Halvorsen").replace("Okonjoh", "Okonjo")
    assert client.search('"halvorsen"', sources=["speech"])
    assert rig.workers[SPEECH].calls == 1
