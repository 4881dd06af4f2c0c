import { signal, useSignal } from "@preact/signals";
import { DetectorKind, Detectors, Job_State } from "v1/detectors";
import { guardUnsaved, onSignOut } from "../../api/session";
import { reached, startJob } from "../../detectors/jobs";
import { makeNew } from "../../detectors/teach";
import { attempt } from "../../shell/notices";
import { Button } from "../../ui/Button";
import { DraftField } from "../../ui/DraftField";
import { type Draft, discard, useDraft } from "../../ui/draft";
import { Form } from "../../ui/Form";
import { askToDiscard } from "../../ui/Unsaved";
import { nameOf } from "../../ui/words";
import { type Box, type Desk, useDesk } from "../desk";

const MAX_VIEWS = 8;
const MAX_SIDE = 1280; // pixels

interface KeptView {
  view: { image: Uint8Array<ArrayBuffer>; box: Box };
  time: string;
}

/** The views of each video's new object. They outlast its page, but are too large to be stored with its draft. */
const keptViews = signal<Record<string, KeptView[]>>({});

guardUnsaved(() => Object.values(keptViews.peek()).some((views) => views.length > 0));
onSignOut(() => {
  keptViews.value = {};
});

/** Returns the draft of the new object's name. It outlasts the box, which Escape or another panel takes away. */
export function useObjectDraft(desk: Desk): Draft {
  const subject = { title: `A new object in ${nameOf(desk.video.value)}`, page: desk.address("Objects") };
  return useDraft(desk.draftKey("Objects"), subject);
}

/** Returns the frame on screen, with the box in its pixels. */
async function viewOf(box: Box): Promise<KeptView["view"]> {
  const shown = document.querySelector<HTMLVideoElement | HTMLImageElement>(".picture > :is(video, img)");
  if (!shown) throw new Error("There is no picture to draw on.");
  const bitmap = await createImageBitmap(shown);
  const scale = Math.min(MAX_SIDE / Math.max(bitmap.width, bitmap.height), 1);
  const { width, height } = { width: Math.round(bitmap.width * scale), height: Math.round(bitmap.height * scale) };
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
  const image = new Uint8Array(await (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })).arrayBuffer());
  const [x, y] = [Math.floor(box.x * width), Math.floor(box.y * height)];
  return { image, box: { x, y, width: Math.floor(box.width * width), height: Math.floor(box.height * height) } };
}

export function NewObject({ draft }: { draft: Draft }) {
  const { id, box, transport } = useDesk();
  const problem = useSignal("");
  const name = draft.text("object");
  const kept = keptViews.value[id] ?? [];
  const keep = (views: KeptView[]) => {
    keptViews.value = { ...keptViews.peek(), [id]: views };
  };
  const close = () => {
    discard(draft.key);
    keep([]);
    box.value = undefined;
  };
  const keepView = async () => {
    const time = transport.timecode.at(transport.time.peek());
    keep([...kept, { view: await viewOf(box.peek() as Box), time }]);
  };
  // The views are checked in the first part of the job, so the form stays until that is over.
  const save = async () => {
    problem.value = "";
    const views = [...kept.map(({ view }) => view), await viewOf(box.peek() as Box)];
    const start = (mustBeNew: boolean) => startJob(Detectors.method.saveObject, { name, views, mustBeNew });
    const job = await makeNew({ kind: DetectorKind.OBJECT, name }, start);
    if (!job) return;
    await reached(job, Job_State.SCORING);
    close();
  };
  const explain = (why: string) => {
    problem.value = why;
  };
  return (
    <Form class="card padded stack" onSubmit={() => attempt(save, explain)}>
      <p class="quiet small">
        Drag a box round the object, or use the arrow keys, with Shift for its size. It needs lettering or a pattern.
      </p>
      <DraftField draft={draft} name="object" label="Name of the object" required maxLength={200} />
      {kept.length > 0 && (
        <div class="small" role="status">
          {kept.map((view, place) => (
            <p key={view} class="row">
              <span class="grow">
                View {place + 1}, at <span class="code">{view.time}</span>
              </span>
              <Button
                icon="close"
                label={`Remove view ${place + 1}`}
                onClick={() => keep(kept.filter((other) => other !== view))}
              />
            </p>
          ))}
          <p class="quiet">The box on the picture is view {kept.length + 1}. Draw it in another frame.</p>
        </div>
      )}
      {problem.value && (
        <p class="failure small" role="alert">
          {problem.value}
        </p>
      )}
      <div class="row wrap">
        <Button primary type="submit">
          Find it everywhere
        </Button>
        <Button
          disabled={kept.length >= MAX_VIEWS - 1}
          title="Keep this view, and draw it from another side in another frame"
          onClick={keepView}
        >
          Add another view
        </Button>
        <Button onClick={async () => (await askToDiscard(draft.key)) && close()}>Cancel</Button>
      </div>
    </Form>
  );
}
