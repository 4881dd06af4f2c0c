import { useRef, useState } from "preact/hooks";
import { notify } from "../shell/notices";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { Form } from "../ui/Form";
import { isRunning } from "../ui/words";
import { addToBin, toShot } from "./actions";
import { useDesk } from "./desk";
import { SoundTrackSelect } from "./SoundTracks";

/** The source timecode of the frame on screen. Type another to go there. */
function Counter() {
  const { transport } = useDesk();
  const [typed, setTyped] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const leave = () => input.current?.blur(); // The arrows then step again.
  const jump = () => {
    const time = transport.timecode.timeOf(typed ?? transport.timecode.at(transport.time.value));
    if (time !== undefined && time < transport.duration) transport.show(time);
    else notify({ text: `${typed} is not a timecode of this video, which starts at ${transport.timecode.at(0)}.` });
    leave();
  };
  return (
    <Form onSubmit={jump}>
      <input
        ref={input}
        class="counter code"
        aria-label="Timecode"
        value={typed ?? transport.timecode.at(transport.time.value)}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onFocus={(event) => event.currentTarget.select()}
        onKeyDown={(event) => event.key === "Escape" && leave()}
        onBlur={() => setTyped(undefined)}
      />
    </Form>
  );
}

export function Controls() {
  const desk = useDesk();
  const { transport } = desk;
  const [speed, muted, marked] = [transport.speed.value, transport.muted.value, transport.marked];
  return (
    <div class="controls">
      <div class="row">
        <Counter />
        {speed !== 0 && speed !== 1 && <span class="tag">{speed}×</span>}
        {isRunning(desk.video.value) && (
          <Button title="Play from the end of what has arrived" onClick={() => transport.playLive()}>
            Go live
          </Button>
        )}
      </div>
      <div class="row tight">
        <Button repeats icon="first" label="Previous cut" onClick={() => toShot(desk, -1)} />
        <Button repeats icon="back" label="Back one frame" onClick={() => transport.step(-1)} />
        <Button
          primary
          icon={speed ? "pause" : "play"}
          label={speed ? "Stop" : "Play"}
          disabled={!desk.playback.value?.mediaType}
          onClick={() => transport.toggle()}
        />
        <Button repeats icon="on" label="On one frame" onClick={() => transport.step(1)} />
        <Button repeats icon="last" label="Next cut" onClick={() => toShot(desk, 1)} />
        <Button
          icon={muted ? "muted" : "sound"}
          label="Mute"
          aria-pressed={muted}
          onClick={() => {
            transport.muted.value = !muted;
          }}
        />
      </div>
      <div class="row end">
        {marked && (
          <Button title="Clear the marks" onClick={() => transport.clearMarks()}>
            {length(marked.end - marked.start)} <span aria-hidden="true">×</span>
          </Button>
        )}
        <Button title="Mark in (I)" onClick={() => transport.mark({ start: transport.time.peek() })}>
          In
        </Button>
        <Button title="Mark out (O)" onClick={() => transport.mark({ end: transport.time.peek() + transport.frame })}>
          Out
        </Button>
        <Button icon="bin" label="Add to the bin" onClick={() => addToBin(desk)} />
      </div>
      <SoundTrackSelect />
    </div>
  );
}
