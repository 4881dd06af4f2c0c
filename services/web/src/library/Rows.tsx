import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Library } from "v1/library";
import { State, type Video } from "v1/video";
import { call } from "../api/client";
import { canEdit, isAdmin, session } from "../api/session";
import { AccessTags } from "../rights/words";
import { momentUrl } from "../shell/route";
import { lengthIn } from "../time/timecode";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Thumb } from "../ui/Thumb";
import { count, dateOf, isRunning, nameOf } from "../ui/words";
import { forget, start, type Upload } from "./uploads";

const ENDINGS: Partial<Record<State, string>> = {
  [State.PARTIAL]: "Partial",
  [State.BLOCKED]: "Blocked",
  [State.FAILED]: "Failed",
};

function Working({ doing, share }: { doing: string; share: number }) {
  return (
    <span class="working small quiet">
      {doing} {Math.round(100 * share)}%
      <progress value={share} aria-label={doing} />
    </span>
  );
}

export function Status({ video }: { video: Video }) {
  if (isRunning(video)) {
    const isArriving = video.searchable && !video.recording?.problem;
    return (
      <span class={`tag ${isArriving ? "failed" : "partial"}`}>{isArriving ? "Live" : "Waiting for its feed"}</span>
    );
  }
  if (video.state === State.INDEXING) {
    return <Working doing={video.searchable ? "Searchable, finishing" : "Indexing"} share={video.progress} />;
  }
  if (video.state === State.NO_MEDIA) return <span class="tag">No media</span>;
  const state = ENDINGS[video.state] ?? "Ready";
  return <span class={`tag ${state.toLowerCase()}`}>{state}</span>;
}

export function UploadRow({ upload }: { upload: Upload }) {
  return (
    <li class="entry">
      <Thumb icon="upload" />
      <div class="grow">
        <span class="title">{upload.file.name}</span>
        {upload.error && (
          <p class="failure small" role="alert">
            {upload.error}
          </p>
        )}
      </div>
      <div class="row">
        {upload.error ? (
          <Button onClick={() => start(upload)}>Retry</Button>
        ) : (
          <Working doing="Uploading" share={upload.progress} />
        )}
        <Button
          icon="close"
          label={upload.error ? "Dismiss the upload" : "Cancel the upload"}
          onClick={() => forget(upload)}
        />
      </div>
    </li>
  );
}

interface VideoRowProps {
  video: Video;
  onChange: () => void;
  /** What stands before the picture, such as a box to tick. */
  children?: ComponentChildren;
}

export function VideoRow({ video, onChange, children }: VideoRowProps) {
  const [deleting, setDeleting] = useState(false);
  const retry = () => call(Library.method.retryVideo, { video: video.id }).then(onChange);
  const remove = () => call(Library.method.deleteVideo, { video: video.id }).then(onChange);
  const trashDays = session.value?.trashDays;
  const facts = [
    video.metadata?.houseId,
    dateOf(video),
    video.width && lengthIn(video.duration),
    video.width && `${video.width}×${video.height}`,
  ];
  return (
    <li class="entry">
      {children}
      <Thumb keyframe={video.poster?.name} />
      <div class="grow">
        <a class="title" href={momentUrl(video.id)}>
          {nameOf(video)}
        </a>
        <p class="quiet small">{facts.filter(Boolean).join(" · ")}</p>
        {video.error && <p class={`small ${video.state === State.BLOCKED ? "caution" : "failure"}`}>{video.error}</p>}
        {video.warnings.map((warning) => (
          <p key={warning} class="caution small">
            {warning}
          </p>
        ))}
      </div>
      <div class="row">
        {video.error && canEdit.value && <Button onClick={retry}>Retry</Button>}
        <AccessTags video={video} />
        <Status video={video} />
        {isAdmin.value && <Button icon="trash" label={`Delete ${nameOf(video)}`} onClick={() => setDeleting(true)} />}
      </div>
      {deleting && (
        <Dialog
          title={`Delete ${nameOf(video)}?`}
          confirm="Delete"
          onConfirm={remove}
          onClose={() => setDeleting(false)}
        >
          <p>
            Its chapters, cards and history go with it, and so does any uploaded copy.{" "}
            {trashDays ? `You can restore it from the trash for ${count(trashDays, "day")}.` : "This cannot be undone."}
          </p>
        </Dialog>
      )}
    </li>
  );
}
