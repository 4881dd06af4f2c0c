"""Holds the client's calls for bins. A bin is named by its id, and so is each of its clips."""

import secrets
from collections.abc import Iterable, Iterator

from rushes.client.calls import PAGE_SIZE, Calls, as_text
from rushes.client.exports import as_clip
from rushes.connection import Connection
from rushes.v1 import bins_pb2 as pb
from rushes.v1.bins_pb2_grpc import BinsStub
from rushes.v1.exports_pb2 import Clip
from rushes.v1.search_pb2 import Hit


class BinCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._bins = BinsStub(connection.channel)

    def create_bin(self, name: str, form: str = "") -> pb.Bin:
        """Make an empty bin. `form` is the format that its exports have unless another is asked for."""
        with self._calling():
            return self._bins.CreateBin(pb.CreateBinRequest(id=secrets.token_hex(16), name=as_text(name), format=form))

    def bin(self, bin_id: str, *, removed: bool = False) -> pb.Bin:
        """Return a bin with its clips, or with those that were removed from it and can be restored."""
        view = pb.GetBinRequest.VIEW_REMOVED if removed else pb.GetBinRequest.VIEW_UNSPECIFIED
        with self._calling():
            return self._bins.GetBin(pb.GetBinRequest(bin=as_text(bin_id), view=view))

    def bins(self, *, all_owners: bool = False) -> Iterator[pb.Bin]:
        """Yield your bins, newest first, without their clips. An admin can ask for everybody's."""
        for page in self._pages(self._bins.ListBins, pb.ListBinsRequest(all_owners=all_owners, page_size=PAGE_SIZE)):
            yield from page.bins

    def add_to_bin(self, bin_id: str, clips: Iterable[Hit | Clip | pb.BinClip]) -> pb.Bin:
        """Put hits or clips at the end of a bin. Give BinClips, with ids of your own, to make it safe to repeat."""
        return self._change_bin(pb.ChangeBinRequest(bin=bin_id, add=map(_with_id, clips)))

    def remove_from_bin(self, bin_id: str, clip_ids: Iterable[str]) -> pb.Bin:
        return self._change_bin(pb.ChangeBinRequest(bin=bin_id, remove=clip_ids))

    def restore_to_bin(self, bin_id: str, clip_ids: Iterable[str]) -> pb.Bin:
        """Put removed clips back where they were."""
        return self._change_bin(pb.ChangeBinRequest(bin=bin_id, restore=clip_ids))

    def move_in_bin(self, bin_id: str, clip_id: str, *, before: str = "") -> pb.Bin:
        """Put a clip in front of another, or else at the end."""
        move = pb.ChangeBinRequest.Move(clip=clip_id, before=before)
        return self._change_bin(pb.ChangeBinRequest(bin=bin_id, move=move))

    def update_bin(self, bin_id: str, *, name: str = "", form: str = "") -> pb.Bin:
        """Give a bin another name, another format, or both."""
        return self._change_bin(pb.ChangeBinRequest(bin=bin_id, name=as_text(name), format=form))

    def delete_bin(self, bin_id: str) -> None:
        with self._calling():
            self._bins.DeleteBin(pb.DeleteBinRequest(bin=bin_id))

    def _change_bin(self, request: pb.ChangeBinRequest) -> pb.Bin:
        with self._calling():
            return self._bins.ChangeBin(request)


def _with_id(clip: Hit | Clip | pb.BinClip) -> pb.BinClip:
    return clip if isinstance(clip, pb.BinClip) else pb.BinClip(id=secrets.token_hex(6), clip=as_clip(clip))
