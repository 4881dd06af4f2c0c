import { useState } from "preact/hooks";
import { canEdit } from "../api/session";
import { useLive } from "../api/useLoad";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { DetectorCard } from "./DetectorCard";
import { runningJobs } from "./jobs";
import { NewDetector } from "./NewDetector";
import { loadVersions } from "./names";
import { TaughtSounds } from "./TaughtSounds";
import { FailedFirstTrainings, RunningJobs } from "./trainings";

export function DetectorsPage() {
  useTitle("Detectors");
  const [making, setMaking] = useState(false);
  const detectors = useLive("detectors", loadVersions);
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">Detectors</h1>
        {canEdit.value && (
          <Button primary icon="plus" onClick={() => setMaking(true)}>
            New detector
          </Button>
        )}
      </div>
      <Problem of={detectors} />
      <RunningJobs />
      {detectors.value && <FailedFirstTrainings known={detectors.value} />}
      {detectors.value?.size === 0 && runningJobs.value.length === 0 && (
        <Empty icon="target" title="No detectors of your own yet">
          <p>
            Rushes knows some 1,300 concepts already. Teach it your studio, your titles or an activity from three
            examples.
          </p>
        </Empty>
      )}
      <ul class="stack">
        {[...(detectors.value ?? [])].map(([key, versions]) => (
          <DetectorCard key={key} versions={versions} />
        ))}
      </ul>
      <TaughtSounds />
      {making && <NewDetector onClose={() => setMaking(false)} />}
    </div>
  );
}
