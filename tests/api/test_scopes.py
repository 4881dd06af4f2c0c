"""No public call tells a caller anything of a video outside their scope."""

import base64
import hashlib
import importlib
import io
import json
import pkgutil
import re
from contextlib import closing
from functools import cache

import pytest
from google.protobuf import message_factory
from google.protobuf.json_format import ParseDict
from PIL import Image

import rushes.v1
from rushes import Client, Label, Metadata, View
from rushes.connection import Connection
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError, RushesError
from rushes.store.catalog import leases
from rushes.store.catalog.channels import Channel
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Profile
from rushes_services.api.saved.checker import SavedSearchChecker
from rushes_services.platform.access import role_needed
from rushes_services.platform.callers import Role
from tests.footage import CAR, frames, poster, scene, set_in, stills, write
from tests.pipeline.rig import Rig, srt

SECRET = "classified"  # It is in the hidden video's path, title and subtitles.
STORY = "Trawlers shelter from the hurricane at Aberdeen"
BIN = SAVED = "b" * 16
RESTRICTED = Metadata(title=SECRET, restrict_to=["inside"])
CHANGE = ("ChangeBin", "RenameSavedSearch", "MarkMatchesSeen")

# Every call that less than an admin may make is in one of these three lists. Put a new call in each that fits it.
NAME_A_VIDEO = {  # Each has the least that a request needs to name the video {video}.
    **{
        name: {"video": "{video}"}
        for name in """GetVideo WatchVideo UpdateVideo RetryVideo ListRights ListShots ListAnnotations
        ListCues ListLines ChangeSubtitles GetOutline GetPlayback ReadProxy GetKeyframe FindLinks FindReuse
        ListOccurrences ListSubtitleFiles GetEdits ChangeEdits UndoChange ListChanges OutlineVideo StopRecording
        StreamRecording GetPreview""".split()  # noqa: SIM905
    },
    "CopyEdits": {"video": "{open}", "source": "{video}"},
    "Export": {"format": "csv", "clips": [{"video": "{video}", "end": 1}]},
    "Search": {"text": "a car", "marks": [{"video": "{video}"}]},
    "TrainConcepts": {"labels": [{"video": "{video}", "concept": "a"}]},
    "CheckExport": {"export": {"video": "{video}"}},
    "ChangeBin": {"bin": BIN, "add": [{"id": "b", "clip": {"video": "{video}", "end": 1}}]},
    "TeachDetector": {"name": "studio", "labels": [{"video": "{video}"}]},
    "TeachSound": {"name": "gong", "marks": [{"video": "{video}"}]},
    "UpdateVideos": {"videos": ["{video}"]},
    "TrainEvents": {"labels": [{"video": "{video}", "event": "a"}]},
}
REACH_OTHER_VIDEOS = {  # Each request shows the hidden video to a caller who may read it.
    "ListVideos": [{}, {"filter": {"title": SECRET[:5]}}, {"newest_first": True, "page_size": 2}],
    "ListFolders": [{"parent": "{folder}"}],
    "GetBin": [{"bin": BIN}],
    "ChangeBin": [{"bin": BIN}],
    "CreateBin": [{"id": BIN, "name": "Bin"}],
    "Export": [{"bin": BIN, "format": "csv"}],
    "BatchGetVideos": [{"ids": ["{hidden}"]}],
    "GetVideo": [{"video": "{shared_path}"}],
    "GetKeyframe": [{"name": "{keyframe}"}],
    "GetEdits": [{"video": "{successor}"}],
    "IndexVideo": [{"uri": "{copy}"}],
    "UploadVideo": [{"header": {"name": "sent.mp4", "size_bytes": "{size}", "sha256": "{sha256}"}}],
    "Search": [
        {"text": "a car", "rank_all": True, "page_size": 1000},
        {"text": "a car", "rank_all": True, "page_size": 1000, "by": "UNIT_SCENE"},
        {"text": "a car", "rank_all": True, "page_size": 1000, "filter": {"from_date": "1990-01-01"}},
        {"text": '"harbour"', "sources": ["subtitle"]},
        {"text": '"harbour"', "sources": ["metadata"]},
        {"text": 'object:"poster" OR "harbour"'},
        {"text": "a car", "marks": [{"video": "{open}", "start": "0"}]},
        {"image": "{picture}", "rank_all": True, "page_size": 1000},
        {"filter": {"from_date": "1990-01-01"}, "page_size": 1000},
        {"concept": "studio"},
        {"object": "poster"},
        {"people": ["mole"]},
        {"text": "Mole"},
    ],
    "FindLinks": [{"video": "{follow_up}", "limit": 100}],
    "FindObject": [{"views": [{"image": "{picture}"}]}],
    "FindReuse": [{"video": "{open}"}],
    "WatchMatches": [{"after": 0, "stop_when_caught_up": True}],
    "GetSavedSearch": [{"search": SAVED + "marked"}],
    "RunSavedSearch": [{"search": SAVED}],
    "ListSavedSearchMatches": [{"search": SAVED}],
    **{name: [] for name in ("CreateSavedSearch", "RenameSavedSearch", "MarkMatchesSeen")},  # These only count.
    "ListPeople": [{}],
    "GetPerson": [{"name": "Mole"}],
    "RenamePerson": [{"name": "Mole", "new_name": "Mole of the classified harbour"}],
    "SplitPerson": [],  # It finds the person as GetPerson does.
    "ListLabels": [{"name": "studio"}],
    "GetReport": [{"by": "folder", "filter": {"folder": "{folder}"}}],
    "ListChannels": [{}],
    "StartChannel": [{"channel": "news"}],
    **{name: [] for name in ("ImportTable", "UpdateVideos", "CheckMasters")},  # These have a test of their own.
    "GetIndexStats": [],  # It only counts, and has a test of its own.
}
READ_NO_VIDEO = """ListConcepts DescribeEvent SaveObject RollBackDetectors ListDetectors WatchJob ListJobs CancelJob
    GetSession ListProviders LookUp GetPicture GetTrainingReport ListBins DeleteBin RenameDetector SaveSearchInput
    GetSearchInput ListSavedSearches DeleteSavedSearch CreateRecording ListProgrammes DetectShots CheckPlayback
    Transcribe ReadImage EmbedImages ScoreFeatures RefineScores ScoreConcepts MapText MapEvent StreamConceptEmbeddings
    MapMeaning GetRecognition ListSounds GetSignInOptions BeginSignIn FinishSignIn SignOut""".split()  # noqa: SIM905


