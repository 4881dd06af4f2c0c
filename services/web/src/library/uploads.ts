/** Files on their way to the server. One that fails stays in its list, with the reason, until it is sent or dismissed. */

import { computed, signal } from "@preact/signals";
import { ProviderSchema } from "v1/enrichment";
import { IndexVideoResponseSchema, Library, Outcome } from "v1/library";
import { call, hasReason, upload } from "../api/client";
import { guardUnsaved, onSignOut } from "../api/session";
import { stored } from "../api/stored";
import { refreshPage } from "../api/useLoad";
import { notify } from "../shell/notices";
import { go } from "../shell/route";

export interface Upload {
  kind: "video" | "vocabulary";
  file: File;
  /** Those that are still to be sent. */
  subtitles: File[];
  /** Set once the video itself has arrived, so that another try sends only its subtitles. */
  videoId?: string;
  /** Who may know of the video, as that was when the file was chosen. */
  access?: typeof OPEN;
  control: AbortController;
  progress: number;
  error?: string;
}

export const SUBTITLES = /\.(srt|vtt|webvtt|ssa|ass|ttml|dfxp|itt|scc|stl|xml)$/i;

const OPEN = { embargoUntil: "", embargoExcept: [] as string[], restrictTo: [] as string[] };
/** Who may know of the videos that are uploaded from now on. */
export const uploadAccess = stored("upload-access", OPEN);

const inHand = signal<Upload[]>([]);
export const uploads = computed(() => inHand.value.filter(({ kind }) => kind === "video"));
export const vocabularyUploads = computed(() => inHand.value.filter(({ kind }) => kind === "vocabulary"));

/** Files of one kind go one at a time. */
const queues = { video: Promise.resolve(), vocabulary: Promise.resolve() };

const stem = (file: File) => file.name.replace(/\.[^.]*$/, "").toLowerCase();
export const vocabularyName = (file: File) => file.name.replace(/\.\w+(\.gz)?$/i, "");

function update({ control }: Upload, change: Partial<Upload>): void {
  inHand.value = inHand.value.map((other) => (other.control === control ? { ...other, ...change } : other));
}

export function forget({ control }: Upload): void {
  control.abort();
  inHand.value = inHand.value.filter((other) => other.control !== control);
}

/** A browser reports a file that it cannot read as a lost connection, so it is tried first. */
async function checkReadable(file: File): Promise<void> {
  if (file.size === 0) throw new Error(`${file.name} is empty. Choose it again once it has been written.`);
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Error(`${file.name} has been changed or moved since you chose it. Choose it again.`);
  }
}

export async function addSubtitles(video: string, files: File[]): Promise<void> {
  for (const file of files) {
    await checkReadable(file);
    const add = [{ name: file.name, data: new Uint8Array(await file.arrayBuffer()) }];
    await call(Library.method.changeSubtitles, { video, add });
  }
}

async function sendVideo(sending: Upload): Promise<string> {
  const { file, control } = sending;
  await checkReadable(file);
  const { embargoUntil, embargoExcept, restrictTo } = sending.access ?? OPEN;
  const query = new URLSearchParams({ name: file.name });
  if (embargoUntil) query.set("metadata.embargo_until", embargoUntil);
  for (const groups of embargoExcept) query.append("metadata.embargo_except", groups);
  for (const groups of restrictTo) query.append("metadata.restrict_to", groups);
  const path = `/uploads/video?${query}`;
  const onProgress = (progress: number) => update(sending, { progress });
  const { video, outcome, hidden } = await upload(path, file, IndexVideoResponseSchema, onProgress, control.signal);
  if (hidden) notify({ text: `${file.name} has arrived. It is restricted, so you will not see it.` });
  if (outcome !== Outcome.NEW) notify({ text: `${file.name} is in the library already.` });
  return video?.id ?? "";
}

