import { DetectorKind } from "v1/detectors";
import type { Span } from "../../time/spans";
import { titleOf } from "../chapters/edits";
import type { Desk } from "../desk";

export interface Block extends Span {
  label?: string;
  keyframe?: string;
}

export interface Track {
  name: string;
  height: number;
  hue: number;
  blocks: Block[];
}

export const RULER = 22; // pixels
export const GAP = 3;

/** Runs of shots whose best concept is the same. */
function concepts(desk: Desk): Block[] {
  const runs: Block[] = [];
  for (const { start, end, concepts } of desk.shots.value) {
    const [last, label] = [runs.at(-1), concepts[0]?.name];
    if (last && last.label === label && last.end === start) last.end = end;
    else if (label) runs.push({ start, end, label });
  }
  return runs;
}

export function tracksOf(desk: Desk): Track[] {
  const block = ({ start, end }: Span, label?: string): Block => ({ start, end, label });
  const found = (wanted: DetectorKind) =>
    desk.occurrences.value.flatMap(({ kind, hit, name }) => (kind === wanted && hit ? block(hit, name) : []));
  const shots = desk.shots.value.map(({ start, end, keyframes }) => ({ start, end, keyframe: keyframes[0]?.name }));
  return [
    { name: "Chapters", height: 24, hue: 45, blocks: desk.chapters.value.map((one) => block(one, titleOf(one))) },
    {
      name: "Scenes",
      height: 16,
      hue: 85,
      blocks: desk.outline.value?.scenes.map((one) => block(one, one.keywords[0])) ?? [],
    },
    { name: "Shots", height: 40, hue: 255, blocks: shots },
    { name: "Concepts", height: 18, hue: 215, blocks: concepts(desk) },
    { name: "Events", height: 16, hue: 310, blocks: found(DetectorKind.EVENT) },
    { name: "Objects", height: 16, hue: 155, blocks: found(DetectorKind.OBJECT) },
    { name: "Cues", height: 16, hue: 20, blocks: desk.cues.value.map((one) => block(one, one.kind)) },
  ];
}

export function trackAt(tracks: Track[], y: number): Track | undefined {
  let top = RULER;
  return tracks.find(({ height }) => {
    top += height + GAP;
    return y >= RULER && y < top;
  });
}
