/** This tab's copies of the server's bins, and the operations that change them. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { type Bin, Bins, type ChangeBinRequestSchema, GetBinRequest_View } from "v1/bins";
import { call, hasReason } from "../api/client";
import { guardUnsaved, onSignOut, session } from "../api/session";
import { stored } from "../api/stored";
import { attempt, notify } from "../shell/notices";

export type Operations = Omit<MessageInitShape<typeof ChangeBinRequestSchema>, "$typeName" | "bin">;

export const DEFAULT_NAME = "Selects";
/** A video's new title does not change a bin's revision, so even an unchanged bin is loaded again after this long. */
const MAX_AGE_MS = 30_000;

/** The id of the bin that new clips go to. It is empty until there is one. */
export const currentId = stored("current-bin", "");

const copies = signal<ReadonlyMap<string, { bin: Bin; loaded: number }>>(new Map());
let queue: Promise<unknown> = Promise.resolve();
let unanswered = 0;

export const binWith = (id: string): Bin | undefined => copies.value.get(id)?.bin;
export const currentBin = computed(() => binWith(currentId.value));
export const binUrl = (id: string) => `/bins/${id}`;

/** Keeps an answer, unless a later one has overtaken it or the user has signed out. */
function keep(bin: Bin): Bin {
  const held = copies.peek().get(bin.id)?.bin;
  if (held && held.revision > bin.revision) return held;
  if (session.peek()) copies.value = new Map(copies.peek()).set(bin.id, { bin, loaded: Date.now() });
  return bin;
}

function forget(id: string): void {
  copies.value = new Map([...copies.peek()].filter(([other]) => other !== id));
  if (currentId.peek() === id) currentId.value = "";
}

/** Brings the copy of a bin up to date. Its clips are fetched only if they may have changed. */
export async function refreshBin(id: string): Promise<Bin> {
  const copy = copies.peek().get(id);
  try {
    if (copy && Date.now() - copy.loaded < MAX_AGE_MS) {
      const { revision } = await call(Bins.method.getBin, { bin: id, view: GetBinRequest_View.BRIEF });
      if (revision === copy.bin.revision) return copy.bin;
    }
    return keep(await call(Bins.method.getBin, { bin: id }));
  } catch (error) {
    if (hasReason(error, "NOT_FOUND")) forget(id);
    throw error;
  }
}

/** Brings the current bin up to date. Resolves to nothing if there is none, or if someone has deleted it. */
export async function refreshCurrent(): Promise<Bin | undefined> {
  const name = currentBin.peek()?.name;
  try {
    return currentId.peek() ? await refreshBin(currentId.peek()) : undefined;
  } catch (error) {
    if (!hasReason(error, "NOT_FOUND")) throw error;
    if (name) notify({ text: `The bin “${name}” has been deleted. Clips that you add will start a new one.` });
    return undefined;
  }
}

export function makeCurrent(id: string): void {
  if (session.peek()) currentId.value = id;
}

/** Makes a bin, unless that id has one already. */
export async function createBin(id: string, name: string): Promise<Bin> {
  return keep(await call(Bins.method.createBin, { id, name }));
}

export async function changeBin(id: string, operations: Operations): Promise<Bin> {
  return keep(await call(Bins.method.changeBin, { ...operations, bin: id }));
}

export async function deleteBin(id: string): Promise<void> {
  await call(Bins.method.deleteBin, { bin: id });
  forget(id);
}

/** Runs the user's changes one after another, so that they reach the server in the order in which they were made. */
export function inTurn<T>(action: () => Promise<T>): Promise<T> {
  unanswered++;
  const result = queue.then(action).finally(() => unanswered--);
  queue = result.catch(() => {});
  return result;
}

/** Resolves once the server has answered every change that was made so far. */
export const changesAnswered = () => queue;

/** Makes a change that is safe to repeat. If it fails, a notice says so, and offers to try again. */
export function saving(failure: string, change: () => Promise<unknown>): Promise<boolean> {
  const run = () => inTurn(change);
  const report = (why: string) => {
    const text = `${failure} ${why}`;
    notify({ text, failed: true, action: { label: "Try again", run } });
  };
  return attempt(run, report);
}

/** Takes clips out of a bin, with a notice that can put them back where they were. */
export async function takeOut(id: string, clipIds: string[], done: string): Promise<void> {
  await changeBin(id, { remove: clipIds });
  const run = () => inTurn(() => changeBin(id, { restore: clipIds }));
  notify({ text: done, action: { label: "Undo", run } });
}

guardUnsaved(() => unanswered > 0);
onSignOut(() => {
  copies.value = new Map();
});
