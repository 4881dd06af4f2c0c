import { useId } from "preact/hooks";
import type { Span } from "../time/spans";
import { Conflict } from "../ui/DraftField";
import type { Draft } from "../ui/draft";
import { Thumb } from "../ui/Thumb";
import { type Desk, useDesk } from "./desk";

/** Returns the text by which a draft knows a thumbnail. */
export const thumbnailText = (desk: Desk, time?: number) =>
  time === undefined ? "" : desk.transport.timecode.at(time);

/** Returns the time of the thumbnail that was picked, or else of the saved one. */
export const thumbnailIn = (draft: Draft, saved?: number) => (draft.fields.thumbnail?.extra as number) ?? saved;

/** Chooses one of a span's own keyframes, as the field `thumbnail` of a draft. */
export function StillPicker({ draft, span, saved }: { draft: Draft; span: Span; saved?: number }) {
  const [desk, group] = [useDesk(), useId()];
  const chosen = desk.still(span, thumbnailIn(draft, saved));
  return (
    <>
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
                onChange={() => draft.type("thumbnail", "Thumbnail", thumbnailText(desk, one.time), one.time)}
              />
              <Thumb keyframe={one.name} />
            </label>
          ))}
        </div>
      </fieldset>
      <Conflict draft={draft} name="thumbnail" eitherOr />
    </>
  );
}
