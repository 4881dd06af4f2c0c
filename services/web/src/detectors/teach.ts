import { DetectorKind, Detectors } from "v1/detectors";
import { all, call } from "../api/client";
import { follow } from "../api/jobs";
import { searchUrl } from "../search/question";
import { detectorQuery } from "../search/suggestions";
import { notify } from "../shell/notices";
import { go } from "../shell/route";
import { overlap } from "../time/spans";

interface Label {
  video: string;
  start: string;
  end: string;
  absent: boolean;
  near?: boolean;
}

const spanOf = ({ start, end }: Label) => ({ start: Number(start), end: Number(end || Number(start) + 0.01) });

export function announce(name: string, kind: DetectorKind): void {
  const run = () => go(searchUrl({ q: detectorQuery(kind, name) }));
  notify({ text: `“${name}” is ready.`, action: { label: "Search with it", run } });
}

/** Trains on new labels and on the detector's earlier ones, of which those that the new contradict are dropped. */
export async function teach(name: string, kind: DetectorKind, added: Label[]): Promise<void> {
  const earlier = await all(
    (paging) => call(Detectors.method.listLabels, { name, kind, ...paging }),
    (page) => page.labels,
  );
  const stands = (old: Label) =>
    !added.some((one) => one.video === old.video && one.absent !== old.absent && overlap(spanOf(one), spanOf(old)));
  const isEvent = kind === DetectorKind.EVENT;
  const labels = [...earlier.filter(stands), ...added].map(({ video, start, end, absent, near }: Label) => ({
    ...{ video, start, end, absent, near },
    name: isEvent ? { case: "event" as const, value: name } : { case: "concept" as const, value: name },
  }));
  const job = await (isEvent
    ? call(Detectors.method.trainEvents, { labels })
    : call(Detectors.method.trainConcepts, { labels }));
  await follow(job, `Training “${name}”`);
  announce(name, kind);
}
