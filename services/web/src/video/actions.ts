import { type Change, Editing } from "v1/editing";
import { call } from "../api/client";
import { canEdit, session } from "../api/session";
import { add } from "../bin/bin";
import { notify } from "../shell/notices";
import { same } from "../time/spans";
import { nameOf } from "../ui/words";
import type { Desk } from "./desk";

/** The user's latest change that still stands. */
export function undoable(desk: Desk): Change | undefined {
  const undone = new Set(desk.changes.value.map((change) => change.undoes));
  const own = desk.changes.value.filter(({ author, canUndo }) => canUndo && author === session.value?.author);
  return canEdit.value
    ? own.find(({ number, summary }) => !undone.has(number) && !summary.startsWith("Undid: "))
    : undefined;
}

export function undo(desk: Desk, given?: Change): Promise<boolean> {
  return desk.save(async () => {
    const change = given ?? undoable(desk);
    if (change)
      notify({ text: (await call(Editing.method.undoChange, { video: desk.id, number: change.number })).summary });
  });
}

/** What is marked, or else the shot at the playhead. */
export function addToBin(desk: Desk): void {
  const span = desk.transport.marked ?? desk.shots.value[desk.shotPlace.value];
  if (!span) return;
  const { start, end } = span;
  const [name, timecode] = [nameOf(desk.video.value), desk.transport.timecode.at(start)];
  add({ video: desk.id, start, end, name, note: "", timecode });
}

export function toShot(desk: Desk, step: 1 | -1): void {
  const [shots, place] = [desk.shots.value, desk.shotPlace.value];
  const inside = step < 0 && !same(shots[place]?.start ?? 0, desk.transport.time.value);
  const shot = shots[inside ? place : place + step];
  if (shot) desk.transport.show(shot.start);
}