@cache
def public_calls():
    """Returns by its name every call that somebody from whom a video can be hidden may make."""
    names = [module.name for module in pkgutil.iter_modules(rushes.v1.__path__) if module.name.endswith("_pb2")]
    files = [importlib.import_module(f"rushes.v1.{name}").DESCRIPTOR for name in names]
    methods = [method for file in files for service in file.services_by_name.values() for method in service.methods]
    return {method.name: method for method in methods if role_needed(method.name) not in (Role.SERVICE, Role.ADMIN)}


def png(picture):
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "PNG")
    return encoded.getvalue()


class Library:
    """The callers "Guest" and "Anyone else" are editors with one account, but only the second is in the group."""

    def __init__(self, rig, folder):
        self.rig, self.folder = rig, folder
        groups = {"Guest": [], "Anyone else": ["inside"]}
        self.tokens = {who: rig.client.create_token("Sam", "editor", groups=groups[who]).secret for who in groups}
        self.names = {"folder": str(folder), "picture": base64.b64encode(png(poster())).decode()}
        self.names |= {"hidden": "0" * 16, "path": str(folder / "playout.mp4"), "keyframe": "0/0/0.jpg"}
        self.names |= {"shared_path": "sent twice.mp4", "successor": "1" * 16}
        self._footage = set_in(frames(CAR)[:50], poster(), range(50))

        self._add_open_videos()
        self.without_hidden = self.readers_answers()
        self._add_hidden_videos()
        self.with_hidden = self.readers_answers()
        self._mix_them()

    def _add_open_videos(self):
        rig, client, folder = self.rig, self.rig.client, self.folder
        self._photos = stills(folder / "stills")
        for path in (path for paths in self._photos.values() for path in paths):
            client.index(path, profile="fast")
        client.save_object("poster", View(image=png(poster())))
        rig.drain()
        rig.do_jobs()
        self.call("Anyone else", "CreateSavedSearch", {"id": SAVED, "name": "a", "request": {"text": '"harbour"'}})
        self.names["open"] = client.index(write(folder / "open.mp4", self._footage, crf="26")).video.id
        srt(folder / "follow-up.srt", STORY)
        self.names["follow_up"] = client.index(write(folder / "follow-up.mp4", scene("street", 30))).video.id
        client.upload(write(folder / "0.mp4", scene("car", 6)), name="sent twice.mp4", profile="fast")
        rig.drain()
        rig.app.catalog.channels.declare([Channel("news", False, Profile.FAST)])
        rig.app.catalog.leases.take(Lease(leases.of_channel("news"), "a recorder", 3600))
        self.call("Anyone else", "CreateBin", {"id": BIN, "name": "Bin"})
        self.call("Anyone else", "ChangeBin", {"bin": BIN, "add": [{"id": "a", "clip": {"video": "{open}", "end": 1}}]})
        SavedSearchChecker(rig.app).poll(at_once=True)

    def _add_hidden_videos(self):
        """One is embargoed, some are restricted, and one is in the trash."""
        rig, client, folder = self.rig, self.rig.client, self.folder
        path = write(folder / "playout.mp4", self._footage, scene("bunny", 20))
        self.data = path.read_bytes()
        srt(folder / "playout.srt", f"The {SECRET} harbour: {STORY}")
        embargoed = Metadata(title=f"The {SECRET} harbour", embargo_until="2099-01-01", embargo_except=["inside"])
        hidden = client.index(path, metadata=embargoed).video
        client.index(write(folder / SECRET / "other.mp4", scene("street", 5)), profile="fast", metadata=RESTRICTED)
        client.upload(write(folder / "1.mp4", scene("car", 7)), name="sent twice.mp4", metadata=RESTRICTED)
        srt(folder / "deleted.srt", f"A {SECRET} harbour")
        deleted = client.index(write(folder / "deleted.mp4", self._footage[:20])).video
        rig.drain()
        client.name_speaker(hidden.id, 0, 1, "Mole")
        client.rename_person("Mole", f"Mole of the {SECRET} harbour")
        SavedSearchChecker(rig.app).poll(at_once=True)
        client.delete(deleted.id)

        keyframe = next(iter(client.shots(hidden.id))).keyframes[0]
        self.secrets = [SECRET.encode(), hidden.id.encode(), client.keyframe(keyframe)]
        self.names |= {"hidden": hidden.id, "keyframe": keyframe.name}

    def _mix_them(self):
        """Makes things that the Guest may see from both kinds of video."""
        rig, client, folder = self.rig, self.rig.client, self.folder
        labels = [Label(video=str(photo), concept="studio") for photo in self._photos["driver"][:2]]
        client.train_concepts([*labels, Label(video=self.names["hidden"], concept="studio", start="0", end="2")])
        rig.do_jobs()

        reused = folder / "reused.mp4"
        earlier = client.index(write(reused, scene("bunny", 5)), metadata=RESTRICTED).video
        rig.drain()
        chapter = {"id": "a", "end": 0.2, "chapter": {"title": "Opening"}}
        self.call("Anyone else", "ChangeEdits", {"video": earlier.id, "put": [chapter]})
        successor = client.index(write(reused, scene("street", 9)), profile="fast").video
        client.update(successor.id, Metadata(), replace=["restrict_to"])
        rig.drain()
        client.start_channel("news", RESTRICTED)

        self.secrets.append(earlier.id.encode())
        (folder / "copy.mp4").write_bytes(self.data)
        self.names |= {"successor": successor.id, "copy": str(folder / "copy.mp4")}
        self.names |= {"size": len(self.data), "sha256": hashlib.sha256(self.data).hexdigest()}
        marked = {"text": "a car", "marks": [{"video": "{hidden}"}]}
        self.call("Anyone else", "CreateSavedSearch", {"id": SAVED + "marked", "name": "b", "request": marked})
        clip = {"id": "hidden", "clip": {"video": "{hidden}", "end": 1}}
        self.call("Anyone else", "ChangeBin", {"bin": BIN, "add": [clip]})

    def readers_answers(self):
        """Returns what the Guest is told by every call of a reader's that changes nothing, by the request."""
        answers = {}
        for name in (name for name in public_calls() if role_needed(name) is Role.READER and name not in CHANGE):
            asked = [(fields, "") for fields in ({}, *REACH_OTHER_VIDEOS.get(name, ()))]
            asked += [(NAME_A_VIDEO[name], video) for video in ("open", "hidden", "path") if name in NAME_A_VIDEO]
            for fields, video in asked:
                whole = fields | {"stop_when_caught_up": True} if name == "WatchMatches" else fields
                answer = str(self.call("Guest", name, whole, video=self.names.get(video)))
                for stand_in in ("hidden", "keyframe"):
                    answer = answer.replace(self.names[stand_in], stand_in)
                answers[f"{name} {fields} {video}"] = answer
        return answers

    def call(self, caller, name, fields, **names):
        """Returns a call's responses, or its error."""
        method = public_calls()[name]
        request_type, response_type = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
        text = re.sub(r"\{(\w+)\}", lambda found: str((self.names | names)[found[1]]), json.dumps(fields))
        request = ParseDict(json.loads(text), request_type())
        connection = Connection(self.rig.address, self.tokens[caller])
        kind = "_".join(
            "stream" if streams else "unary" for streams in (method.client_streaming, method.server_streaming)
        )
        path = f"/{method.containing_service.full_name}/{name}"
        stub = getattr(connection.channel, kind)(path, request_type.SerializeToString, response_type.FromString)
        try:
            with closing(connection), connection.calling():
                parts = [request, request_type(data=self.data)] if name == "UploadVideo" else [request]
                answer = stub(iter(parts) if method.client_streaming else request, timeout=120)
                return list(answer) if method.server_streaming else [answer]
        except RushesError as error:
            return error

    def open_ids(self):
        every = self.rig.client.videos()
        return [video.id for video in every if not (video.metadata.restrict_to or video.metadata.embargo_until)]

    def reveals(self, answer):
        said = (
            str(answer).encode()
            if isinstance(answer, RushesError)
            else b"".join(part.SerializeToString() for part in answer)
        )
        return any(secret in said for secret in self.secrets)


