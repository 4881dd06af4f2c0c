import { type Signal, useSignal } from "@preact/signals";
import { DetectorKind, Detectors, Job_State } from "v1/detectors";
import { reached, startJob } from "../../detectors/jobs";
import { makeNew } from "../../detectors/teach";
import { attempt } from "../../shell/notices";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { Form } from "../../ui/Form";
import { type Box, useDesk } from "../desk";

const MAX_VIEWS = 8;
const MAX_SIDE = 1280; // pixels

interface KeptView {
  view: { image: Uint8Array<ArrayBuffer>; box: Box };
  time: string;
}

/** What has been put into the form. It outlasts the box, which Escape or another tab takes off the picture. */
export interface ObjectDraft {
  name: string;
  kept: KeptView[];
}

export const NO_OBJECT: ObjectDraft = { name: "", kept: [] };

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

export function NewObject({ draft }: { draft: Signal<ObjectDraft> }) {
  const { box, transport } = useDesk();
  const problem = useSignal("");
  const { name, kept } = draft.value;
  const change = (changed: Partial<ObjectDraft>) => {
    draft.value = { ...draft.peek(), ...changed };
  };
  const close = () => {
    draft.value = NO_OBJECT;
    box.value = undefined;
  };
  const keepView = async () => {
    const time = transport.timecode.at(transport.time.peek());
    change({ kept: [...kept, { view: await viewOf(box.peek() as Box), time }] });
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
      <Field label="Name of the object">
        <input
          name="object"
          required
          maxLength={200}
          value={name}
          onInput={(event) => change({ name: event.currentTarget.value })}
        />
      </Field>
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
                onClick={() => change({ kept: kept.filter((other) => other !== view) })}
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
        <Button onClick={close}>Cancel</Button>
      </div>
    </Form>
  );
}
