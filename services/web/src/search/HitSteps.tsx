/** Goes from hit to hit on the video page. The history entry remembers which search's hit is open. */
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { Hit } from "v1/search";
import { attempt, notify } from "../shell/notices";
import { go, remembered, route, videoPageUrl, visitId } from "../shell/route";
import { Button } from "../ui/Button";
import { isShortcut } from "../video/keys";
import { deletedVideos } from "./deleted";
import { type HitList, hitKey, hitListFor } from "./hitList";
import type { Question } from "./question";

interface OpenHit {
  list: string;
  question: Question;
  key: string;
  place: number;
}

/** Returns the address of the frame or the word that matched, with the hit's range marked. */
export const hitUrl = ({ videoId, moment, start, end }: Hit) => videoPageUrl(videoId, { t: moment, start, end });

export function openHit(list: HitList, place: number, { replace = false } = {}): void {
  const hit = list.hits.peek()[place] as Hit;
  const open: OpenHit = { list: list.id, question: list.question, key: hitKey(hit), place };
  go(hitUrl(list.shown(hit)), { replace, values: { hit: open } });
}

/** After a reload the search has been made again, and the hit may have moved. */
function placeIn(list: HitList, open: OpenHit): number {
  const place = list.hits.value.findIndex((hit) => hitKey(hit) === open.key);
  return place < 0 ? open.place : place;
}

/** Opens the next or the previous hit in place of this one, so that Back still leads to the results. */
async function step(direction: 1 | -1): Promise<void> {
  const open = remembered<OpenHit>("hit");
  if (!open) return;
  const visit = visitId();
  const list = hitListFor(open.list, open.question);
  await list.reach(open.place + 1);
  let place = placeIn(list, open);
  let hit: Hit | undefined;
  do {
    place += direction;
    await list.reach(place + 1);
    hit = list.hits.peek()[place];
  } while (hit && deletedVideos.peek().has(hit.videoId));

  if (visit !== visitId()) return;
  if (hit) openHit(list, place, { replace: true });
  else if (list.error.peek()) throw list.error.peek();
  else notify({ text: `This is the ${direction > 0 ? "last" : "first"} hit.` });
}

function press(event: KeyboardEvent): void {
  if (event.key.toLowerCase() !== "n" || event.ctrlKey || event.metaKey || !isShortcut(event)) return;
  event.preventDefault();
  if (!event.repeat) attempt(() => step(event.shiftKey ? -1 : 1));
}

export function HitSteps() {
  const open = route.value && remembered<OpenHit>("hit");
  const list = open && hitListFor(open.list, open.question);
  useEffect(() => void (open && list?.reach(open.place + 1)), [list]);
  useLayoutEffect(() => {
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  if (!(open && list)) return null;

  const place = placeIn(list, open);
  const known = list.hits.value.length;
  const isComplete = list.isComplete.value;
  return (
    <fieldset class="row tight steps" aria-label="Hits">
      <Button icon="search" label="Back to the results" onClick={() => history.back()} />
      <Button
        repeats
        icon="back"
        label="Previous hit"
        title="Previous hit (Shift N)"
        disabled={place === 0}
        onClick={() => step(-1)}
      />
      <span class="small" role="status">
        {list.hits.value[place]?.match === false ? "Near miss" : "Hit"} {place + 1}
        {known > place && ` of ${known}${isComplete ? "" : "+"}`}
      </span>
      <Button
        repeats
        icon="on"
        label="Next hit"
        title="Next hit (N)"
        disabled={isComplete && place + 1 >= known}
        onClick={() => step(1)}
      />
    </fieldset>
  );
}