@pytest.fixture(scope="module")
def hiding(tmp_path_factory, checkpoint):
    media = tmp_path_factory.mktemp("media")
    settings = {"speech_model": "none", "proxies": "none", "trash_days": 30, "media_folders": [str(media)]}
    with Rig(tmp_path_factory.mktemp("data"), **settings) as rig:
        yield Library(rig, media)


@pytest.mark.parametrize(
    "name", [name for name in public_calls() if role_needed(name) is Role.READER and name not in CHANGE]
)
def test_a_reader_gets_the_same_answers_from_a_library_with_hidden_videos_as_from_one_without_them(hiding, name):
    asked = [request for request in hiding.with_hidden if request.split()[0] == name]
    assert asked
    for request in asked:
        assert hiding.with_hidden[request] == hiding.without_hidden[request], request


def test_every_public_call_is_listed_here():
    assert set(public_calls()) == {*NAME_A_VIDEO, *REACH_OTHER_VIDEOS, *READ_NO_VIDEO}


def test_no_call_that_takes_a_video_is_listed_as_reading_none():
    takes_one = {name for name, method in public_calls().items() if "video" in method.input_type.fields_by_name}
    assert takes_one <= set(NAME_A_VIDEO)


@pytest.mark.parametrize("name", NAME_A_VIDEO)
def test_a_video_outside_the_scope_is_refused_like_one_that_does_not_exist(hiding, name):
    for video, nothing in (
        (hiding.names["hidden"], "0" * len(hiding.names["hidden"])),
        (hiding.names["path"], "/nowhere.mp4"),
    ):
        refused, absent = (hiding.call("Guest", name, NAME_A_VIDEO[name], video=each) for each in (video, nothing))
        assert re.search("No video has|not in the library|no longer in the library", str(absent))
        assert (type(refused), str(refused).replace(video, nothing)) == (type(absent), str(absent))


