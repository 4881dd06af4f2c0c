import { canEdit } from "../../api/session";
import { placeAt } from "../../time/spans";
import { moveEdge } from "../chapters/edits";
import type { Desk } from "../desk";
import { moveCut } from "../shots/edits";
import type { Track } from "./tracks";

/** What letting go of a boundary at some time does. */
export type Grip = (time: number) => unknown;

/** The boundary within `reach` seconds of a time, if the user may move it and it can be told from its neighbours. */
export function gripAt(desk: Desk, track: Track | undefined, time: number, reach: number): Grip | undefined {
  if (!canEdit.value) return undefined;
  const shots = desk.shots.value;
  const cutNear = (at: number) => {
    const place = placeAt(shots, at + reach);
    return at - (shots[place]?.start ?? 0) <= reach ? place : -1;
  };
  if (track?.name === "Shots") {
    const [before, after] = [shots[cutNear(time) - 1], shots[cutNear(time)]];
    const roomy = before && after && Math.min(before.end - before.start, after.end - after.start) > 3 * reach;
    return roomy ? (to) => moveCut(desk, before, after, to) : undefined;
  }
  for (const edge of track?.name === "Chapters" ? (["start", "end"] as const) : []) {
    const chapter = desk.chapters.value.find((one) => Math.abs(one[edge] - time) <= reach);
    if (chapter) return (to) => moveEdge(desk, chapter, edge, shots[cutNear(to)]?.start ?? to); // It snaps to a cut.
  }
  return undefined;
}
