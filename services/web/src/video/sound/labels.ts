import type { Annotation } from "v1/video";

export const SPEAKER = "speaker";
export const SOUND = "sound";

/** Returns what to call the speaker of a turn or of a line: their name, or else their id. It may be empty. */
export function speakerOf({ track, text, attributes }: Annotation): string {
  return (track === SPEAKER ? text : attributes.speaker_name) || attributes.speaker || "";
}
