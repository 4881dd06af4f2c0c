import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { Video } from "v1/video";

export const fileName = (path: string) => path.split("/").pop() || path;
export const nameOf = (video: Video) => video.metadata?.title || fileName(video.path);
export const count = (number: number, thing: string) =>
  `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export function when(time?: Timestamp): string {
  return time ? timestampDate(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
}

/** Without letter case or accents. */
export const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
