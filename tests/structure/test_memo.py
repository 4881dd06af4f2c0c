"""Words that have not changed are not given to the models again, even by a process that has just started."""

import json
import shutil

import pytest

from rushes.v1.concepts_pb2 import Concept
from rushes.v1.video_pb2 import STATE_READY
from rushes.words.bert import Bert
from rushes.words.meaning import PassageEncoder
from rushes_services.pipeline.results import whole
from rushes_services.pipeline.stages import MEANING
from tests.api.test_corrections import line, settle
from tests.api.test_meaning import PRICES, scripted
from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.words.test_corrections import spoken

FERRY = "The ferry from Harwich reached Rotterdam at dawn."
HEARD = (spoken(0, PRICES, 0.2), spoken(4, FERRY, 0.2))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("memo")
    with scripted(Rig(folder / "data", chunk_seconds=60), HEARD, ()) as rig:
        video = rig.client.index(write(folder / "six.mp4", scene("street", 150))).video
        rig.drain()
    return folder / "data", video.id


@pytest.fixture
def reopened(indexed, tmp_path):
    with scripted(Rig(shutil.copytree(indexed[0], tmp_path / "data"), chunk_seconds=60), HEARD, ()) as rig:
        yield rig


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the passage encoder is asked about."""
    texts, real = [], PassageEncoder.embed
    monkeypatch.setattr(PassageEncoder, "embed", lambda self, asked: texts.extend(asked) or real(self, asked))
    return texts


def passages(rig, video_id):
    return whole(rig.app, rig.app.catalog.videos.get(video_id).serving, MEANING).passages


def digests(rig):
    memos = [rig.app.blobs.get(key) for key in rig.app.blobs.each_key() if key.endswith("/memo.json")]
    return {digest for memo in memos for digest in json.loads(memo)["by_digest"]}


def test_a_new_concept_asks_no_model_about_the_words(reopened, indexed, embedded, monkeypatch):
    rig, video_id = reopened, indexed[1]
    before, folders = rig.client.outline(video_id), rig.app.catalog.videos.get(video_id).run.folders
    assert {entity.name for entity in before.chapters[0].entities} == {"Harwich", "Rotterdam"}
    earlier_passages = passages(rig, video_id)
    rig.client.add_concepts([Concept(name="lectern")])
    with monkeypatch.context() as patch:
        patch.setattr(Bert, "__call__", None)
        rig.client.reindex(video_id)
        rig.drain()
    later = rig.app.catalog.videos.get(video_id).run.folders
    assert all(later[stage] != folders[stage] for stage in ("meaning", "structure"))
    assert (rig.client.video(video_id).state, embedded) == (STATE_READY, [])
    assert rig.client.outline(video_id).chapters == before.chapters
    assert passages(rig, video_id) == earlier_passages != ()


def test_a_correction_asks_about_the_new_words_alone_and_leaves_no_answer_about_the_old(reopened, indexed, embedded):
    rig, video_id = reopened, indexed[1]
    before = digests(rig)
    rig.client.correct(video_id, line(rig.client, video_id, "Harwich"), FERRY.replace("Harwich", "Dover"))
    settle(rig)
    assert FERRY.replace("Harwich", "Dover") in embedded
    assert PRICES not in embedded
    assert len(before - digests(rig)) >= 2  # the old sentence's embedding, and its names


def test_a_run_from_scratch_asks_again_and_replaces_a_damaged_memo(reopened, indexed, embedded):
    rig, video_id = reopened, indexed[1]
    before = digests(rig)
    for key in rig.app.blobs.keys():  # noqa: SIM118
        if key.endswith("/memo.json"):
            rig.app.blobs.put(key, b"{")
    rig.client.reindex(video_id, from_scratch=True)
    rig.drain()
    rig.reconciler.sweep()
    assert (rig.client.video(video_id).state, digests(rig)) == (STATE_READY, before)
    assert PRICES in embedded
