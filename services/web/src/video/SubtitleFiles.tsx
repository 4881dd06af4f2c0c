import { useState } from "preact/hooks";
import { Library, type ListSubtitleFilesResponse_File as ListedFile } from "v1/library";
import { Profile } from "v1/video";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { useLive } from "../api/useLoad";
import { addSubtitles } from "../library/uploads";
import { attempt } from "../shell/notices";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Problem } from "../ui/Empty";
import { FileButton } from "../ui/Field";
import { when } from "../ui/words";
import { answerTimeout, useDesk } from "./desk";

/** A file that the server does not have yet. */
interface Unsent {
  file: File;
  /** Why it could not be sent. There is none while it is on its way. */
  failure?: string;
}

export function SubtitleFiles() {
  const desk = useDesk();
  const video = desk.id;
  const [unsent, setUnsent] = useState<Unsent[]>([]);
  const listed = useLive(`subtitles ${video}`, (signal) => call(Library.method.listSubtitleFiles, { video }, signal));
  const files = listed.value?.files;

  const note = (file: File, entry?: Unsent) =>
    setUnsent((entries) => [...entries.filter((other) => other.file.name !== file.name), ...(entry ? [entry] : [])]);
  const send = (file: File) => {
    const upload = async () => {
      await desk.save(() => addSubtitles(video, [file]));
      note(file);
    };
    note(file, { file });
    return attempt(upload, (failure) => note(file, { file, failure }));
  };
  const remove = async ({ name, beside }: ListedFile) => {
    const stays = beside && " The file itself stays beside the video, and is passed over unless it changes.";
    const text = `The words of ${name} will no longer be shown or found.${stays}`;
    if (!(await confirmed({ title: "Remove the subtitle file?", text, confirm: "Remove it" }))) return;
    const request = { video, remove: [name] };
    await desk.save((requestId) => call(Library.method.changeSubtitles, { ...request, requestId }, answerTimeout()));
  };
  return (
    <>
      <div class="row section">
        <h2 class="grow">Subtitle files</h2>
        {canEdit.value && <FileButton label="Add subtitles" multiple onFiles={(chosen) => chosen.forEach(send)} />}
      </div>
      <Problem of={listed} />
      {files?.length === 0 && unsent.length === 0 && <p class="quiet small">There are none.</p>}
      {Boolean(files?.length) && desk.video.value.profile === Profile.FAST && (
        <p class="caution small">They are not read until the video is indexed with the full profile.</p>
      )}
      <ul class="stack" aria-label="Subtitle files" hidden={!files?.length && unsent.length === 0}>
        {files?.map((file) => (
          <li key={`${file.name} ${file.beside}`} class="row small">
            <div class="grow">
              <p class="prose">{file.name}</p>
              <p class="quiet">
                {file.beside ? "Beside the video" : "Sent"} · {when(file.time)}
              </p>
              {file.problem && <p class="caution">{file.problem}</p>}
            </div>
            {canEdit.value && <Button icon="trash" label={`Remove ${file.name}`} onClick={() => remove(file)} />}
          </li>
        ))}
        {unsent.map(({ file, failure }) => (
          <li key={file.name} class="row small">
            <div class="grow">
              <p class="prose">{file.name}</p>
              <p class={failure ? "failure" : "quiet"} role="status">
                {failure ?? "It is being sent."}
              </p>
            </div>
            {failure && <Button onClick={() => send(file)}>Try again</Button>}
            {failure && <Button icon="close" label={`Give up on ${file.name}`} onClick={() => note(file)} />}
          </li>
        ))}
      </ul>
    </>
  );
}
