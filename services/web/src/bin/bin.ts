import type { Hit } from "v1/search";
import { stored } from "../api/stored";
import { notify } from "../shell/notices";
import { same } from "../time/spans";
import { fileName } from "../ui/words";

export interface Clip {
  video: string;
  start: number;
  end: number;
  name: string;
  note: string;
  timecode: string;
}

export const bin = stored<Clip[]>("bin", []);

export const isSame = (a: Clip, b: Clip) => a.video === b.video && same(a.start, b.start) && same(a.end, b.end);

export function clipOf(hit: Hit): Clip {
  const { videoId: video, start, end, timecode } = hit;
  const name = hit.title || fileName(hit.path);
  return { video, start, end, timecode, name, note: hit.words[0]?.text ?? "" };
}

export function remove(clip: Clip): void {
  bin.value = bin.value.filter((other) => !isSame(clip, other));
}

export function add(clip: Clip): void {
  if (!bin.value.some((other) => isSame(clip, other))) bin.value = [...bin.value, clip];
  notify({ text: `The clip at ${clip.timecode} is in the bin.` });
}
