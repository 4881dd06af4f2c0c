import { Library } from "v1/library";
import { type PreviewRetentionResponse_Rule, Retention } from "v1/retention";
import type { Video } from "v1/video";
import { all, call } from "../api/client";
import { session } from "../api/session";
import { refreshPage, useLive, useLoad } from "../api/useLoad";
import { notify } from "../shell/notices";
import { momentUrl, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Empty, Problem } from "../ui/Empty";
import { count, nameOf, when } from "../ui/words";

function DeletedRow({ video }: { video: Video }) {
  const name = nameOf(video);
  const restore = async () => {
    await call(Retention.method.restoreVideo, { video: video.id });
    notify({ text: `${name} is back in the library.` });
    refreshPage();
  };
  const erase = async () => {
    const text = "Its edits and history go with it, and so does any uploaded copy. This cannot be undone.";
    if (!(await confirmed({ title: `Erase ${name}?`, text, confirm: "Erase" }))) return;
    await call(Library.method.deleteVideo, { video: video.id, erase: true });
    refreshPage();
  };
  return (
    <li class="entry">
      <div class="grow">
        <span class="title">{name}</span>
        <p class="quiet small">Deleted {when(video.deleteTime)}</p>
      </div>
      <Button onClick={restore}>Restore</Button>
      {video.legalHold ? <span class="tag partial">Legal hold</span> : <Button onClick={erase}>Erase</Button>}
    </li>
  );
}

function Rule({ rule }: { rule: PreviewRetentionResponse_Rule }) {
  return (
    <li class="entry">
      <div class="grow">
        <span class="title">{rule.name}</span>
        <p class="quiet small">{rule.description}</p>
        <p class="small">
          It would now take {count(rule.count, "video")}, of {rule.hours.toFixed(1)} hours.
        </p>
        {rule.videos.map((video) => (
          <p key={video.id} class="small clipped">
            <a href={momentUrl(video.id)}>{nameOf(video)}</a>
          </p>
        ))}
      </div>
      <span class={`tag ${rule.enabled ? "ready" : ""}`}>{rule.enabled ? "Enabled" : "Not enabled"}</span>
    </li>
  );
}

export function TrashPage() {
  useTitle("Trash");
  const deleted = useLive("trash", (signal) =>
    all(
      (paging) => call(Retention.method.listDeletedVideos, paging, signal),
      (page) => page.videos,
    ),
  );
  const preview = useLoad("retention", (signal) => call(Retention.method.previewRetention, {}, signal));
  const [videos, rules] = [deleted.value ?? [], preview.value?.rules ?? []];
  return (
    <div class="page narrow">
      <h1>Trash</h1>
      <p class="quiet">A deleted video is erased after {count(session.value?.trashDays ?? 0, "day")}.</p>
      <Problem of={deleted} />
      {deleted.value?.length === 0 && <Empty icon="trash" title="The trash is empty" />}
      <ul class="card list" aria-label="Deleted videos" hidden={videos.length === 0}>
        {videos.map((video) => (
          <DeletedRow key={video.id} video={video} />
        ))}
      </ul>
      {rules.length > 0 && <h2 class="section">Retention rules</h2>}
      {!deleted.error && <Problem of={preview} />}
      <ul class="card list" aria-label="Retention rules" hidden={rules.length === 0}>
        {rules.map((rule) => (
          <Rule key={rule.name} rule={rule} />
        ))}
      </ul>
    </div>
  );
}
