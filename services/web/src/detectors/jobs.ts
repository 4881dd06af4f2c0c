/** The server's trainings and rollbacks, whoever started them. One watch follows them all. */

import type { DescMessage, DescMethod, MessageInitShape } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { Detectors, type Job, Job_State, type JobSchema } from "v1/detectors";
import { call, hasReason } from "../api/client";
import { randomId } from "../api/ids";
import { onSignOut } from "../api/session";
import { refreshPage } from "../api/useLoad";
import { count } from "../ui/words";
import { kindWord } from "./names";

const RECENT = 20;
const MAX_PAGE_SIZE = 1000;

/** The newest jobs, and any others that have not ended, by their numbers. */
export const jobs = signal<ReadonlyMap<number, Job>>(new Map());

export const isRunning = (job: Job) => job.state === Job_State.TRAINING || job.state === Job_State.SCORING;
export const runningJobs = computed(() => [...jobs.value.values()].filter(isRunning));

let hasLoaded = false;
let unanswered: { request: string; id: string } | undefined;

onSignOut(() => {
  jobs.value = new Map();
  hasLoaded = false;
  unanswered = undefined;
});

export function subjectOf({ names, kind }: Job): string {
  if (names.length > 1) return count(names.length, kindWord(kind));
  return names[0] ? `“${names[0]}”` : `some ${kindWord(kind)}s`;
}

export const failureOf = (job: Job) =>
  `Nothing has changed for ${subjectOf(job)}. ${job.error || "The job was stopped."}`;

function record(latest: Job[]): void {
  const known = jobs.peek();
  // An answer that was overtaken on its way must not bring back a job that has ended.
  const news = latest.filter((job) => job.state >= (known.get(job.number)?.state ?? 0));
  const isNewlyDone = (job: Job) => job.state === Job_State.DONE && known.get(job.number)?.state !== Job_State.DONE;
  if (hasLoaded && news.some(isNewlyDone)) setTimeout(refreshPage);
  const merged = new Map([...known, ...news.map((job) => [job.number, job] as const)]);
  jobs.value = new Map([...merged].sort(([first], [second]) => first - second));
}

/** Brings `jobs` up to date, and resolves to whether any is running. */
export async function loadJobs(signal: AbortSignal): Promise<boolean> {
  const numbers = [...jobs.peek().keys()];
  const sinceOldestRunning = Math.max(0, ...numbers) - (runningJobs.peek()[0]?.number ?? Infinity);
  const pageSize = Math.min(RECENT + Math.max(sinceOldestRunning, 0), MAX_PAGE_SIZE);
  const requests = hasLoaded ? [{ pageSize }] : [{ pageSize }, { unfinished: true }];
  const pages = await Promise.all(requests.map((request) => call(Detectors.method.listJobs, request, signal)));
  record(pages.flatMap((page) => page.jobs));
  hasLoaded = true;
  return runningJobs.peek().length > 0;
}

/** Starts a job. If the answer is lost and the same is asked again, the server knows it, and starts no second one. */
export async function startJob<I extends DescMessage>(
  method: DescMethod & { input: I; output: typeof JobSchema },
  request: MessageInitShape<I>,
): Promise<Job> {
  const asked = JSON.stringify([method.name, request]);
  if (unanswered?.request !== asked) {
    unanswered = { request: asked, id: randomId() };
  }
  try {
    const job = await call<I, typeof JobSchema>(method, { ...request, requestId: unanswered.id });
    unanswered = undefined;
    record([job]);
    return job;
  } catch (error) {
    if (!hasReason(error, "UNAVAILABLE")) unanswered = undefined;
    throw error;
  }
}

/** Resolves once a job has got as far as a state. Rejects if it fails first, or is cancelled. */
export async function reached({ number }: Job, state = Job_State.DONE): Promise<void> {
  let unsubscribe = () => {};
  const job = await new Promise<Job>((resolve) => {
    unsubscribe = jobs.subscribe((known) => {
      const latest = known.get(number);
      if (latest && latest.state >= state) resolve(latest);
    });
  });
  unsubscribe();
  if (job.state > Job_State.DONE) throw new Error(failureOf(job));
}
