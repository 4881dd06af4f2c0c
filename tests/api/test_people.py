"""Speakers, people and sounds, from the sound to the search. Only the two readers of words are scripted."""

import csv
import io
import shutil

import numpy as np
import pytest

from rushes import Label
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.sounds.training import synthesis
from rushes.types.annotations import Annotation, Track
from rushes.v1.search_pb2 import SearchRequest
from rushes_services.api.saved.checker import SavedSearchChecker
from rushes_services.pipeline.stages import OCR, SPEECH
from tests.api.test_corrections import Scripted, line, settle
from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.programs import rushes
from tests.soundtracks import MAN, RATE, WOMAN, conversation, knocking
from tests.words.test_corrections import spoken

CHARLES = "Charles Babbage"
REPORT = (
    (WOMAN, "Good evening, the harbour was closed today, and Charles Babbage is angry about it."),
    (MAN, "We have never seen anything like it, and nobody knows when the harbour will open again."),
    (WOMAN, "The council will meet on Thursday morning to decide who is going to pay for the repairs."),
)
SEQUEL = ((MAN, "My family has been fishing here for generations, and we are not going to give up now."),)
SETTINGS = {"proxies": "none", "passage_model": "none", "entity_model": "none", "chunk_seconds": 60}


def still(name, seconds):
    return scene(name, 1)[[0] * round(5 * seconds)]


def add(rig, path, turns, *, banner=False, then=()):
    """Index a video with a shot for each turn, and a banner in the second. More sound may follow the speech."""
    sound, spans = conversation(*turns)
    sound = np.concatenate([sound, *then])
    starts = [*(start for start, _ in spans), len(sound) / RATE]
    shots = [still(("street", "car")[number % 2], starts[number + 1] - starts[number]) for number in range(len(spans))]
    lines = [
        spoken(start, text, (end - start) / len(text.split()))
        for (start, end), (_, text) in zip(spans, turns, strict=True)
    ]
    attributes = {"role": "name", "person": "CHARLES BABBAGE"}
    banners = [Annotation(starts[1] + 1, starts[1] + 4, "CHARLES BABBAGE", attributes=attributes)] if banner else []
    rig.workers[SPEECH] = Scripted(Track("speech", tuple(lines), "en"))
    rig.workers[OCR] = Scripted(Track("screen", tuple(banners)))
    video = rig.client.index(write(path, *shots, rate=5, sound=[np.pad(sound, (0, RATE))[None]])).video
    rig.drain()
    rig.reconciler.wind_up()
    return video.id


def reindex(rig, video, **options):
    """Keep the scripted words, which only the last video's script could give again."""
    said, shown = (list(rig.client.annotations(video, track)) for track in ("speech", "screen"))
    rig.workers[SPEECH] = Scripted(Track("speech", tuple(Annotation(a.start, a.end, a.text) for a in said), "en"))
    banners = tuple(Annotation(a.start, a.end, a.text, attributes=dict(a.attributes)) for a in shown)
    rig.workers[OCR] = Scripted(Track("screen", banners))
    rig.client.reindex(video, **options)
    rig.drain()
    rig.reconciler.wind_up()


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    """The sequel, which has no banner, came first. Both end in knocking, and the report in applause too."""
    folder = tmp_path_factory.mktemp("people")
    applause = synthesis.applause(np.random.default_rng(1)).repeat(3)
    with Rig(folder / "data", **SETTINGS) as rig:
        sequel = add(rig, folder / "sequel.mp4", SEQUEL, then=[knocking(5, seed=1)])
        ending = [0.1 * applause / applause.std(), knocking(5, seed=2)]
        report = add(rig, folder / "report.mp4", REPORT, banner=True, then=ending)
    return folder / "data", report, sequel


@pytest.fixture
def news(indexed, tmp_path):
    data, report, sequel = indexed
    with Rig(shutil.copytree(data, tmp_path / "data"), **SETTINGS) as rig:
        rig.report, rig.sequel = report, sequel
        yield rig


@pytest.fixture
def recognising(news):
    news.client.set_recognition(on=True)
    for video in (news.sequel, news.report):
        reindex(news, video)
    return news


def speakers(rig, video):
    rig.reconciler.wind_up()
    return [turn.text or turn.attributes["speaker"] for turn in rig.client.annotations(video, "speaker")]


def exported(rig, video, form, **options):
    return b"".join(rig.client.export(video, form, **options)).decode("utf-8-sig")


