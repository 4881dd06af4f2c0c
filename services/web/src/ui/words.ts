import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { Video } from "v1/video";

export const fileName = (path: string) => path.split("/").pop() || path;
export const nameOf = (video: Video) => video.metadata?.title || fileName(video.path) || video.metadata?.houseId || "";
/** Whether a video is a recording that is still arriving. */
export const isRunning = (video: Video) => video.recording?.state === "recording";
export const count = (number: number, thing: string) =>
  `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export function when(time?: Timestamp): string {
  return time ? timestampDate(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
}

export const timeOfDay = (time: Timestamp) => timestampDate(time).toLocaleTimeString(undefined, { hourCycle: "h23" });

/** Without letter case or accents. */
export const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const DATE_SOURCES: Record<string, string> = {
  metadata: "its transmission date",
  card: "from the camera's card",
  camera: "by the camera's clock",
  header: "from the file's header",
  modified: "only when the file was last modified",
  uploaded: "only when it was uploaded",
};

/** Returns a date in words where it is partial: "c. 1975" for 1975~, and "1970s" for 197X. */
export function spelledDate(date: string): string {
  return date
    .replace(/([\dX-]+)~/g, "c. $1")
    .replaceAll("X", "0s")
    .replace("/", " to ");
}

/** Returns a video's date for a line of facts. One that may only be that of a copy is marked. */
export function dateOf({ date, dateSource }: Video): string {
  const note = { modified: " (file modified)", uploaded: " (uploaded)" }[dateSource] ?? "";
  return spelledDate(date) + note;
}

export const dateWithSource = ({ date, dateSource }: Video) =>
  date && `${spelledDate(date)}, ${DATE_SOURCES[dateSource]}`;
