import { useEffect, useRef } from "preact/hooks";
import { clamp } from "../../time/spans";
import { type Box, useDesk } from "../desk";
import { placed } from "./Sightings";

const LEAST = 0.03; // of the picture
const STEP = 0.01;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function moved(box: Box, dx: number, dy: number): Box {
  return { ...box, x: clamp(box.x + dx, 0, 1 - box.width), y: clamp(box.y + dy, 0, 1 - box.height) };
}

function resized(box: Box, dx: number, dy: number): Box {
  return { ...box, width: clamp(box.width + dx, LEAST, 1 - box.x), height: clamp(box.height + dy, LEAST, 1 - box.y) };
}

/** Drag anywhere to draw the box, or drag its label or its corner. The arrow keys move it, and with Shift size it. */
export function BoxEditor() {
  const { box } = useDesk();
  const handle = useRef<HTMLButtonElement>(null);
  useEffect(() => handle.current?.focus(), []);
  const drag = (down: PointerEvent) => {
    const [layer, first, part] = [
      down.currentTarget as HTMLElement,
      box.peek() as Box,
      (down.target as HTMLElement).dataset.part,
    ];
    const { left, top, width, height } = layer.getBoundingClientRect();
    const at = (event: PointerEvent) =>
      [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)] as const;
    const [x0, y0] = at(down);
    layer.setPointerCapture(down.pointerId);
    layer.onpointermove = (event) => {
      const [x, y] = at(event);
      const drawn = resized(
        { x: Math.min(x, x0, 1 - LEAST), y: Math.min(y, y0, 1 - LEAST), width: 0, height: 0 },
        Math.abs(x - x0),
        Math.abs(y - y0),
      );
      box.value = part ? (part === "move" ? moved : resized)(first, x - x0, y - y0) : drawn;
    };
    layer.onlostpointercapture = () => {
      layer.onpointermove = null;
    };
  };
  const steer = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (event.key === "Escape") box.value = undefined;
    if (!(arrow && box.value)) return;
    event.preventDefault();
    box.value = (event.shiftKey ? resized : moved)(box.value, arrow[0] * STEP, arrow[1] * STEP);
  };
  const toName = () => document.querySelector<HTMLElement>("[name=object]")?.focus();
  return (
    <div class="drawing" onPointerDown={drag}>
      <div class="box" style={box.value && placed(box.value)}>
        <button
          ref={handle}
          type="button"
          data-part="move"
          aria-label="Move the box with the arrow keys, and size it with Shift. Then press Enter."
          onKeyDown={steer}
          onClick={toName}
        >
          Move
        </button>
        <i data-part="size" />
      </div>
    </div>
  );
}
