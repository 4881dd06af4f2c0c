/** The current bin, as the other pages use it. */

import { computed } from "@preact/signals";
import type { Bin, BinClip } from "v1/bins";
import type { Hit } from "v1/search";
import { randomId } from "../api/ids";
import { notify } from "../shell/notices";
import { same } from "../time/spans";
import { fileName } from "../ui/words";
import { changeBin, createBin, currentBin, DEFAULT_NAME, makeCurrent, refreshCurrent, saving, takeOut } from "./store";

export interface Clip {
  video: string;
  start: number;
  end: number;
  /** The video's title. */
  name: string;
  note: string;
  timecode: string;
}

const MAX_TITLE_LENGTH = 1000;
const MAX_NOTE_LENGTH = 10_000;

/** The clips of the current bin. */
export const bin = computed(() => currentBin.value?.clips.map(clipOfRow) ?? []);

export const isSame = (a: Clip, b: Clip) => a.video === b.video && same(a.start, b.start) && same(a.end, b.end);

export function clipOf(hit: Hit): Clip {
  const { videoId: video, start, end, timecode } = hit;
  const name = hit.title || fileName(hit.path);
  return { video, start, end, timecode, name, note: hit.words[0]?.text ?? "" };
}

export function clipOfRow({ clip, videoTitle, timecode }: BinClip): Clip {
  const { video = "", start = 0, end = 0, note = "" } = clip ?? {};
  return { video, start, end, note, timecode, name: videoTitle };
}

/** Returns a clip as the server takes it. With its title, it is taken even if its video has been deleted. */
export function rowOf({ video, start, end, name, note, timecode }: Clip, id: string) {
  const fitted = (text: string, length: number) => text.replaceAll("\0", "").slice(0, length);
  const videoTitle = fitted(name, MAX_TITLE_LENGTH) || "A video";
  return { id, timecode, videoTitle, clip: { video, start, end, note: fitted(note, MAX_NOTE_LENGTH) } };
}

const idsOf = (clip: Clip, within: Bin) =>
  within.clips.filter((row) => isSame(clip, clipOfRow(row))).map(({ id }) => id);

/** Adds a clip to the current bin, which it starts if need be. A notice tells the outcome, so it never rejects. */
export function add(clip: Clip): Promise<boolean> {
  const newBinId = randomId();
  const row = rowOf(clip, randomId().slice(0, 12));
  return saving(`The clip of ${clip.name} at ${clip.timecode} was not added to the bin.`, async () => {
    const target = (await refreshCurrent()) ?? (await createBin(newBinId, DEFAULT_NAME));
    makeCurrent(target.id);
    if (idsOf(clip, target).length === 0) await changeBin(target.id, { add: [row] });
    notify({ topic: "added to the bin", text: `The clip at ${clip.timecode} is in the bin.` });
  });
}

/** Takes a clip out of the current bin. A notice tells the outcome, so it never rejects. */
export function remove(clip: Clip): Promise<boolean> {
  const source = currentBin.peek();
  return source ? removeRows(source.id, idsOf(clip, source), clip) : Promise.resolve(true);
}

/** Takes the rows that hold a clip out of any bin. */
export function removeRows(binId: string, ids: string[], { name, timecode }: Clip): Promise<boolean> {
  const described = `The clip of ${name} at ${timecode}`;
  return saving(`${described} is still in the bin.`, () => takeOut(binId, ids, `${described} was taken out.`));
}
