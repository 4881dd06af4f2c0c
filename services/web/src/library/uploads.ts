import { signal } from "@preact/signals";
import { IndexVideoResponseSchema, Library, Outcome } from "v1/library";
import { call, upload } from "../api/client";
import { guardUnsaved, onSignOut } from "../api/session";
import { attempt, notify } from "../shell/notices";

export interface Upload {
  file: File;
  subtitles: File[];
  control: AbortController;
  progress: number;
  error?: string;
}

export const SUBTITLES = /\.(srt|vtt|webvtt|ssa|ass|ttml|dfxp|itt|scc|stl|xml)$/i;

export const uploads = signal<Upload[]>([]);
/** Rises whenever a file has arrived. */
export const arrivals = signal(0);

let queue: Promise<unknown> = Promise.resolve();

const stem = (file: File) => file.name.replace(/\.[^.]*$/, "").toLowerCase();

function update(file: File, change: Partial<Upload>): void {
  uploads.value = uploads.value.map((one) => (one.file === file ? { ...one, ...change } : one));
}

export function forget({ file, control }: Upload): void {
  control.abort();
  uploads.value = uploads.value.filter((one) => one.file !== file);
}

export async function addSubtitles(video: string, files: File[]): Promise<void> {
  for (const file of files) {
    const add = [{ name: file.name, data: new Uint8Array(await file.arrayBuffer()) }];
    await call(Library.method.changeSubtitles, { video, add });
  }
}

async function send(one: Upload): Promise<void> {
  const { file, control, subtitles } = one;
  if (control.signal.aborted) return;
  try {
    const path = `/uploads/video?${new URLSearchParams({ name: file.name })}`;
    const onProgress = (progress: number) => update(file, { progress });
    const { video, outcome } = await upload(path, file, IndexVideoResponseSchema, onProgress, control.signal);
    await attempt(() => addSubtitles(video?.id ?? "", subtitles));
    if (outcome !== Outcome.NEW) notify({ text: `${file.name} is in the library already.` });
    arrivals.value++;
    forget(one);
  } catch (error) {
    update(file, { error: (error as Error).message });
  }
}

export function start(file: File, subtitles: File[]): void {
  const one = { file, subtitles, control: new AbortController(), progress: 0 };
  uploads.value = [...uploads.value.filter((other) => other.file !== file), one];
  queue = queue.then(() => send(one));
}

/** Each subtitle file goes with the video whose name is the longest start of its own. */
export function addFiles(files: File[]): void {
  const videos = files.filter((file) => !SUBTITLES.test(file.name));
  const longestFirst = videos.toSorted((a, b) => stem(b).length - stem(a).length);
  const owned = Map.groupBy(
    files.filter((file) => SUBTITLES.test(file.name)),
    ({ name }) =>
      longestFirst.find((video) => [".", "_", "-"].some((mark) => name.toLowerCase().startsWith(stem(video) + mark))),
  );
  for (const { name } of owned.get(undefined) ?? []) {
    notify({ text: `${name} came without its video. Add it on that video's page, under Details.`, failed: true });
  }
  for (const video of videos) start(video, owned.get(video) ?? []);
}

guardUnsaved(() => uploads.value.some((one) => !one.error));
onSignOut(() => uploads.value.forEach(forget));