def test_a_banner_names_its_speaker_in_show_search_facets_and_exports(news):
    client = news.client

    def run(*arguments):
        return rushes("--server", news.address, *arguments, env={"RUSHES_TOKEN": "owner"})

    (shown,) = run("show", news.report, "--json").lines
    assert [(turn["speaker"], turn["name"]) for turn in shown["speakers"]] == [
        ("Speaker 1", None),
        ("Speaker 2", CHARLES),
        ("Speaker 1", None),
    ]
    assert [each["speaker"][-1] for each in shown["text"] if each["source"] == "speech"] == ["1", "2", "1"]
    assert [sound["name"] for sound in shown["sounds"]] == ["speech", "applause"]
    turn = shown["speakers"][1]
    assert turn["named_by"] == "banner"

    own_words, mention = client.search(CHARLES)[:2]
    assert (own_words.sources[0], own_words.start, own_words.end) == ("speaker", turn["start"], turn["end"])
    assert (mention.sources[0], mention.start < turn["start"]) == ("speech", True)
    assert len(client.search('"harbour"')) == 2
    (hit,) = run("search", '"harbour"', "--person", "babbage", "--speaking", "--seen", "--json").lines
    assert turn["start"] <= hit["moment"] < turn["end"]
    assert client.search('"harbour"', sounds=["applause"]) == []
    counts = []
    (applause,) = client.search(sounds=["Applause"], on_facets=counts.append)
    assert (applause.video_id, applause.start) == (news.report, shown["sounds"][1]["start"])
    assert "applause" in [value.value for facet in counts[0].facets if facet.kind == "sound" for value in facet.values]

    assert f"<v {CHARLES}>We have never" in exported(news, news.report, "vtt", by="speech")
    assert f"\n{CHARLES}: We have never" in exported(news, news.report, "srt", by="speech")
    assert "Speaker" not in exported(news, news.sequel, "srt", by="speech")
    rows = csv.DictReader(io.StringIO(exported(news, news.report, "csv", by="speech")))
    assert [row["speaker"] for row in rows] == ["Speaker 1", CHARLES, "Speaker 1"]
    assert exported(news, news.report, "csv", by="speaker", track="speaker 1").count("Speaker 1") == 2

    assert speakers(news, news.sequel) == ["Speaker 1"]
    assert news.app.catalog.voices.count() == 0


def test_editors_name_split_and_merge_and_their_work_outlasts_a_reindex(news):
    client, video = news.client, news.report
    first, _, last = client.annotations(video, "speaker")
    client.name_speaker(video, first.start, first.end, "  Mary   Somerville ")
    assert speakers(news, video) == ["Mary Somerville", CHARLES, "Mary Somerville"]
    client.name_speaker(video, last.start, last.end, "Ada Lovelace", only_this_range=True)
    assert client.rename_person("mary somerville", "Ada Lovelace").other_names == ["Mary Somerville"]
    reindex(news, video, from_scratch=True)
    assert speakers(news, video) == ["Ada Lovelace", CHARLES, "Ada Lovelace"]
    assert len(client.search(people=["Mary Somerville"])) == 2

    client.split_person("Mary Somerville")
    client.undo(video)
    assert [(person.name, person.videos) for person in client.people()] == [(CHARLES, 1), ("Mary Somerville", 1)]
    with pytest.raises(InvalidArgumentError, match="the name that this person goes by"):
        client.split_person(CHARLES)

    client.correct(video, line(client, video, "BABBAGE"), "CHARLES CABBAGE")
    settle(news)
    assert speakers(news, video)[1] == "Charles Cabbage"


def test_a_voice_carries_a_name_to_a_video_with_no_banner_until_an_editor_or_a_deletion_takes_it_away(recognising):
    client, report, sequel = recognising.client, recognising.report, recognising.sequel
    (turn,) = client.annotations(sequel, "speaker")
    assert (turn.text, turn.attributes["named_by"], turn.attributes["named_in"]) == (CHARLES, "voice", report)
    assert [hit.video_id for hit in client.search(people=[CHARLES], speaking=True)] == [report, sequel]
    assert [hit.video_id for hit in client.search(people=[CHARLES], seen=True)] == [report]
    assert [example.video_id for example in client.person(CHARLES).voice_examples] == [report]

    named = list(client.annotations(report, "speaker"))[1]
    client.name_speaker(report, named.start, named.end, "Alan Turing")
    assert speakers(recognising, sequel) == ["Alan Turing"]
    client.name_speaker(sequel, turn.start, turn.end, "")
    assert speakers(recognising, sequel) == ["Speaker 1"]
    client.undo(sequel)
    assert speakers(recognising, sequel) == ["Alan Turing"]
    client.delete(report)
    assert speakers(recognising, sequel) == ["Speaker 1"]


def test_an_erased_voice_is_in_no_file_and_never_comes_back(recognising, tmp_path):
    client, voices = recognising.client, recognising.app.catalog.voices
    embeddings = [voice.embedding.astype("<f2").tobytes() for voice in voices.of_person([CHARLES])]

    def copies():
        files = [path.read_bytes() for path in recognising.app.settings.data.rglob("*") if path.is_file()]
        return [any(embedding in file for file in files) for embedding in embeddings]

    assert copies() == [True, True]
    assert client.erase_person("charles babbage") == 2
    assert copies() == [False, False]
    assert (speakers(recognising, recognising.sequel), client.person(CHARLES).erased) == (["Speaker 1"], True)
    assert CHARLES in speakers(recognising, recognising.report)

    reindex(recognising, recognising.sequel, from_scratch=True)
    add(recognising, tmp_path / "later.mp4", (REPORT[2], *SEQUEL), banner=True)
    assert (voices.count(), voices.of_person([CHARLES])) == (2, [])  # The woman is in two videos.
    client.set_recognition(on=False)
    assert voices.count() == 0


