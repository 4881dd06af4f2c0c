/**
 * Moves to the server the bin that release 0.1.0 kept in the browser.
 *
 * The browser's copy goes only once the server has all of it. The new bin's id is kept in the browser, and each clip's
 * id follows from the clip. So a second try, or a second tab, fills the same bin with the same clips.
 */

import { signal } from "@preact/signals";
import { randomId } from "../api/ids";
import { useLive } from "../api/useLoad";
import { notify } from "../shell/notices";
import { count } from "../ui/words";
import { type Clip, rowOf } from "./bin";
import { changeBin, createBin, currentId, DEFAULT_NAME, inTurn, makeCurrent, refreshCurrent } from "./store";

const CLIPS_KEY = "rushes.bin";
const ID_KEY = "rushes.bin-id";
const MAX_CLIPS_IN_A_BIN = 5000;

/** How many clips are still only in this browser. */
export const clipsWaiting = signal(0);

const clipId = ({ video, start, end }: Clip) => `${video}-${Math.round(1000 * start)}-${Math.round(1000 * end)}`;

/** Returns the browser's clips as they are stored, and sees that the bin which will hold them has an id. */
function claim(): { text: string | null; clips: Clip[] } {
  const text = localStorage.getItem(CLIPS_KEY);
  const clips: Clip[] = JSON.parse(text ?? "[]");
  if (clips.length > 0 && !localStorage.getItem(ID_KEY)) localStorage.setItem(ID_KEY, randomId());
  clipsWaiting.value = clips.length;
  return { text, clips };
}

async function takeOver(): Promise<void> {
  const { text, clips } = claim();
  const firstId = localStorage.getItem(ID_KEY);
  if (clips.length === 0 || !firstId) return;
  for (let part = 0; part * MAX_CLIPS_IN_A_BIN < clips.length; part++) {
    const [id, name] = part ? [`${firstId}-${part}`, `${DEFAULT_NAME} ${part + 1}`] : [firstId, DEFAULT_NAME];
    const some = clips.slice(part * MAX_CLIPS_IN_A_BIN, (part + 1) * MAX_CLIPS_IN_A_BIN);
    await createBin(id, name);
    await changeBin(id, { add: some.map((clip) => rowOf(clip, clipId(clip))) });
  }
  if (!currentId.peek()) makeCurrent(firstId);
  if (localStorage.getItem(CLIPS_KEY) !== text) return; // A tab that runs 0.1.0 may have added more.
  localStorage.removeItem(CLIPS_KEY);
  localStorage.removeItem(ID_KEY);
  clipsWaiting.value = 0;
  notify({ text: `Your bin of ${count(clips.length, "clip")} is now kept on the server, as “${DEFAULT_NAME}”.` });
}

/** Keeps the current bin true on every page, and takes over the browser's own until that has worked. */
export function useCurrentBin(): void {
  useLive(`current bin ${currentId.value}`, refreshCurrent);
  useLive("takeover", async () => claim().clips.length > 0 && inTurn(takeOver));
}

// Tabs that open together may each make up an id. The last one written stands, long before any of them has signed in.
claim();
