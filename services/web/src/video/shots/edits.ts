import type { Shot } from "v1/video";
import { overlap, SLACK, type Span } from "../../time/spans";
import type { Desk } from "../desk";

/** Replaces the shots between the first edge and the last with shots from each edge to the next. */
async function recut(desk: Desk, summary: string, ...edges: number[]): Promise<void> {
  const spans = edges.slice(1).map((end, place) => ({ start: edges[place] as number, end }));
  const whole: Span = { start: edges[0] as number, end: edges.at(-1) as number };
  if (spans.some(({ start, end }) => end - start < desk.transport.frame - SLACK)) {
    throw new Error("A shot must last for a frame or more.");
  }
  const idFor = ({ start, end }: Span) => desk.newIdFor(`shot ${start} ${end}`);
  await desk.change(summary, {
    put: spans.map((span) => ({ id: idFor(span), ...span, kind: { case: "shot", value: {} } })),
    remove: desk.itemsOf("shot").filter((item) => overlap(item, whole)),
  });
}

export const splitShot = (desk: Desk, shot: Shot, time: number) =>
  recut(desk, `Split the shot at ${shot.timecode}`, shot.start, time, shot.end);

export const mergeShots = (desk: Desk, first: Shot, second: Shot) =>
  recut(desk, `Removed the cut at ${second.timecode}`, first.start, second.end);

export const moveCut = (desk: Desk, first: Shot, second: Shot, time: number) =>
  recut(desk, `Moved the cut at ${second.timecode}`, first.start, time, second.end);
