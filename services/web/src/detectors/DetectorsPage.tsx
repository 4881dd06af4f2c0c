import { useState } from "preact/hooks";
import { type Detector, DetectorKind } from "v1/detectors";
import { detectorsVersion } from "../api/jobs";
import { canEdit } from "../api/session";
import { useLoad } from "../api/useLoad";
import { listDetectors } from "../search/suggestions";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { DetectorCard } from "./DetectorCard";
import { NewDetector } from "./NewDetector";

const KINDS = [DetectorKind.CONCEPT, DetectorKind.EVENT, DetectorKind.OBJECT];

export function DetectorsPage() {
  useTitle("Detectors");
  const [making, setMaking] = useState(false);
  const found = useLoad(`${detectorsVersion.value}`, () => Promise.all(KINDS.map((kind) => listDetectors(kind, true))));
  const named = Map.groupBy(found.value?.flat() ?? [], ({ kind, name }) => `${kind} ${name.toLowerCase()}`);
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
      <Problem of={found} />
      {found.value && named.size === 0 && (
        <Empty icon="target" title="No detectors of your own yet">
          <p>
            Rushes knows some 1,300 concepts already. Teach it your studio, your titles or an activity from three
            examples.
          </p>
        </Empty>
      )}
      <ul class="stack">
        {[...named].map(([key, versions]) => (
          <DetectorCard key={key} versions={versions as [Detector]} />
        ))}
      </ul>
      {making && <NewDetector onClose={() => setMaking(false)} />}
    </div>
  );
}