@pytest.mark.parametrize(
    ("name", "fields"), [(name, each) for name, all_ in REACH_OTHER_VIDEOS.items() for each in all_]
)
def test_a_call_shows_nothing_of_a_video_outside_the_scope(hiding, name, fields):
    answer = hiding.call("Anyone else", name, fields)
    assert hiding.reveals(answer), f"This request no longer reaches the hidden video: {str(answer)[:500]}"
    assert not hiding.reveals(hiding.call("Guest", name, fields))


@pytest.mark.parametrize("name", [name for name in READ_NO_VIDEO if name.startswith("List")])
def test_a_list_of_other_things_names_no_video(hiding, name):
    answer = hiding.call("Guest", name, {})
    assert isinstance(answer, list)
    assert not hiding.reveals(answer)


def test_the_videos_in_the_scope_are_all_there_and_alone_are_counted(hiding):
    (listed,) = hiding.call("Guest", "ListVideos", {})
    assert [video.id for video in listed.videos] == hiding.open_ids()
    assert hiding.call("Guest", "GetVideo", {"video": "{shared_path}"})[0].metadata.title == ""
    shots = [shot for video in listed.videos for shot in hiding.rig.client.shots(video.id)]
    (stats,) = hiding.call("Guest", "GetIndexStats", {})
    assert stats.keyframes == sum(len(shot.keyframes) for shot in shots)
    assert stats.passages < hiding.call("Anyone else", "GetIndexStats", {})[0].passages


