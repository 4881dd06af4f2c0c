"""Subtitles, speech and screen text, from the file to the hit; and links and exports."""

import io
import shutil
import zipfile

import av
import pycmx
import pytest
from PIL import Image

from rushes import Clip, Filter, Metadata
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError
from rushes.store.index.tables import Table
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.v1.video_pb2 import STATE_READY
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.watcher import Watcher
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, INDEXER
from tests.footage import BIKES, bars, black, frames, scene, write
from tests.pipeline.rig import Rig, srt
from tests.soundtracks import track, with_banner

TINY = {"speech_model": "openai/whisper-tiny"}


def index(rig, *paths, **options):
    videos = [rig.client.index(path, **options).video for path in paths]
    rig.drain()
    return rig.client.video(videos[0].id)


def said(rig, video):
    return [(line.source, line.text) for line in rig.client.lines(video.id)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    voice = track(6, at_3="The pension reform was delayed again.")[None]
    interview = with_banner(scene("car", 150), range(25, 100), "Ada Lovelace", "Mathematician")
    write(folder / "interview.mov", interview, sound=[voice], tags={"timecode": "10:00:00:00"})
    write(folder / "cartoon.mp4", scene("bunny", 100), sound=[track(4, at_1="Somebody has stolen the jewels.")[None]])
    srt(
        folder / "Cartoon.EN.SRT",
        "Who rides a bicycle",
        "to l\u2019École in Zürich?",
        "Ada Lovelace does.",
        encoding="utf-16",
    )
    write(folder / "street.mp4", frames(BIKES))
    write(folder / "radio.mp4", black(75))
    srt(folder / "radio.srt", "", "The shipping forecast. Ada Lovelace visits Zürich.")
    return folder


@pytest.fixture(scope="module")
def worded(tmp_path_factory, folder, checkpoint):
    with Rig(tmp_path_factory.mktemp("worded"), **TINY) as rig:
        index(rig, *folder.glob("*.m*"))
        rig.client.update(folder / "street.mp4", Metadata(title="Vélo city", fields={"Desk": "Zweiradredaktion"}))
        yield rig.client


def places(hits):
    return [(hit.path.rpartition("/")[2], hit.sources[0]) for hit in hits]


def test_lines_and_cues_are_views_of_a_videos_annotations(worded, folder):
    radio = folder / "radio.mp4"
    cue, subtitle = worded.annotations(radio)
    assert (cue.track, cue.text, cue.start, cue.end) == ("cue", "black", 0, 3)
    assert (subtitle.track, subtitle.origin, subtitle.start, subtitle.end) == ("subtitle", "radio.srt", 1, 2)
    assert [(one.kind, one.start, one.end) for one in worded.cues(radio)] == [("black", 0, 3)]
    assert [(one.source, one.track, one.text) for one in worded.lines(radio)] == [
        ("subtitle", "radio.srt", subtitle.text)
    ]
    assert list(worded.annotations(radio, start=2)) == [cue]
    assert b"00:00:00,000 --> 00:00:03,000\nblack" in b"".join(worded.export(radio, "srt", by="cue"))


def test_a_quotation_is_found_at_its_moment_in_the_source_timecode(worded):
    first, *_ = worded.search("the pension reform was delayed")
    assert places([first]) == [("interview.mov", "speech")]
    assert first.start == pytest.approx(3, abs=0.5)
    assert first.timecode == f"10:00:{int(first.start):02}:{round(first.start % 1 * 25):02}"
    (words,) = first.words
    assert [words.text[one.start : one.end] for one in words.highlights] == ["The pension reform was delayed"]
    assert worded.keyframe(first.keyframe)


def test_a_name_finds_its_banner_first_and_then_its_mentions(worded):
    hits = worded.search("ada lovelace")[:3]
    assert places(hits)[0] == ("interview.mov", "screen")
    assert (hits[0].start, hits[0].end) == pytest.approx((1, 4), abs=0.1)
    assert sorted(places(hits)[1:]) == [("cartoon.mp4", "subtitle"), ("radio.mp4", "subtitle")]


def test_talk_of_a_thing_comes_after_its_pictures_and_leaves_them_as_they_were(worded):
    fused, seen = worded.search("a bicycle"), worded.search("a bicycle", sources=["picture"])
    assert places(seen)[0] == ("street.mp4", "picture")
    assert [hit for hit in fused if not hit.words] == seen
    assert places(fused).index(("cartoon.mp4", "subtitle")) == sum(hit.score > 0.001 for hit in seen)


def test_a_phrase_in_quotes_matches_across_lines_without_accents_and_nothing_else_does(worded):
    assert [(hit.start, hit.end) for hit in worded.search('"BICYCLE TO L\'ECOLE"')] == [(0, 2)]
    assert worded.search('"bicycle rides"') == []


def test_a_video_with_subtitles_has_a_transcript_too(worded, folder):
    lines = list(worded.lines(folder / "cartoon.mp4"))
    assert {(line.source, line.language, line.track) for line in lines} == {
        ("subtitle", "en", "Cartoon.EN.SRT"),
        ("speech", "en", ""),
    }
    assert all(line.HasField("confidence") == (line.source == "speech") for line in lines)


@pytest.mark.parametrize(("query", "field"), [("velo city", "title"), ("zweiradredaktion", "Desk")])
def test_metadata_is_searched_as_soon_as_it_is_changed(worded, query, field):
    first, *_ = worded.search(query)
    assert (places([first]), first.words[0].track, first.end) == ([("street.mp4", "metadata")], field, 10)


def test_words_obey_sources_filters_units_and_logic(worded):
    assert places(worded.search("lovelace", sources=["screen"])) == [("interview.mov", "screen")]
    assert worded.search('"lovelace"', where=Filter(title="city")) == []
    assert {(hit.start, hit.end) for hit in worded.search('"lovelace"', by="scene")} == {(0, 6), (0, 4), (0, 3)}
    assert [hit.path[-11:] for hit in worded.search('"lovelace" AND a rabbit')] == ["cartoon.mp4"]
    assert [hit.path[-9:] for hit in worded.search('"zurich" NOT "ecole"', by="video")] == ["radio.mp4"]
    with pytest.raises(InvalidArgumentError, match="not a source"):
        worded.search("lovelace", sources=["radio"])


def test_words_over_black_are_found_without_a_keyframe(worded):
    (hit,) = worded.search('"shipping forecast"')
    assert (hit.start, hit.HasField("keyframe")) == (1, False)


@pytest.mark.parametrize("query", ["100% _ '; --", '"', '"" AND "\\"', "terms:ada*", "\u202e ada"])
def test_a_query_is_never_read_as_the_index_s_own_syntax(worded, query):
    try:
        hits = worded.search(query, sources=["subtitle", "metadata"])
    except InvalidArgumentError:
        hits = []
    assert all("Ada" in hit.words[0].text for hit in hits)


def test_scenes_have_their_names_and_keywords(worded, folder):
    (chapter,) = worded.outline(folder / "interview.mov").chapters
    assert [(one.name, one.kind) for one in chapter.entities] == [("Ada Lovelace", "person")]
    assert "pension reform" in chapter.keywords


def test_what_is_said_links_videos_that_look_nothing_alike(worded, folder):
    for anchor in ("interview.mov", "radio.mp4"):
        (link,) = [one for one in worded.links(folder / anchor) if one.hit.path.endswith("cartoon.mp4")]
        assert "Lovelace" in link.why
        assert "Lovelace" in " ".join(link.keywords)


def test_hits_and_transcripts_are_exported(worded, folder):
    edl = b"".join(worded.export_clips(worded.search("ada lovelace", sources=["screen"]), "edl")).decode()
    (event,) = pycmx.parse_cmx3600(io.StringIO(edl)).events
    assert (event.edits[0].source_in, event.edits[0].source_out) == ("10:00:01:00", "10:00:04:00")
    assert b"00:00:02,000 --> 00:00:03,000\nAda Lovelace does." in b"".join(
        worded.export(folder / "cartoon.mp4", "srt", by="subtitle")
    )
    assert len(b"".join(worded.export(folder / "street.mp4", "csv")).splitlines()) == 1 + 6


def test_clips_are_cut_to_the_frame(worded, folder):
    clips = [Clip(video=str(folder / "interview.mov"), start=start, end=end) for start, end in ((1, 2), (2.04, 2.4))]
    with zipfile.ZipFile(io.BytesIO(b"".join(worded.export_clips(clips, "clips")))) as archive:
        cut = {name: av.open(io.BytesIO(archive.read(name))) for name in archive.namelist()}
    counts = {name: len(list(one.decode(video=0))) for name, one in cut.items()}
    assert counts == {"001 interview 10000100.mp4": 25, "002 interview 10000201.mp4": 9}


@pytest.mark.parametrize(
    ("form", "clip", "count", "error", "message"),
    [
        ("pdf", {"end": 1}, 1, InvalidArgumentError, "not a format"),
        ("csv", {"start": 11, "end": 12}, 1, InvalidArgumentError, "lasts 10 s"),
        ("csv", {"start": float("nan"), "end": 1}, 1, InvalidArgumentError, "Clip 1 runs"),
        ("aaf", {"end": 1}, 2001, LimitError, "takes 2,000"),
    ],
)
def test_an_export_that_cannot_be_made_is_refused(worded, folder, form, clip, count, error, message):
    with pytest.raises(error, match=message):
        list(worded.export_clips([Clip(video=str(folder / "street.mp4"), **clip)] * count, form))


def test_each_service_reads_alone(worded, folder):
    channel = worded._connection.channel
    heard = stages_pb2_grpc.SpeechStub(channel).Transcribe(
        stages_pb2.TranscribeRequest(uri=str(folder / "cartoon.mp4"))
    )
    assert [line.text for line in heard.lines] == ["Somebody has stolen the jewels."]
    Image.fromarray(with_banner(scene("bunny", 1), range(1), "Emmy Noether")[0]).save(png := io.BytesIO(), "PNG")
    read = stages_pb2_grpc.OcrStub(channel).ReadImage(stages_pb2.ReadImageRequest(image=png.getvalue()))
    assert [line.text for line in read.lines] == ["Emmy Noether"]


@pytest.fixture
def plain(tmp_path, checkpoint):
    """With no models for speech or names, and a video of two seconds."""
    (drop := tmp_path / "drop").mkdir()
    write(drop / "a.mp4", scene("bunny", 50))
    settings = {"speech_model": "none", "entity_model": "none", "watch": {"folders": [drop], "settle": 1e-9}}
    with Rig(tmp_path / "data", **settings) as rig:
        yield rig, drop / "a.mp4"


def test_pictures_are_found_before_any_words_are_read(plain):
    rig, path = plain
    srt(path.with_suffix(".srt"), "Good evening.")
    rig.client.index(path)
    rig.drain(DECODE, DCNN, CASCADE, INDEXER)
    assert rig.client.search("a rabbit")
    assert not rig.client.search('"good evening"')
    rig.drain()
    assert rig.client.search('"good evening"')
    rig.reconciler.sweep()
    assert [key for key in rig.app.blobs.keys() if "samples" in key] == []  # noqa: SIM118


def test_subtitles_that_come_change_and_go_are_followed_without_decoding_again(plain):
    rig, path = plain
    video = index(rig, path)
    decoded = video.poster.name
    for text in ("First draft.", "Second thoughts."):
        srt(path.with_suffix(".srt"), text)
        assert said(rig, index(rig, path)) == [("subtitle", text)]
    assert not rig.client.search('"first draft"')
    path.with_suffix(".srt").unlink()
    assert said(rig, index(rig, path)) == []
    assert rig.client.video(video.id).poster.name == decoded


def test_unreadable_subtitles_are_a_warning_until_they_are_mended(plain):
    rig, path = plain
    path.with_suffix(".srt").write_bytes(bytes(range(256)))
    path.with_suffix(".xml").write_text("<asset><title>No subtitles</title></asset>")
    srt(path.with_suffix(".de.srt"), "Guten Abend.")
    video = index(rig, path)
    assert (video.state, said(rig, video)) == (STATE_READY, [("subtitle", "Guten Abend.")])
    assert [warning[:36] for warning in video.warnings] == ["The subtitles a.srt were not read: i"]
    srt(path.with_suffix(".srt"), "Good evening.")
    assert index(rig, path).warnings == []


def test_subtitles_in_a_guessed_code_page_are_read_with_a_warning(plain):
    rig, path = plain
    srt(path.with_suffix(".srt"), "Grüße aus Köln.", encoding="cp1252")
    video = index(rig, path)
    assert said(rig, video) == [("subtitle", "Grüße aus Köln.")]
    assert [warning.partition(":")[0] for warning in video.warnings] == ["The subtitles a.srt may have wrong letters"]


def test_subtitles_are_sent_with_an_upload_or_later(plain, tmp_path):
    rig, path = plain
    video = rig.client.upload(path, subtitles=[srt(tmp_path / "one.srt", "Hello.")]).video
    rig.client.change_subtitles(video.id, add=[srt(tmp_path / "two.srt", "", "Goodbye.")])
    rig.drain()
    assert said(rig, video) == [("subtitle", "Hello."), ("subtitle", "Goodbye.")]
    rig.client.change_subtitles(video.id, remove=["ONE.srt"])
    rig.drain()
    assert said(rig, video) == [("subtitle", "Goodbye.")]
    with pytest.raises(NotFoundError, match="It has two.srt"):
        rig.client.change_subtitles(video.id, remove=["one.srt"])


def test_a_watch_folder_takes_late_subtitles_but_no_link_that_leads_out_of_it(plain, tmp_path):
    rig, path = plain
    watcher = Watcher(rig.app, Ingestor(rig.app))
    path.with_suffix(".fr.srt").symlink_to(srt(tmp_path / "secret.srt", "Not for you."))
    for _ in range(2):
        watcher.poll()
        watcher.poll()
        rig.drain()
        srt(path.with_suffix(".srt"), "Better late.")
    (video,) = rig.client.videos()
    assert said(rig, video) == [("subtitle", "Better late.")]
    assert "outside the server's media folders" in video.warnings[0]


def test_words_outlive_their_master_and_the_index(tmp_path, folder, checkpoint):
    with Rig(tmp_path / "data", **TINY, entity_model="none") as rig:
        path = shutil.copy(folder / "interview.mov", tmp_path)
        video = index(rig, path, profile="fast")
        assert said(rig, video) == []
        before = said(rig, index(rig, path, profile="full"))
        assert [source for source, _ in before] == ["screen", "speech"]
        (tmp_path / "interview.mov").unlink()
        rig.client.change_subtitles(video.id, add=[srt(tmp_path / "late.srt", "Good evening.")])
        rig.drain()
        assert said(rig, video) == [("subtitle", "Good evening."), *before]
        rig.app.tables.drop(Table("passages"))
        rig.reconciler.audit()
        rig.drain()
        assert rig.client.search('"pension reform"')


def test_links_lead_to_like_scenes_and_not_to_copies_titles_or_their_own_video(rig, tmp_path):
    street, card = frames(BIKES), with_banner(black(50), range(50), "The End")[:, 180:, :320]
    anchor = write(tmp_path / "anchor.mp4", bars(25), street[138:186], black(60), street[77:137], black(60), card)
    write(tmp_path / "alike.mp4", scene("bunny", 50), black(60), street[188:241])
    write(tmp_path / "copy.mp4", street[145:186, 10:-10, 16:-16], crf="32")
    write(tmp_path / "leader.mp4", bars(25), black(60), card)
    index(rig, *tmp_path.glob("*.mp4"))
    links = rig.client.links(anchor, 1, 2.9)
    assert [(link.hit.path[-9:], link.hit.end) for link in links] == [("alike.mp4", 6.52)]
    assert links[0].hit.start > 2
    assert "bicycle" in links[0].why
    assert [link.hit.path[-9:] for link in rig.client.links(anchor)] == ["alike.mp4"]
    assert rig.client.links(anchor, 0, 1, context=False) == rig.client.links(anchor, 0, 1) == []
    with pytest.raises(InvalidArgumentError, match="lasts"):
        rig.client.links(anchor, 500)
