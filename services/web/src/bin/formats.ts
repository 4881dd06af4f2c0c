/** The export formats, and which of them will work. The server decides that, with the code that refuses an export. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { useRef } from "preact/hooks";
import { type ExportCheck, type ExportRequestSchema, Exports } from "v1/exports";
import { call } from "../api/client";
import { type Loaded, useLive } from "../api/useLoad";

export type Selection = Pick<MessageInitShape<typeof ExportRequestSchema>, "video" | "by" | "bin">;

export const FORMATS: Record<string, string> = {
  edl: "EDL (CMX 3600)",
  xml: "Final Cut XML",
  fcpxml: "FCPXML",
  aaf: "AAF",
  ale: "Avid log (ALE)",
  otio: "OpenTimelineIO",
  clips: "Cut clips (MP4)",
  csv: "CSV",
  cuesheet: "Music cue sheet (CSV)",
  rights: "Rights report (CSV)",
  vtt: "WebVTT",
  srt: "SRT",
  ebucore: "EBUCore",
  jsonld: "Web Annotation (JSON-LD)",
  turtle: "Web Annotation (Turtle)",
};

/** A check looks for every master. So it rests this many times as long as it took, unless the clips change. */
const REST_FACTOR = 20;

/** Asks which formats will work, and keeps the answer true. `revision` changes whenever the clips do. */
export function useExportCheck(selection: Selection, revision = 0): Loaded<ExportCheck> {
  const key = JSON.stringify(["export check", selection, revision]);
  const last = useRef<{ key: string; check: ExportCheck; restsUntil: number }>(undefined);
  return useLive(key, async (signal) => {
    const started = Date.now();
    if (last.current?.key === key && started < last.current.restsUntil) return last.current.check;
    const check = await call(Exports.method.checkExport, { export: selection }, signal);
    last.current = { key, check, restsUntil: Date.now() + REST_FACTOR * (Date.now() - started) };
    return check;
  });
}
