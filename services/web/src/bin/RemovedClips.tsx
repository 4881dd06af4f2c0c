import { useState } from "preact/hooks";
import { type Bin, Bins, GetBinRequest_View } from "v1/bins";
import { call } from "../api/client";
import { useLoad } from "../api/useLoad";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Empty";
import { count } from "../ui/words";
import { ClipFacts } from "./ClipFacts";
import { changeBin, inTurn } from "./store";

function Rows({ bin }: { bin: Bin }) {
  const removed = useLoad(`removed clips ${bin.id} ${bin.revision}`, (signal) =>
    call(Bins.method.getBin, { bin: bin.id, view: GetBinRequest_View.REMOVED }, signal),
  );
  const rows = removed.value?.clips ?? [];
  const restore = (ids: string[]) => inTurn(() => changeBin(bin.id, { restore: ids }));
  return (
    <div class="stack section">
      <Problem of={removed} />
      <div class="row end" hidden={rows.length < 2}>
        <Button onClick={() => restore(rows.map(({ id }) => id))}>Put all back</Button>
      </div>
      <ul class="card list" aria-label="Clips that were taken out" hidden={rows.length === 0}>
        {rows.map((row) => (
          <li key={row.id} class="entry clip">
            <ClipFacts row={row} />
            <Button icon="undo" onClick={() => restore([row.id])}>
              Put back
            </Button>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** What anybody has taken out of a bin, long after the notice that offered Undo has gone. */
export function RemovedClips({ bin }: { bin: Bin }) {
  const [open, setOpen] = useState(false);
  return (
    <details hidden={bin.removedCount === 0} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="quiet">Taken out: {count(bin.removedCount, "clip")}</summary>
      {open && <Rows bin={bin} />}
    </details>
  );
}
