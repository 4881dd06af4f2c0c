import { DetectorKind } from "v1/detectors";
import type { Hit } from "v1/search";
import { clamp, holds } from "../../time/spans";
import { type Box, useDesk } from "../desk";

export function placed({ x, y, width, height }: Box, across = 1, down = 1) {
  const percent = (share: number) => `${100 * share}%`;
  return {
    left: percent(x / across),
    top: percent(y / down),
    width: percent(width / across),
    height: percent(height / down),
  };
}

/** Between the two nearest that are known. */
function boxAt({ track, box }: Hit, time: number): Box | undefined {
  const before = track.findLast((one) => one.time <= time) ?? track[0];
  const after = track.find((one) => one.time > time) ?? before;
  if (!(before?.box && after?.box)) return box;
  const [from, to, share] = [
    before.box,
    after.box,
    clamp((time - before.time) / (after.time - before.time || 1), 0, 1),
  ];
  const mixed = (side: keyof Box) => from[side] + share * (to[side] - from[side]);
  return { x: mixed("x"), y: mixed("y"), width: mixed("width"), height: mixed("height") };
}

/** The boxes of the saved objects that are in the frame on screen. */
export function Sightings() {
  const { occurrences, transport, video } = useDesk();
  const objects = occurrences.value.filter(({ kind }) => kind === DetectorKind.OBJECT);
  const time = objects.length ? transport.time.value : 0;
  return (
    <>
      {objects.map(({ name, hit }) => {
        const box = hit && holds(hit, time) && boxAt(hit, time);
        return (
          box && (
            <div key={hit} class="box" style={placed(box, video.value.width, video.value.height)}>
              <span>{name}</span>
            </div>
          )
        );
      })}
    </>
  );
}
