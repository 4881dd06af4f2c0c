import { type Change, Editing } from "v1/editing";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { add } from "../bin/bin";
import { attempt, notify } from "../shell/notices";
import { same } from "../time/spans";
import { nameOf } from "../ui/words";
import { answerTimeout, type Desk } from "./desk";

/** Takes a change back, says what it was, and offers to make it again. */
export async function takeBack(desk: Desk, choose: () => Promise<Change | undefined> | Change): Promise<void> {
  let chosen: Change | undefined; // A request that is sent again must name the same change.
  const undoing = await desk.save(async () => {
    chosen ??= await choose();
    return chosen && call(Editing.method.undoChange, { video: desk.id, number: chosen.number }, answerTimeout());
  });
  if (!undoing) notify({ text: "You have made no change here that could be taken back." });
  else if (!undoing.summary.startsWith("Undid: ")) notify({ text: `Redid: ${undoing.summary}` });
  else notify({ text: undoing.summary, action: { label: "Redo", run: () => takeBack(desk, () => undoing) } });
}

/** Takes back the user's own latest change, of whatever kind. */
export async function undo(desk: Desk): Promise<boolean> {
  const latestOwn = async () => {
    const shown = desk.nextToUndo.peek();
    await desk.catchUp();
    const latest = desk.nextToUndo.peek();
    // If answers were lost, there may be a change that the page did not know of, or `shown` may be undone already.
    return latest && latest.number > (shown?.number ?? 0n) ? latest : shown;
  };
  return canEdit.peek() && attempt(() => takeBack(desk, latestOwn));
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
