/** Shows the jobs that are running, on every page, and says how each has ended. */
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { useEffect } from "preact/hooks";
import { Detectors, type Job, Job_State } from "v1/detectors";
import { call } from "../api/client";
import { canEdit, session } from "../api/session";
import { useLive } from "../api/useLoad";
import { searchUrl } from "../search/question";
import { notify } from "../shell/notices";
import { go } from "../shell/route";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Banner } from "../ui/Empty";
import { failureOf, isRunning, jobs, loadJobs, runningJobs, subjectOf } from "./jobs";
import { detectorQuery, keyOf, type Named } from "./names";

const FAILURE_SHOWN_MS = 24 * 3600 * 1000;

export const isFor = (job: Job, detector: Named) =>
  job.names.some((name) => keyOf({ kind: job.kind, name }) === keyOf(detector));

const isOwn = (job: Job) => job.author === session.peek()?.author;

function describe(job: Job): string {
  const doing = job.rollback ? "Changing the version of" : "Training";
  const whose = isOwn(job) ? "" : `, for ${job.author}`;
  return `${doing} ${subjectOf(job)}${whose}: ${job.heldUp || job.step.toLowerCase()}`;
}

async function cancel(job: Job): Promise<boolean> {
  const agreed = await confirmed({
    title: job.rollback ? "Stop the change of version?" : "Stop the training?",
    text: `Nothing that ${isOwn(job) ? "you" : job.author} asked for will take effect on ${subjectOf(job)}.`,
    confirm: "Stop it",
  });
  if (agreed) await call(Detectors.method.cancelJob, { number: job.number });
  return agreed;
}

function announce(job: Job): void {
  const [name, ...others] = job.names;
  const topic = `${job.author} ${job.kind} ${subjectOf(job)}`; // A person's success replaces their own failure.
  if (job.state !== Job_State.DONE) {
    notify({ topic, text: failureOf(job), failed: isOwn(job) && job.state === Job_State.FAILED });
  } else if (job.rollback || !name || others.length) {
    notify({ topic, text: `${subjectOf(job)} ${others.length ? "have" : "has"} another version in use.` });
  } else {
    const run = () => go(searchUrl({ q: detectorQuery({ kind: job.kind, name }) }));
    notify({ topic, text: `“${name}” is ready.`, action: { label: "Search with it", run } });
  }
}

/** Keeps a notice for each running job. The app has one of these. */
export function TrainingNotices() {
  useLive("jobs", loadJobs, { hurry: (anyIsRunning) => anyIsRunning });
  useEffect(() => {
    const shown = new Map<number, ReturnType<typeof notify>>();
    return jobs.subscribe((known) => {
      for (const job of known.values()) {
        if (isRunning(job)) {
          const action = canEdit.peek() ? { label: "Stop", run: () => cancel(job) } : undefined;
          const notice = shown.get(job.number) ?? notify({ text: `Job ${job.number}`, progress: 0, action });
          notice.update({ text: describe(job), progress: job.progress });
          shown.set(job.number, notice);
        } else if (shown.has(job.number)) {
          shown.get(job.number)?.close();
          shown.delete(job.number);
          announce(job);
        }
      }
    });
  }, []);
  return null;
}

/** A detector whose first training failed has no card to say so, and its maker may have closed the tab meanwhile. */
export function FailedFirstTrainings({ known }: { known: ReadonlyMap<string, unknown> }) {
  const lastJobs = new Map<string, Job>();
  for (const job of jobs.value.values()) {
    for (const name of job.names) lastJobs.set(keyOf({ kind: job.kind, name }), job);
  }
  const isRecent = ({ createTime }: Job) => createTime && Date.now() - timestampMs(createTime) < FAILURE_SHOWN_MS;
  const withoutCard = new Set([...lastJobs].filter(([key]) => !known.has(key)).map(([, job]) => job));
  const failed = [...withoutCard].filter((job) => job.state === Job_State.FAILED && isOwn(job) && isRecent(job));
  return (
    <>
      {failed.map((job) => (
        <Banner key={job.number}>
          The training of {subjectOf(job)} failed. {job.error}
        </Banner>
      ))}
    </>
  );
}

export function RunningJobs() {
  if (runningJobs.value.length === 0) return null;
  return (
    <ul class="card list" aria-label="Under way">
      {runningJobs.value.map((job) => (
        <li key={job.number} class="entry">
          <span class="grow prose">{describe(job)}</span>
          <progress value={job.progress || undefined} aria-label="Progress" />
          {canEdit.value && <Button onClick={() => cancel(job)}>Stop</Button>}
        </li>
      ))}
    </ul>
  );
}
