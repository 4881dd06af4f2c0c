import { signal } from "@preact/signals";
import { Detectors, type Job, Job_State } from "v1/detectors";
import { notify } from "../shell/notices";
import { ApiError, call } from "./client";

/** Rises whenever a job has changed the detectors. */
export const detectorsVersion = signal(0);

const running = (job: Job) => job.state === Job_State.TRAINING || job.state === Job_State.SCORING;

/** A job outlasts a server that is restarting or busy. */
function passing(error: unknown): { jobs: Job[] } {
  if (error instanceof ApiError && ["UNAVAILABLE", "LIMIT_EXCEEDED"].includes(error.reason)) return { jobs: [] };
  throw error;
}

/** Shows a job's progress on every page until it ends. Rejects if it fails. */
export async function follow(started: Job, doing: string): Promise<void> {
  const cancel = { label: "Cancel", run: () => call(Detectors.method.cancelJob, { number: started.number }) };
  const notice = notify({ text: doing, progress: 0, action: cancel });
  let job = started;
  try {
    while (running(job)) {
      notice.update({
        text: `${doing}: ${(job.heldUp || job.step || "waiting").toLowerCase()}`,
        progress: job.progress,
      });
      await new Promise((wake) => setTimeout(wake, 400));
      const { jobs } = await call(Detectors.method.listJobs, {}).catch(passing);
      job = jobs.find((one) => one.number === started.number) ?? job;
    }
  } finally {
    notice.close();
  }
  detectorsVersion.value++;
  if (job.state !== Job_State.DONE) throw new Error(job.error || `${doing} was cancelled.`);
}
