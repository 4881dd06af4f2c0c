import { Library } from "v1/library";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { ExportForm } from "../bin/ExportForm";
import { addSubtitles } from "../library/uploads";
import { notify } from "../shell/notices";
import { Button } from "../ui/Button";
import { Banner } from "../ui/Empty";
import { Field, FileButton, submitted } from "../ui/Field";
import { when } from "../ui/words";
import { undo } from "./actions";
import { useDesk } from "./desk";

const FIELDS = [
  ["title", "title", "Title"],
  ["houseId", "house_id", "House id"],
  ["transmissionDate", "transmission_date", "Transmission date"],
] as const;
const UNITS = {
  shot: "Shots",
  scene: "Scenes",
  chapter: "Chapters",
  subtitle: "Subtitles",
  speech: "Speech",
  screen: "Text on screen",
};

function About() {
  const desk = useDesk();
  const { metadata } = desk.video.value;
  // Only what was typed is sent, so that another's change to another field stands.
  const save = (form: FormData) =>
    desk.save(async () => {
      const changed = FIELDS.filter(([field]) => form.get(field) !== metadata?.[field]);
      if (!changed.length) return;
      const values = Object.fromEntries(changed.map(([field]) => [field, String(form.get(field))]));
      const updateMask = { paths: changed.map(([, path]) => path) };
      desk.video.value = await call(Library.method.updateVideo, { video: desk.id, metadata: values, updateMask });
      notify({ text: "Saved." });
    });
  const subtitle = (files: File[]) =>
    desk.save(() => addSubtitles(desk.id, files).then(() => notify({ text: "The subtitles are being read." })));
  return (
    <form class="stack" onSubmit={submitted(save)}>
      {FIELDS.map(([field, , label]) => (
        <Field key={`${field} ${metadata?.[field]}`} label={label}>
          <input
            name={field}
            {...(field === "transmissionDate" ? { type: "date" } : { type: "text" })}
            defaultValue={metadata?.[field]}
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
      <ExportForm what={(form) => ({ video: desk.id, by: String(form.get("by")) })}>
        <Field label="What">
          <select name="by">
            {Object.entries(UNITS).map(([by, name]) => (
              <option key={by} value={by}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      </ExportForm>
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