def test_work_on_many_videos_reaches_only_those_in_the_scope(hiding):
    everything = {"filter": {"from_date": "1900-01-01"}, "dry_run": True}
    assert hiding.call("Guest", "UpdateVideos", everything)[0].matched == len(hiding.open_ids())
    assert hiding.call("Guest", "CheckMasters", {})[0].checked == len(hiding.open_ids())
    table = hiding.rig.app.settings.data / "table.csv"
    table.write_text("File,Title\nplayout.mp4,Renamed")
    for caller, effects in {"Anyone else": (1, 0), "Guest": (0, 1)}.items():
        with Client(hiding.rig.address, token=hiding.tokens[caller]) as client:
            answer = client.import_table(table, dry_run=True)
        assert (answer.changed, answer.created) == effects


def test_a_hidden_persons_other_name_does_not_lead_an_editor_to_them(hiding):
    hiding.rig.client.name_speaker(hiding.names["follow_up"], 0, 1, "Presenter")
    answer = hiding.call("Guest", "RenamePerson", {"name": "Presenter", "new_name": "Mole"})
    assert isinstance(answer, InvalidArgumentError)
    assert not hiding.reveals(answer)


def test_a_job_that_fails_does_not_name_the_video_of_its_mark(hiding):
    with Client(hiding.rig.address, token=hiding.tokens["Anyone else"]) as insider:
        insider.teach("two", [Label(video=hiding.names["hidden"], start="0")], allow_missing=True)
    hiding.rig.do_jobs()
    answer = hiding.call("Guest", "ListJobs", {})
    assert "The mark at 00:00:00:00" in str(answer)
    assert not hiding.reveals(answer)


def test_a_saved_search_counts_only_the_matches_in_the_scope(hiding):
    (whole,), (part,) = (hiding.call(who, "GetSavedSearch", {"search": SAVED}) for who in ("Anyone else", "Guest"))
    assert whole.new_matches > part.new_matches == 0


def test_warnings_count_only_the_videos_in_the_scope(hiding):
    (found,) = hiding.call("Guest", "Search", {"text": "a car", "by": "UNIT_SCENE"})
    assert [warning.split()[0] for warning in found.warnings] == ["27"]  # These have the fast profile, and no scenes.


@pytest.fixture(scope="module")
def record(hiding):
    """The id of a record with no media."""
    table = hiding.rig.app.settings.data / "record.csv"
    table.write_text("House ID\nT-1")
    return hiding.rig.client.import_table(table).changes[0].video_id


@pytest.mark.parametrize("name", NAME_A_VIDEO)
def test_no_call_fails_inside_the_server_for_a_record_with_no_media(hiding, record, name):
    answer = hiding.call("Anyone else", name, NAME_A_VIDEO[name], video=record)
    assert isinstance(answer, list | InvalidArgumentError | NotFoundError | ConflictError), str(answer)
