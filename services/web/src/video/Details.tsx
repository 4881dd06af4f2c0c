import { Library } from "v1/library";
import type { Metadata, Video } from "v1/video";
import { ApiError, call } from "../api/client";
import { canEdit } from "../api/session";
import { VideoExport } from "../bin/VideoExport";
import { addSubtitles } from "../library/uploads";
import { notify } from "../shell/notices";
import { Button } from "../ui/Button";
import { Banner } from "../ui/Empty";
import { Field, FileButton, submitted } from "../ui/Field";
import { when } from "../ui/words";
import { undo } from "./actions";
import { useDesk } from "./desk";
import { Stages } from "./Stages";
import { useDraft } from "./useDraft";

const FIELDS = [
  ["title", "title", "Title"],
  ["houseId", "house_id", "House id"],
  ["transmissionDate", "transmission_date", "Transmission date"],
] as const;

function About() {
  const desk = useDesk();
  const { metadata } = desk.video.value;
  const [draft, setDraft] = useDraft<{ seen?: Metadata; typed: Record<string, string> }>(`about ${desk.id}`);
  // Only what was typed is sent, so that another's change to another field stands.
  const save = () =>
    desk.save(async () => {
      if (!draft) return;
      const [video, { seen, typed }] = [desk.id, draft];
      const updateMask = { paths: FIELDS.filter(([field]) => field in typed).map(([, path]) => path) };
      try {
        desk.video.value = await call(Library.method.updateVideo, { video, metadata: typed, updateMask, seen });
      } catch (error) {
        if (!(error instanceof ApiError && error.reason === "CONFLICT")) throw error;
        const theirs = (await call(Library.method.getVideo, { video })).metadata;
        setDraft({ seen: theirs, typed });
        const words = FIELDS.filter(([field]) => field in typed).map(([field]) => `“${theirs?.[field]}”`);
        throw new Error(`Someone has meanwhile written ${words.join(", ")}. Save again to replace that.`);
      }
      setDraft(undefined);
      notify({ text: "Saved." });
    });
  const type = (field: string, value: string) =>
    setDraft({ seen: draft?.seen ?? metadata, typed: { ...draft?.typed, [field]: value } });
  const subtitle = (files: File[]) =>
    desk.save(() => addSubtitles(desk.id, files).then(() => notify({ text: "The subtitles are being read." })));
  return (
    <form class="stack" onSubmit={submitted(save)}>
      {FIELDS.map(([field, , label]) => (
        <Field key={field} label={label}>
          <input
            name={field}
            {...(field === "transmissionDate" ? { type: "date" } : { type: "text" })}
            value={draft?.typed[field] ?? metadata?.[field]}
            onInput={(event: Event) => type(field, (event.currentTarget as HTMLInputElement).value)}
            readOnly={!canEdit.value}
          />
        </Field>
      ))}
      {canEdit.value && (
        <div class="row">
          <Button type="submit">Save</Button>
          <FileButton label="Add subtitles" multiple onFiles={subtitle} />
        </div>
      )}
    </form>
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
  const show = (video: Video) => {
    desk.video.value = video;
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
      <h2 class="section">Export</h2>
      <VideoExport video={desk.id} />
      <Stages video={desk.video.value} onChange={show} />
      <h2 class="section">History</h2>
      {desk.changes.value.length === 0 && <p class="quiet small">Nobody has edited this video.</p>}
      <ol class="stack" aria-label="History">
        {desk.changes.value.map((change) => (
          <li key={`${change.number}`} class="row small">
            <div class="grow">
              <p>{change.summary}</p>
              <p class="quiet">
                {change.author} · {when(change.time)}
              </p>
            </div>
            {change.canUndo && canEdit.value && (
              <Button icon="undo" label={`Take back: ${change.summary}`} onClick={() => undo(desk, change)} />
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}
