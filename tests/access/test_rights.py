"""Rights go with footage into search, bins, exports and the programmes that reuse it."""

import csv
from unittest import mock

import pytest

from rushes import Filter, Metadata
from rushes.errors import RushesError
from rushes.v1.exports_pb2 import Clip
from rushes.v1.video_pb2 import Rights
from rushes_services.api.reuse_tracer import ReuseTracer
from tests.access.conftest import Archive
from tests.footage import CAR, frames, poster, scene, set_in, write

pytestmark = pytest.mark.slow

AGENCYS = Rights(status="restricted", holder="=An agency", credit="© An agency")


def parts(client, video):
    return [
        (round(part.start), round(part.end), part.rights.status, part.source_video_id)
        for part in client.rights(video).parts
    ]


def test_a_search_can_keep_to_what_may_be_used_and_an_export_asks(tmp_path, checkpoint):
    with Archive(tmp_path, territory="GB") as archive:
        client = archive.client
        rights = {
            "ours": Rights(status="ours"),
            "here": Rights(status="licensed", territories=["gb"]),
            "abroad": Rights(status="licensed", territories=["FR"]),
            "expired": Rights(status="licensed", expires="2020"),
            "agency": AGENCYS,
            "unknown": None,
        }
        videos = {archive.add(f"{name}.mp4", rights=given): name for name, given in rights.items()}

        ReuseTracer(archive.app).poll()

        def found(**conditions):
            return {
                videos[hit.video_id]: hit
                for hit in client.search("a rabbit", rank_all=True, where=Filter(**conditions))
            }

        hits = found()
        statuses = [hits[name].rights.status for name in rights]
        assert statuses == ["ours", "licensed", "licensed", "restricted", "restricted", ""]
        assert set(found(usable=True)) == {"ours", "here"}
        assert set(found(usable=True, territory="fr")) == {"ours", "abroad"}

        assert b"".join(client.export_clips([hits[name] for name in ("ours", "here", "unknown")], "edl"))
        for name in ("abroad", "expired", "agency"):
            with pytest.raises(RushesError, match=f"{name}.mp4 has footage whose rights are"):
                b"".join(client.export_clips([hits["ours"], hits[name]], "edl"))
        assert b"".join(client.export_clips([hits["agency"]], "edl", include_restricted=True))
        (row,) = csv.DictReader(
            b"".join(client.export_clips([hits["agency"]], "rights")).decode("utf-8-sig").splitlines()
        )
        assert {"restricted", "'=An agency", "© An agency"} <= set(row.values())


@pytest.mark.parametrize("order", [("agency", "programme"), ("programme", "agency")])
def test_a_programme_inherits_the_rights_of_the_footage_that_it_reuses(archive, order):
    client, footage = archive.client, set_in(frames(CAR)[:75], poster(), range(75))
    write(archive.media / "agency.mp4", footage)
    write(archive.media / "programme.mp4", scene("bunny", 50), footage, scene("street", 25), crf="28")
    given, added = {"agency": AGENCYS, "programme": Rights(status="ours")}, {}
    for name in order:
        added[name] = client.index(archive.media / f"{name}.mp4", metadata=Metadata(rights=given[name])).video.id
        archive.drain()
        if name == order[1] == "programme":
            assert client.rights(added[name]).unchecked
            assert list(client.search("a rabbit", rank_all=True, where=Filter(usable=True))) == []
        ReuseTracer(archive.app).poll()
    agency, programme = added["agency"], added["programme"]
    assert parts(client, programme) == [(0, 2, "ours", ""), (2, 5, "restricted", agency), (5, 6, "ours", "")]
    usable = client.search("a rabbit", rank_all=True, where=Filter(usable=True))
    assert sorted(hit.start for hit in usable) == [0, 5]
    with pytest.raises(RushesError, match="reuses footage whose rights are: restricted; holder =An agency"):
        b"".join(client.export_clips([Clip(video=programme, start=1, end=3)], "edl"))

    client.update(agency, Metadata(restrict_to=["legal"]))
    with archive.client_of("Reader", "reader") as reader:
        assert parts(reader, programme)[1] == (2, 5, "restricted", "")
        assert "agency" not in str(reader.rights(programme))
    with mock.patch("rushes_services.api.scopes.MIN_UNLISTED_VIDEOS", 1):  # The source need not pass a wide filter.
        hits = client.search("a car", rank_all=True, where=Filter(name="programme.mp4"))
    assert {part.source_video_id for hit in hits for part in hit.rights.parts if part.inherited} == {agency}

    inherited = client.rights(programme).parts[1]
    client.set_rights(programme, inherited.start, inherited.end, Rights(status="licensed"))
    assert [status for *_, status, _ in parts(client, programme)] == ["ours", "licensed", "ours"]
    client.undo(programme, next(iter(client.changes(programme))).number)
    assert client.rights(programme).status == "restricted"

    client.update(agency, Metadata(rights=Rights(status="ours")))
    ReuseTracer(archive.app).poll()
    assert parts(client, programme) == [(0, 6, "ours", "")]
