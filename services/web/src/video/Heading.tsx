import { useState } from "preact/hooks";
import { State } from "v1/video";
import { canEdit } from "../api/session";
import { Status } from "../library/Rows";
import { AccessTags } from "../rights/words";
import { HitSteps } from "../search/HitSteps";
import { notify } from "../shell/notices";
import { lengthIn } from "../time/timecode";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { dateOf, nameOf } from "../ui/words";
import { undo } from "./actions";
import { useDesk } from "./desk";
import { SHORTCUTS } from "./keys";

async function copyLink(): Promise<void> {
  if (!navigator.clipboard) throw new Error("Copy the link from the address bar: it leads to this very frame.");
  await navigator.clipboard.writeText(location.href);
  notify({ text: "The link to this moment was copied." });
}

export function Heading() {
  const desk = useDesk();
  const [helping, setHelping] = useState(false);
  const [video, last] = [desk.video.value, desk.nextToUndo.value];
  const others = [
    ["N", "The next hit of the search; with Shift, the one before"],
    ["+ −", "Zoom, in the timeline"],
    ["Ctrl Z", "Undo"],
  ];
  return (
    <div class="heading row">
      <h1 class="clipped">{nameOf(video)}</h1>
      <span class="quiet small grow facts">
        {[video.metadata?.houseId, dateOf(video), lengthIn(video.duration)].filter(Boolean).join(" · ")}
      </span>
      <HitSteps />
      <AccessTags video={video} />
      {video.state !== State.READY && <Status video={video} />}
      {canEdit.value && (
        <Button
          icon="undo"
          label="Undo"
          title={last && `Undo: ${last.summary}`}
          disabled={!last}
          onClick={() => undo(desk)}
        />
      )}
      <Button icon="link" label="Copy a link to this moment" onClick={copyLink} />
      <Button icon="keys" label="Keyboard shortcuts" onClick={() => setHelping(true)} />
      {helping && (
        <Dialog title="Keyboard shortcuts" onClose={() => setHelping(false)}>
          <dl class="pairs">
            {[...SHORTCUTS.map(([, shown, does]) => [shown, does]), ...others].map(([shown, does]) => (
              <div key={shown}>
                <dt>
                  <kbd>{shown}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </div>
  );
}
