import io
import zipfile

from tests.footage import scene, write
from tests.programs import eventually
from tests.soundtracks import track, with_banner


def test_speech_banners_and_late_subtitles_in_a_bucket_are_found_and_cut(cluster, tmp_path):
    pictures = with_banner(scene("car", 100), range(10, 90), "Emmy Noether")
    path = write(tmp_path / "a.mp4", pictures, sound=[track(4, at_1="The harbour is closed.")[None]])
    uri = cluster.put_object("media/news/six.mp4", path.read_bytes())
    video = cluster.finished(cluster.client.index(uri).video.id)
    assert cluster.client.search("emmy noether", sources=["screen"])[0].sources[0] == "screen"
    assert cluster.client.search('"is closed"')[0].sources[0] == "speech"
    assert [one.name for one in cluster.client.outline(video.id).chapters[0].entities] == ["Emmy Noether"]
    assert [
        (line.speaker, line.speaker_name) for line in cluster.client.lines(video.id) if line.source == "speech"
    ] == [("Speaker 1", "Emmy Noether")]
    assert eventually(lambda: cluster.client.search(people=["Emmy Noether"], speaking=True, sounds=["speech"]))
    assert cluster.client.search("emmy noether")[0].sources[0] == "speaker"
    cluster.put_object("media/news/six.de.srt", b"1\n00:00:01,000 --> 00:00:02,000\nDer Hafen ist zu.\n")
    hits = eventually(lambda: cluster.client.search('"der hafen"'))
    with zipfile.ZipFile(io.BytesIO(b"".join(cluster.client.export_clips(hits, "clips")))) as archive:
        assert archive.namelist() == ["001 six 00000100.mp4"]

    (heard,) = cluster.client.annotations(cluster.finished(video.id).id, "speech")
    cluster.client.correct(video.id, heard, "The harbour of Rotterdam is closed.")
    eventually(lambda: not cluster.client.edits(video.id).refreshing)
    assert [len(cluster.client.search(query)) for query in ('"rotterdam is closed"', '"harbour is closed"')] == [1, 0]
    assert "Rotterdam" in [one.name for one in cluster.client.outline(video.id).chapters[0].entities]
