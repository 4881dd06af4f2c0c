/** The marks that a detector was given, with their pictures. Changes are gathered, and then trained on together. */
import { useState } from "preact/hooks";
import { type Detector, Detectors, Job_State, type Label } from "v1/detectors";
import { call, stillUrl } from "../api/client";
import { canEdit } from "../api/session";
import { useLoad } from "../api/useLoad";
import { momentUrl } from "../shell/route";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Empty";
import { Thumb } from "../ui/Thumb";
import { count } from "../ui/words";
import { reached } from "./jobs";
import type { Named } from "./names";
import { teach } from "./teach";

type Verdict = "Right" | "Wrong" | "Removed";

const PAGE_SIZE = 48;

const placeOf = ({ video, start, end }: Label) => `${video} ${start} ${end}`;
const verdictOf = (label: Label): Verdict => (label.absent ? "Wrong" : "Right");

async function loadLabels({ kind, name }: Named, wanted: number, signal: AbortSignal) {
  const labels: Label[] = [];
  let pageToken = "";
  do {
    const page = await call(Detectors.method.listLabels, { kind, name, pageSize: PAGE_SIZE, pageToken }, signal);
    labels.push(...page.labels);
    pageToken = page.nextPageToken;
  } while (pageToken && labels.length < wanted);
  return { labels, hasMore: Boolean(pageToken) };
}

function MarkCard({ label, verdict, onChange }: { label: Label; verdict: Verdict; onChange: (to: Verdict) => void }) {
  const start = Number(label.start);
  const end = label.end ? Number(label.end) : undefined;
  const choice = (to: Verdict) => ({ "aria-pressed": verdict === to, onClick: () => onChange(to) });
  return (
    <li class="card hit">
      <a href={momentUrl(label.video, start, end)} target="_blank" rel="noreferrer">
        <Thumb url={stillUrl(label.video, (start + (end ?? start)) / 2)}>
          <span class="badge">{verdict}</span>
        </Thumb>
        <span class="title small">{label.origin}</span>
      </a>
      <span class="grow" />
      {canEdit.value && (
        <div class="row tight actions">
          <Button icon="tick" label="Right" {...choice("Right")} />
          <Button icon="close" label="Wrong" {...choice("Wrong")} />
          <span class="grow" />
          <Button icon="trash" label="Remove" {...choice("Removed")} />
        </div>
      )}
    </li>
  );
}

export function MarksReview({ detector, onClose }: { detector: Detector; onClose: () => void }) {
  const [wanted, setWanted] = useState(PAGE_SIZE);
  const [changes, setChanges] = useState<ReadonlyMap<string, { label: Label; to: Verdict }>>(new Map());
  const loaded = useLoad(`${wanted} ${detector.version}`, (signal) => loadLabels(detector, wanted, signal));
  const change = (label: Label, to: Verdict) => {
    const changed = new Map(changes).set(placeOf(label), { label, to });
    if (to === verdictOf(label)) changed.delete(placeOf(label));
    setChanges(changed);
  };
  // Too few may be left to learn from. That shows in the first part of the job, so the changes stay until it is over.
  const train = async () => {
    const { removed = [], changed = [] } = Object.groupBy(changes.values(), ({ to }) =>
      to === "Removed" ? "removed" : "changed",
    );
    const job = await teach(detector, {
      labels: changed.map(({ label, to }) => ({ ...label, absent: to === "Wrong", near: false })),
      removed: removed.map(({ label }) => label),
    });
    await reached(job, Job_State.SCORING);
  };
  return (
    <Dialog
      title={`The marks of “${detector.name}”`}
      confirm={changes.size ? `Train with ${count(changes.size, "change")}` : undefined}
      onConfirm={train}
      onClose={onClose}
    >
      <Problem of={loaded} />
      {loaded.value?.labels.length === 0 && <p class="quiet">It has none yet. Search with it, and mark its hits.</p>}
      <div class="review stack" aria-busy={loaded.loading}>
        <ul class="grid dense" aria-label="Marks">
          {loaded.value?.labels.map((label) => (
            <MarkCard
              key={placeOf(label)}
              label={label}
              verdict={changes.get(placeOf(label))?.to ?? verdictOf(label)}
              onChange={(to) => change(label, to)}
            />
          ))}
        </ul>
        {loaded.value?.hasMore && (
          <div class="row middle">
            <Button onClick={() => setWanted(wanted + PAGE_SIZE)}>Show more</Button>
          </div>
        )}
      </div>
    </Dialog>
  );
}
