/** The ways to start a training. The server keeps everybody's marks, and guards every name. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Detector, DetectorKind, Detectors, type Job, type TeachDetectorRequestSchema } from "v1/detectors";
import { hasReason } from "../api/client";
import { notify } from "../shell/notices";
import { confirmed } from "../ui/confirm";
import { count } from "../ui/words";
import { startJob } from "./jobs";
import { kindWord, listDetectors, type Named } from "./names";

type Change = Pick<MessageInitShape<typeof TeachDetectorRequestSchema>, "labels" | "removed" | "allowMissing">;

/** Says in a few words what a version was made from. */
export function madeFrom({ kind, positives, negatives, drawn, marks, evaluation }: Detector): string {
  const corrected = marks ? `, ${count(marks, "mark")}` : "";
  if (kind === DetectorKind.OBJECT) return `${count(positives, "view")}${corrected}`;
  const unit = kind === DetectorKind.EVENT ? " clips" : ""; // A long mark is cut into several.
  return positives ? `${positives} right${unit}, ${evaluation?.wrong ?? negatives - drawn} wrong` : `words${corrected}`;
}

/** Starts to train a detector with more marks, or fewer, and all the others that it has. */
export async function teach({ kind, name }: Named, change: Change): Promise<Job> {
  const job = await startJob(Detectors.method.teachDetector, { kind, name, ...change });
  for (const text of job.warnings) notify({ text });
  return job;
}

/** Starts to make a detector afresh. If its name is in use, asks first, and resolves to nothing unless the user agrees. */
export async function makeNew(named: Named, start: (mustBeNew: boolean) => Promise<Job>): Promise<Job | undefined> {
  try {
    return await start(true);
  } catch (error) {
    if (!hasReason(error, "CONFLICT")) throw error;
  }
  const [serving] = await listDetectors(named.kind, { name: named.name });
  const origin = serving ? ` ${serving.author || "Somebody"} made it from ${madeFrom(serving)}.` : "";
  const agreed = await confirmed({
    title: `Replace the ${kindWord(named.kind)} “${serving?.name ?? named.name}”?`,
    text: `That name is in use.${origin} The new version will have none of its examples or marks. To keep them, cancel, and choose another name.`,
    confirm: "Replace it",
  });
  return agreed ? start(false) : undefined;
}
