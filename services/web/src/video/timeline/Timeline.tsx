import { effect, untracked, useComputed } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { theme } from "../../shell/Account";
import { attempt } from "../../shell/notices";
import { holds } from "../../time/spans";
import { Button } from "../../ui/Button";
import { useDesk } from "../desk";
import { Painter } from "./painter";
import { gripAt } from "./pointing";
import { GAP, RULER, trackAt, tracksOf } from "./tracks";
import { Viewport } from "./viewport";

const REACH = 5; // pixels
const percent = (share: number) => `${100 * share}%`;

function Playhead({ view }: { view: Viewport }) {
  const { transport } = useDesk();
  const { marked, time, duration, timecode } = transport;
  const zoom = (event: KeyboardEvent) => {
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (factor && !(event.ctrlKey || event.metaKey)) view.zoom(factor, time.value);
  };
  return (
    <>
      {marked && (
        <div
          class="marked"
          style={{ left: percent(view.share(marked.start)), right: percent(1 - view.share(marked.end)) }}
        />
      )}
      <div class="playhead" style={{ translate: percent(view.share(time.value)) }} />
      <div
        class="scrubber"
        role="slider"
        tabIndex={0}
        aria-label="Playhead"
        aria-valuemin={0}
        aria-valuemax={duration}
        aria-valuenow={time.value}
        aria-valuetext={timecode.at(time.value)}
        onKeyDown={zoom}
      />
    </>
  );
}

function Zoom({ view }: { view: Viewport }) {
  const { time } = useDesk().transport;
  const room = view.duration - view.length;
  return (
    <div class="row tight zoom">
      <Button icon="minus" label="Zoom out" onClick={() => view.zoom(0.5, time.peek())} />
      <Button icon="plus" label="Zoom in" onClick={() => view.zoom(2, time.peek())} />
      <Button icon="fit" label="Show all" onClick={() => view.show(0, view.duration)} />
      <input
        class="grow"
        type="range"
        aria-label="Scroll the timeline"
        style={{ "--shown": percent(view.length / view.duration) }}
        disabled={!room}
        max={room || 1}
        step="any"
        value={view.span.value.start}
        onInput={(event) => view.show(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}

export function Timeline() {
  const desk = useDesk();
  const { transport } = desk;
  const canvas = useRef<HTMLCanvasElement>(null);
  const view = useMemo(() => new Viewport(transport.duration, 25 * transport.frame), [transport]);
  const tracks = useComputed(() => tracksOf(desk));

  useEffect(() => {
    const painter = new Painter(canvas.current as HTMLCanvasElement, transport.timecode);
    const [sizes, scheme] = [new ResizeObserver(() => painter.again()), matchMedia("(prefers-color-scheme: dark)")];
    sizes.observe(canvas.current as HTMLCanvasElement);
    scheme.onchange = () => painter.again();
    const ends = [
      effect(() => painter.paint(tracks.value, view.span.value)),
      effect(() => {
        const { duration } = transport;
        untracked(() => view.grow(duration));
      }),
      theme.subscribe(() => painter.again()),
      transport.time.subscribe((time) => untracked(() => view.reveal(time))),
      () => sizes.disconnect(),
    ];
    return () => {
      for (const end of ends) end();
    };
  }, [tracks, transport, view]);

  const under = (event: MouseEvent) => {
    const { left, top, width } = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    const [time, track] = [view.time((event.clientX - left) / width), trackAt(tracks.value, event.clientY - top)];
    return { time, track, grip: () => gripAt(desk, track, time, (REACH * view.length) / width) };
  };
  const drag = (down: PointerEvent) => {
    if (down.button) return;
    const [lanes, grip] = [down.currentTarget as HTMLElement, under(down).grip()];
    lanes.setPointerCapture(down.pointerId);
    transport.show(under(down).time);
    lanes.onpointerup = (up) => {
      lanes.onpointerup = null; // A later release, as of another button, must not move the boundary again.
      if (grip && Math.abs(up.clientX - down.clientX) > 2) attempt(() => grip(transport.time.peek()));
    };
  };
  const move = (event: PointerEvent) => {
    const [lanes, { time, track, grip }] = [event.currentTarget as HTMLElement, under(event)];
    if (lanes.hasPointerCapture(event.pointerId)) return transport.show(time);
    lanes.style.cursor = grip() ? "col-resize" : "";
    lanes.title =
      track?.blocks
        .filter((block) => holds(block, time))
        .map(({ label }) => label)
        .join(", ") ?? "";
  };
  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.show(view.time((event.deltaX || event.deltaY) / (event.currentTarget as HTMLElement).clientWidth));
    } else view.zoom(Math.exp(-event.deltaY / 300), under(event).time);
  };
  return (
    <section class="timeline" aria-label="Timeline">
      <ul class="names" style={{ paddingTop: `${RULER}px`, gap: `${GAP}px` }}>
        {tracks.value.map(({ name, height }) => (
          <li key={name} style={{ height: `${height}px` }}>
            {name}
          </li>
        ))}
      </ul>
      <div class="lanes" onPointerDown={drag} onPointerMove={move} onWheel={wheel}>
        <canvas ref={canvas} />
        <Playhead view={view} />
      </div>
      <Zoom view={view} />
    </section>
  );
}
