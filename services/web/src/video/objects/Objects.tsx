import { useEffect, useState } from "preact/hooks";
import { DetectorKind, Detectors } from "v1/detectors";
import { call } from "../../api/client";
import { detectorsVersion, follow } from "../../api/jobs";
import { canEdit } from "../../api/session";
import { useLoad } from "../../api/useLoad";
import { announce } from "../../detectors/teach";
import { listDetectors } from "../../search/suggestions";
import { attempt } from "../../shell/notices";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Field, submitted } from "../../ui/Field";
import { Thumb } from "../../ui/Thumb";
import { count } from "../../ui/words";
import { type Box, useDesk } from "../desk";

const MOST_VIEWS = 8;
const SIDE = 1280; // pixels

/** The frame on screen, with the box in its pixels. */
async function view(box: Box) {
  const shown = document.querySelector<HTMLVideoElement | HTMLImageElement>(".picture > :is(video, img)");
  if (!shown) throw new Error("There is no picture to draw on.");
  const bitmap = await createImageBitmap(shown);
  const scale = Math.min(SIDE / Math.max(bitmap.width, bitmap.height), 1);
  const { width, height } = { width: Math.round(bitmap.width * scale), height: Math.round(bitmap.height * scale) };
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
  const image = new Uint8Array(await (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })).arrayBuffer());
  const [x, y] = [Math.floor(box.x * width), Math.floor(box.y * height)];
  return { image, box: { x, y, width: Math.floor(box.width * width), height: Math.floor(box.height * height) } };
}

function NewObject() {
  const { box } = useDesk();
  const [name, setName] = useState("");
  const [views, setViews] = useState<Awaited<ReturnType<typeof view>>[]>([]);
  const known = useLoad(`${detectorsVersion.value}`, () => listDetectors(DetectorKind.OBJECT)).value;
  const keep = () => attempt(async () => box.value && setViews([...views, await view(box.value)]));
  const save = () =>
    attempt(async () => {
      const job = await call(Detectors.method.saveObject, { name, views: [...views, await view(box.value as Box)] });
      box.value = undefined;
      await follow(job, `Finding “${name}”`);
      announce(name, DetectorKind.OBJECT);
    });
  return (
    <form class="card padded stack" onSubmit={submitted(save)}>
      <p class="quiet small">
        Drag a box round the object, or use the arrow keys, with Shift for its size. It needs lettering or a pattern.
      </p>
      <Field label="Name of the object">
        <input
          name="object"
          required
          maxLength={200}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </Field>
      {known?.some((one) => one.name.toLowerCase() === name.trim().toLowerCase()) && (
        <p class="caution small">This will be a new version of the object of that name.</p>
      )}
      <div class="row wrap">
        <Button primary type="submit">
          Find it everywhere
        </Button>
        <Button
          disabled={views.length >= MOST_VIEWS - 1}
          title="Keep this view, and draw it from another side in another frame"
          onClick={keep}
        >
          Add another view
        </Button>
        <Button
          onClick={() => {
            box.value = undefined;
          }}
        >
          Cancel
        </Button>
      </div>
      {views.length > 0 && (
        <p class="small" role="status">
          {count(views.length, "view")} kept. Go to another frame, and draw it there.
        </p>
      )}
    </form>
  );
}

export function Objects({ shown }: { shown: boolean }) {
  const { occurrences, transport, box } = useDesk();
  useEffect(() => {
    if (!shown) box.value = undefined;
  }, [shown, box]);
  const draw = () => {
    transport.show();
    box.value = { x: 0.3, y: 0.3, width: 0.4, height: 0.4 };
  };
  return (
    <div class="scroller padded stack">
      {box.value ? (
        <NewObject />
      ) : (
        canEdit.value && (
          <div class="row">
            <Button icon="target" onClick={draw}>
              Draw a box
            </Button>
          </div>
        )
      )}
      {occurrences.value.length === 0 && !box.value && (
        <Empty icon="target" title="No saved object or event is in this video">
          <p>Stop on a painting, a logo or a product, and draw a box round it.</p>
        </Empty>
      )}
      <ul class="card list" aria-label="Appearances" hidden={occurrences.value.length === 0}>
        {occurrences.value.map(
          ({ name, kind, hit }) =>
            hit && (
              <li key={hit}>
                <button type="button" class="entry" onClick={() => transport.play(hit)}>
                  <Thumb keyframe={hit.keyframe?.name} />
                  <span class="grow">
                    <span class="title">{name}</span>
                    <span class="quiet small">
                      <span class="code">{hit.timecode}</span> · {length(hit.end - hit.start)}
                    </span>
                  </span>
                  {kind === DetectorKind.EVENT ? (
                    <span class="tag event">event</span>
                  ) : (
                    <span class="tag object">object</span>
                  )}
                </button>
              </li>
            ),
        )}
      </ul>
    </div>
  );
}