def test_a_taught_sound_is_found_in_other_videos_with_no_reindex(news):
    client = news.client
    end = client.video(news.sequel).duration
    with pytest.raises(NotFoundError, match="knows no sound 'knocking'"):
        client.search(sounds=["knocking"])
    with pytest.raises(InvalidArgumentError, match="somebody is speaking"):
        client.teach_sound("Knocking", [Label(video=news.sequel, start="1", end="3")])
    with pytest.raises(InvalidArgumentError, match="built-in"):
        client.teach_sound("Rain", [Label(video=news.sequel)])

    client.teach_sound("Knocking", [Label(video=news.sequel, start=f"{end - 4}", end=f"{end}")])
    hits = {hit.video_id: hit for hit in client.search(sounds=["knocking"])}
    assert hits.keys() == {news.report, news.sequel}
    assert hits[news.report].start == pytest.approx(client.video(news.report).duration - 5, abs=1.5)
    wrong = Label(video=news.report, start="16", end="18", absent=True)
    sound = client.teach_sound("knocking", [wrong])
    assert (sound.right_marks, sound.wrong_marks, client.sounds()[-1]) == (1, 1, sound)
    client.delete_sound("KNOCKING")
    assert "knocking" not in [each.text.lower() for each in client.annotations(news.report, "sound")]


def test_a_saved_search_for_a_person_tells_of_a_new_video_at_once(recognising, tmp_path):
    client = recognising.client
    saved = client.save_search("Babbage", SearchRequest(people=[CHARLES], speaking=True))
    SavedSearchChecker(recognising.app).poll(at_once=True)
    recognising.reconciler.wind_up = lambda: None  # The checker must not count on the indexer's having got there first.
    add(recognising, tmp_path / "later.mp4", ((MAN, REPORT[2][1]),))
    SavedSearchChecker(recognising.app).poll(at_once=True)
    assert client.saved_search(saved.id).new_matches == 1


def test_a_search_says_which_videos_nobody_has_listened_to_and_a_silent_one_is_no_error(news, tmp_path):
    client = news.client
    fast = client.index(write(tmp_path / "fast.mp4", scene("bunny", 10)), profile="fast").video.id
    silent = client.index(write(tmp_path / "silent.mp4", scene("bunny", 12))).video.id
    news.drain()
    assert (client.video(silent).error, list(client.annotations(silent, "speaker", "sound"))) == ("", [])
    cases = {
        "speakers": {"people": [CHARLES]},
        "name banners": {"people": [CHARLES], "seen": True},
        "sounds": {"sounds": ["applause"]},
    }
    for what, asked in cases.items():
        warnings = []
        client.search(**asked, on_warning=warnings.append)
        assert warnings == [f"1 of the videos have not been searched for {what}. The full profile does that."]
    assert exported(news, silent, "cuesheet").splitlines()[1:] == []
    with pytest.raises(NotFoundError, match="has not been searched for music"):
        exported(news, fast, "cuesheet")


def test_copied_edits_keep_the_order_in_which_they_were_made(news):
    client = news.client
    first, *_ = client.annotations(news.report, "speaker")
    for name in ("Ada", "Emmy", "Lise", "Marie", "Rosalind", "Mary"):
        client.name_speaker(news.report, first.start, first.end, name)
    client.copy_edits(news.report, news.sequel)
    assert speakers(news, news.sequel) == ["Mary"]


@pytest.mark.parametrize("erased_first", [False, True])
def test_a_voice_that_was_named_by_range_is_erased_too(recognising, erased_first):
    client, voices = recognising.client, recognising.app.catalog.voices
    first, *_ = client.annotations(recognising.report, "speaker")
    if erased_first:
        client.erase_person(CHARLES)
    client.name_speaker(recognising.report, first.start, first.end, CHARLES, only_this_range=True)
    recognising.reconciler.wind_up()
    if not erased_first:
        client.erase_person(CHARLES)
    assert voices.count() == 0


def test_no_merge_erases_anybody(recognising):
    client = recognising.client
    first, *_ = client.annotations(recognising.report, "speaker")
    client.name_speaker(recognising.report, first.start, first.end, "Ada Lovelace")
    client.erase_person(CHARLES)
    for name, other in ((CHARLES, "ada lovelace"), ("Ada Lovelace", CHARLES)):
        with pytest.raises(InvalidArgumentError, match="would erase the other's"):
            client.rename_person(name, other)
    assert client.rename_person(CHARLES, "Mr Babbage").erased
    assert len(client.person("Ada Lovelace").voice_examples) == 1


def test_damaged_embeddings_of_one_videos_sound_hold_up_no_other(news):
    client = news.client
    end = client.video(news.sequel).duration
    for blob in news.app.settings.data.glob(f"blobs/videos/{news.report}/sounds*/embeddings.safetensors"):
        blob.write_bytes(b"cut short")
    client.teach_sound("Knocking", [Label(video=news.sequel, start=f"{end - 4}", end=f"{end}")])
    assert [hit.video_id for hit in client.search(sounds=["knocking"])] == [news.sequel]