/** Sends every subtitle file that it can, and throws the reasons for the rest. */
async function sendSubtitles(sending: Upload, videoId: string): Promise<void> {
  const reasons = new Map<File, string>();
  for (const file of sending.subtitles) {
    await addSubtitles(videoId, [file]).catch((error) => reasons.set(file, reasonFor(error, file)));
  }
  update(sending, { subtitles: [...reasons.keys()] });
  if (reasons.size > 0)
    throw new Error(["The video has arrived, but not its subtitles.", ...reasons.values()].join(" "));
}

async function sendVocabulary(sending: Upload): Promise<void> {
  const { file, control } = sending;
  await checkReadable(file);
  const path = `/uploads/vocabulary?${new URLSearchParams({ name: vocabularyName(file), file_name: file.name })}`;
  await upload(path, file, ProviderSchema, (progress) => update(sending, { progress }), control.signal);
}

function reasonFor(error: unknown, file: File): string {
  const { message } = error as Error;
  return hasReason(error, "UNAVAILABLE") ? `${file.name} did not get through. ${message}` : message;
}

async function send(sending: Upload): Promise<void> {
  if (sending.control.signal.aborted) return;
  try {
    if (sending.kind === "vocabulary") {
      await sendVocabulary(sending);
    } else {
      const videoId = sending.videoId ?? (await sendVideo(sending));
      update(sending, { videoId, progress: 1 });
      await sendSubtitles(sending, videoId);
    }
    forget(sending);
  } catch (error) {
    update(sending, { error: reasonFor(error, sending.file) });
    if (!sending.control.signal.aborted && location.pathname !== "/library") {
      const action = { label: "See why", run: () => go("/library") };
      notify({ text: `The upload of ${sending.file.name} did not finish.`, failed: true, action });
    }
  }
  refreshPage();
}

/** Sends a file, or tries again. It takes the place of any failed upload of the same name. */
export function start({ kind, file, subtitles, videoId, access }: Omit<Upload, "control" | "progress">): void {
  const sending = { kind, file, subtitles, videoId, access, control: new AbortController(), progress: 0 };
  const failed = inHand.value.findIndex((other) => other.error && other.kind === kind && other.file.name === file.name);
  inHand.value = failed < 0 ? [...inHand.value, sending] : inHand.value.with(failed, sending);
  queues[kind] = queues[kind].then(() => send(sending));
}

/**
 * Uploads videos. Each subtitle file goes with the video whose name is the longest start of its own.
 * That may be the video of a failed upload, which is then tried again with it.
 */
export function addFiles(files: File[]): void {
  const videos = files.filter((file) => !SUBTITLES.test(file.name));
  const failed = uploads.value.filter(({ error }) => error);
  const longestFirst = [...videos, ...failed.map(({ file }) => file)].toSorted(
    (a, b) => stem(b).length - stem(a).length,
  );
  const byVideo = Map.groupBy(
    files.filter((file) => SUBTITLES.test(file.name)),
    ({ name }) =>
      longestFirst.find((video) => [".", "_", "-"].some((mark) => name.toLowerCase().startsWith(stem(video) + mark))),
  );
  for (const { name } of byVideo.get(undefined) ?? []) {
    notify({ text: `${name} came without its video. Add it on that video's page, under Details.`, failed: true });
  }
  const retried = failed.map(({ file }) => file).filter((file) => byVideo.has(file));
  for (const file of [...videos, ...retried]) {
    const earlier = failed.find((other) => other.file.name === file.name);
    const byName = new Map([...(earlier?.subtitles ?? []), ...(byVideo.get(file) ?? [])].map((sub) => [sub.name, sub]));
    const videoId = earlier?.file === file ? earlier.videoId : undefined;
    start({ kind: "video", file, subtitles: [...byName.values()], videoId, access: uploadAccess.peek() });
  }
}

guardUnsaved(() => inHand.value.some(({ error }) => !error));
onSignOut(() => inHand.value.forEach(forget));
