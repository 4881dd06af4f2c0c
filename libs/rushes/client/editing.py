"""Holds the client's calls for editors' work."""

import secrets
from collections.abc import Iterable, Iterator

from rushes.client.calls import PAGE_SIZE, Calls, Name, as_text
from rushes.connection import Connection
from rushes.errors import NotFoundError
from rushes.v1 import editing_pb2 as pb
from rushes.v1.editing_pb2_grpc import EditingStub
from rushes.v1.video_pb2 import Annotation, Rights

_MAX_SUMMARY_CHARACTERS = 200


class EditingCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._editing = EditingStub(connection.channel)

    def edits(self, video: Name) -> pb.Edits:
        with self._calling():
            return self._editing.GetEdits(pb.GetEditsRequest(video=as_text(video)))

    def change_edits(
        self,
        video: Name,
        summary: str,
        *,
        put: Iterable[pb.Item] = (),
        remove: Iterable[pb.Item] = (),
        automatic: Iterable[pb.Item] = (),
        request_id: str = "",
    ) -> pb.Change:
        """Put and remove items as one change, merged with what others have changed since they were read.

        Raise ConflictError if both have changed one field. Calls with the same `request_id` take effect once.
        """
        request = pb.ChangeEditsRequest(
            video=as_text(video), summary=summary, put=put, remove=remove, automatic=automatic, request_id=request_id
        )
        with self._calling():
            return self._editing.ChangeEdits(request)

    def correct(self, video: Name, line: Annotation, text: str, *, request_id: str = "") -> pb.Change:
        """Give a line from `annotations` another text, or remove it if the text is empty.

        Raise ConflictError if somebody else has corrected it since it was read.
        """
        correction = pb.Correction(track=line.track, origin=line.origin, text=text, heard=line.text)
        item = pb.Item(
            id=line.item_id, revision=line.item_revision, start=line.start, end=line.end, correction=correction
        )
        summary = f"Corrected a line to “{text}”" if text.strip() else f"Removed the line “{line.text}”"
        return self.change_edits(video, summary[:_MAX_SUMMARY_CHARACTERS], put=[item], request_id=request_id)

    def add_line(
        self,
        video: Name,
        start: float,
        end: float,
        text: str,
        *,
        track: str = "speech",
        origin: str = "",
        request_id: str = "",
    ) -> pb.Change:
        """Add a line that was missed, during the seconds `[start, end)`. Subtitles need the `origin` of their track."""
        correction = pb.Correction(track=track, origin=origin, text=text)
        item = pb.Item(id=secrets.token_hex(8), start=start, end=end, correction=correction)
        summary = f"Added the line “{text}”"[:_MAX_SUMMARY_CHARACTERS]
        return self.change_edits(video, summary, put=[item], request_id=request_id)

    def set_rights(self, video: Name, start: float, end: float, rights: Rights, *, request_id: str = "") -> pb.Change:
        """Give the seconds `[start, end)` their own rights, which overrule the video's and any that are inherited."""
        item = pb.Item(id=secrets.token_hex(8), start=start, end=end, rights=rights)
        summary = f"Said that a range is {rights.status}"[:_MAX_SUMMARY_CHARACTERS]
        return self.change_edits(video, summary, put=[item], request_id=request_id)

    def session(self) -> pb.Session:
        """Return who the server takes the caller for."""
        with self._calling():
            return self._editing.GetSession(pb.GetSessionRequest())

    def name_speaker(
        self, video: Name, start: float, end: float, name: str, *, only_this_range: bool = False, request_id: str = ""
    ) -> pb.Change:
        """Name the speaker who is heard most in `[start, end)`, throughout the video or `only_this_range`.

        An empty name says that nobody knows who it is.
        """
        speaker = pb.SpeakerName(name=as_text(name), only_this_range=only_this_range)
        item = pb.Item(id=secrets.token_hex(8), start=start, end=end, speaker=speaker)
        summary = f"Named a speaker “{speaker.name}”" if name.strip() else "Took away a speaker's name"
        return self.change_edits(video, summary[:_MAX_SUMMARY_CHARACTERS], put=[item], request_id=request_id)

    def corrections(self, video: Name) -> list[pb.Item]:
        """Return a video's corrections in order of time, with those that remove a line."""
        return [item for item in self.edits(video).items if item.HasField("correction")]

    def restore_line(self, video: Name, correction: pb.Item, *, request_id: str = "") -> pb.Change:
        """Take away one of a video's `corrections`, so that what was heard or read is back."""
        heard, text = correction.correction.heard, correction.correction.text
        summary = f"Restored the line “{heard}”" if heard else f"Removed the line “{text}”"
        return self.change_edits(video, summary[:_MAX_SUMMARY_CHARACTERS], remove=[correction], request_id=request_id)

    def undo(self, video: Name, number: int | None = None) -> pb.Change:
        """Take back the change of that number, or else the caller's own latest that still stands."""
        if number is None:
            edits = self.edits(video)
            if not edits.HasField("next_to_undo"):
                raise NotFoundError("You have made no change to this video that still stands.")
            number = edits.next_to_undo.number
        with self._calling():
            return self._editing.UndoChange(pb.UndoChangeRequest(video=as_text(video), number=number))

    def copy_edits(self, source: Name, video: Name) -> pb.Change:
        with self._calling():
            return self._editing.CopyEdits(pb.CopyEditsRequest(video=as_text(video), source=as_text(source)))

    def changes(self, video: Name) -> Iterator[pb.Change]:
        """Yield the changes that editors have made to a video, newest first."""
        request = pb.ListChangesRequest(video=as_text(video), page_size=PAGE_SIZE)
        return (change for page in self._pages(self._editing.ListChanges, request) for change in page.changes)
