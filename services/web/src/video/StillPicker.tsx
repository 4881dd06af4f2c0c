import { useId } from "preact/hooks";
import type { Span } from "../time/spans";
import { Thumb } from "../ui/Thumb";
import { useDesk } from "./desk";

/** Chooses one of a span's own keyframes. */
export function StillPicker({ span, time, onPick }: { span: Span; time?: number; onPick: (time: number) => void }) {
  const [desk, group] = [useDesk(), useId()];
  const chosen = desk.still(span, time);
  return (
    <fieldset class="field">
      <legend>Thumbnail</legend>
      <div class="stills">
        {desk.keyframes(span).map((one) => (
          <label key={one.name}>
            <input
              type="radio"
              class="unseen"
              name={group}
              aria-label={one.timecode}
              checked={one === chosen}
              onChange={() => onPick(one.time)}
            />
            <Thumb keyframe={one.name} />
          </label>
        ))}
      </div>
    </fieldset>
  );
}
