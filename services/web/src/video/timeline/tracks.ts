import type { Annotation, TrackSpec } from "v1/video";
import { trackSpecs } from "../../api/tracks";
import type { Span } from "../../time/spans";
import { titleOf } from "../chapters/edits";
import type { Desk } from "../desk";
import { SOUND, speakerOf } from "../sound/labels";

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

const HUES = [310, 155, 20, 190, 110, 280]; // of the tracks of labels, in turn
const WORDS_HUE = 240;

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

const block = ({ start, end }: Span, label?: string): Block => ({ start, end, label });

/**
 * The words of each sound track have a lane, and so has music, which runs under other sounds. The sound of speech is
 * left to the lane of speakers.
 */
function lanesOf(spec: TrackSpec, annotations: Annotation[]): [string, Annotation[]][] {
  if (spec.name === "speech") {
    const bySoundTrack = [...Map.groupBy(annotations, ({ origin }) => origin)].sort(([a], [b]) =>
      a.localeCompare(b, "en", { numeric: true }),
    );
    return bySoundTrack.map(([origin, lines]) => [`${spec.title}${origin.replace("sound track", "")}`, lines]);
  }
  if (spec.name !== SOUND) return [[spec.title, annotations]];
  return [
    ["Music", annotations.filter(({ text }) => text === "music")],
    [spec.title, annotations.filter(({ text }) => !["music", "speech"].includes(text))],
  ];
}

/** Returns a lane for each track on which this video has anything, those of labels first. The picture gets the rest. */
function annotated(desk: Desk): Track[] {
  const byTrack = Map.groupBy(desk.annotations.value, (annotation) => annotation.track);
  const labels = trackSpecs.value.filter((spec) => !spec.hasWords);
  const words = trackSpecs.value.filter((spec) => spec.hasWords);
  const lanes = [...labels, ...words].flatMap((spec, place) =>
    lanesOf(spec, byTrack.get(spec.name) ?? []).map(([name, annotations]) => ({
      name,
      height: 16,
      hue: spec.hasWords ? WORDS_HUE : (HUES[place % HUES.length] as number),
      blocks: annotations.map((annotation) => block(annotation, annotation.text || speakerOf(annotation))),
    })),
  );
  return lanes.filter(({ blocks }) => blocks.length > 0);
}

export function tracksOf(desk: Desk): Track[] {
  const shots = desk.shots.value.map(({ start, end, keyframes }) => ({ start, end, keyframe: keyframes[0]?.name }));
  const gaps = desk.video.value.gaps.map((gap) => block(gap, "No picture"));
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
    ...(gaps.length ? [{ name: "Gaps", height: 16, hue: 25, blocks: gaps }] : []),
    ...annotated(desk),
  ];
}

export function trackAt(tracks: Track[], y: number): Track | undefined {
  let top = RULER;
  return tracks.find(({ height }) => {
    top += height + GAP;
    return y >= RULER && y < top;
  });
}
