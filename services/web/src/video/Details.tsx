import { Library } from "v1/library";
import type { MediaFormat } from "v1/video";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { VideoExport } from "../bin/VideoExport";
import { VideoRights } from "../rights/VideoRights";
import { notify } from "../shell/notices";
import { DraftButtons, DraftField } from "../ui/DraftField";
import { useDraft } from "../ui/draft";
import { Banner } from "../ui/Empty";
import { Facts } from "../ui/Facts";
import { Form } from "../ui/Form";
import { dateWithSource, nameOf } from "../ui/words";
import { answerTimeout, useDesk } from "./desk";
import { History } from "./History";
import { trackName } from "./SoundTracks";
import { Stages } from "./Stages";
import { SubtitleFiles } from "./SubtitleFiles";

export const DATE_EXAMPLES = "1987-03-25, March 1987 or c. 1975";
const PATHS = { title: "title", houseId: "house_id", transmissionDate: "transmission_date" };

function About() {
  const desk = useDesk();
  const saved = () => {
    const { title = "", houseId = "", transmissionDate = "" } = desk.video.value.metadata ?? {};
    return { title, houseId, transmissionDate };
  };
  const subject = { title: nameOf(desk.video.value), page: desk.address("Details") };
  const draft = useDraft(desk.draftKey("Details"), { ...subject, saved });
  const write = () => {
    const metadata = Object.fromEntries(Object.keys(PATHS).map((name) => [name, draft.text(name)]));
    const request = { video: desk.id, metadata, seen: saved(), updateMask: { paths: Object.values(PATHS) } };
    return desk.save((requestId) => call(Library.method.updateVideo, { ...request, requestId }, answerTimeout()));
  };
  const save = async () => {
    if (draft.isUnsaved && (await draft.save(write))) notify({ text: "Saved." });
  };
  const shared = { draft, readOnly: !canEdit.value };
  return (
    <Form class="stack" aria-label="Metadata" onSubmit={save}>
      <DraftField {...shared} name="title" label="Title" maxLength={1000} />
      <DraftField {...shared} name="houseId" label="House id" maxLength={200} />
      <DraftField
        {...shared}
        name="transmissionDate"
        label="Transmission date"
        placeholder={DATE_EXAMPLES}
        maxLength={100}
        eitherOr
      />
      {canEdit.value && <DraftButtons draft={draft} />}
    </Form>
  );
}

function storedAs({ codec, container, storedWidth, storedHeight, fieldOrder }: MediaFormat): string {
  const scan = fieldOrder === "progressive" ? fieldOrder : `${fieldOrder} field first`;
  return `${codec} in ${container}, stored as ${storedWidth}×${storedHeight}, ${scan}`;
}

export function Details() {
  const desk = useDesk();
  const video = desk.video.value;
  const { paths, width, height, startTimecode, format, metadata, warnings, error } = video;
  const facts = {
    Date: dateWithSource(video),
    File: paths.join("\n"),
    Picture: `${width}×${height}, ${Number(desk.transport.timecode.rate.toFixed(3))} frames a second`,
    "Starts at": startTimecode,
    Format: format ? storedAs(format) : "",
    Sound: format?.soundTracks.map(trackName).join("\n") ?? "",
  };
  return (
    <div class="scroller padded stack">
      {[error, ...warnings].filter(Boolean).map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      <About />
      <Facts of={[...Object.entries(facts), ...Object.entries(metadata?.fields ?? {})]} />
      <VideoRights />
      <SubtitleFiles />
      <h2 class="section">Export</h2>
      <VideoExport video={desk.id} />
      <Stages video={desk.video.value} onChange={(video) => desk.follow(video)} />
      <History />
    </div>
  );
}
