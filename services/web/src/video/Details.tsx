import { Library } from "v1/library";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { VideoExport } from "../bin/VideoExport";
import { notify } from "../shell/notices";
import { DraftButtons, DraftField } from "../ui/DraftField";
import { useDraft } from "../ui/draft";
import { Banner } from "../ui/Empty";
import { Form } from "../ui/Form";
import { nameOf } from "../ui/words";
import { answerTimeout, useDesk } from "./desk";
import { History } from "./History";
import { Stages } from "./Stages";
import { SubtitleFiles } from "./SubtitleFiles";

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
      <DraftField {...shared} name="transmissionDate" label="Transmission date" type="date" />
      {canEdit.value && <DraftButtons draft={draft} />}
    </Form>
  );
}

export function Details() {
  const desk = useDesk();
  const { paths, width, height, startTimecode, metadata, warnings, error } = desk.video.value;
  const facts = {
    File: paths.join("\n"),
    Picture: `${width}×${height}, ${Number(desk.transport.timecode.rate.toFixed(3))} frames a second`,
    "Starts at": startTimecode,
  };
  return (
    <div class="scroller padded stack">
      {[error, ...warnings].filter(Boolean).map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      <About />
      <dl class="pairs small">
        {[...Object.entries(facts), ...Object.entries(metadata?.fields ?? {})].map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <SubtitleFiles />
      <h2 class="section">Export</h2>
      <VideoExport video={desk.id} />
      <Stages video={desk.video.value} onChange={(video) => desk.follow(video)} />
      <History />
    </div>
  );
}
