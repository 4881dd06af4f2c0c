import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Bin, BinClip } from "v1/bins";
import type { ExportCheck } from "v1/exports";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { clipOfRow, removeRows } from "./bin";
import { ClipFacts } from "./ClipFacts";
import { changeBin, saving } from "./store";

/** Puts a clip in front of another, or at the end if `before` is empty. */
interface Move {
  clip: string;
  before: string;
}

interface RowProps {
  binId: string;
  row: BinClip;
  flags?: string[];
  /** Where a clip that is being dragged would land. */
  marker?: "before" | "after";
  onStep: (id: string, step: 1 | -1) => void;
}

function moved(rows: BinClip[], { clip, before }: Move): BinClip[] {
  const row = rows.find(({ id }) => id === clip);
  const others = rows.filter((other) => other !== row);
  const place = before ? others.findIndex(({ id }) => id === before) : others.length;
  return row && place >= 0 ? others.toSpliced(place, 0, row) : rows;
}

/** Returns what the check says of each clip, by its id. */
function flagsOf(check?: ExportCheck): Map<string, string[]> {
  const flags = new Map<string, string[]>();
  const flag = (ids: string[], text: string) => {
    for (const id of ids) flags.set(id, [...new Set([...(flags.get(id) ?? []), text])]);
  };
  for (const { cause, clipIds } of check?.leftOut ?? []) flag(clipIds, `${cause} Exports leave this clip out.`);
  for (const { cause, clipIds } of check?.formats.flatMap(({ problems }) => problems) ?? []) flag(clipIds, cause);
  return flags;
}

function Row({ binId, row, flags, marker, onStep }: RowProps) {
  // A bin may have thousands of rows, so each is drawn again only when it has changed.
  const content = useMemo(
    () => (
      <>
        <span class="grip" title="Drag to reorder">
          <Icon name="grip" />
        </span>
        <ClipFacts row={row} flags={flags} />
        <div class="row tight">
          <Button icon="up" label="Move up" onClick={() => onStep(row.id, -1)} />
          <Button icon="down" label="Move down" onClick={() => onStep(row.id, 1)} />
          <Button
            icon="close"
            label="Take out of the bin"
            onClick={() => removeRows(binId, [row.id], clipOfRow(row))}
          />
        </div>
      </>
    ),
    [row.id, row.videoTitle, row.videoDeleted, flags?.join()],
  );
  return (
    <li class={`entry clip ${marker ?? ""}`} data-id={row.id} draggable>
      {content}
    </li>
  );
}

/** A bin's clips, which can be dragged or stepped into another order. A move shows before the server has answered. */
export function ClipList({ bin, check }: { bin: Bin; check?: ExportCheck }) {
  const [unanswered, setUnanswered] = useState<Move[]>([]);
  const [drag, setDrag] = useState<Move>();
  const [announcement, announce] = useState("");
  const flags = useMemo(() => flagsOf(check), [check]);
  const rows = unanswered.reduce(moved, bin.clips);
  const shown = useRef(rows);
  shown.current = rows;

  // Moving a row in the document takes the focus from its button.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    const isLost = document.activeElement === document.body && focused instanceof HTMLElement;
    if (isLost && focused.matches(".clip button")) focused.focus();
  });

  const move = async (wanted: Move) => {
    shown.current = moved(shown.current, wanted);
    const place = shown.current.findIndex(({ id }) => id === wanted.clip);
    announce(`The clip is now number ${place + 1} of ${shown.current.length}.`);
    setUnanswered((moves) => [...moves, wanted]);
    await saving("The clip was not moved.", () => changeBin(bin.id, { move: wanted }));
    setUnanswered((moves) => moves.filter((other) => other !== wanted));
  };
  const step = (clip: string, by: 1 | -1) => {
    const place = shown.current.findIndex(({ id }) => id === clip);
    const neighbour = shown.current[place + by];
    if (neighbour) move({ clip, before: by < 0 ? neighbour.id : (shown.current[place + 2]?.id ?? "") });
  };

  const rowAt = ({ target }: DragEvent) => (target instanceof Element ? target.closest<HTMLElement>(".clip") : null);
  /** Returns the move that a drop at the pointer would make. */
  const aim = (event: DragEvent): Move | undefined => {
    const row = rowAt(event);
    if (!drag || !row) return drag;
    const { top, height } = row.getBoundingClientRect();
    const next = event.clientY < top + height / 2 ? row : (row.nextElementSibling as HTMLElement | null);
    return { clip: drag.clip, before: next?.dataset.id ?? "" };
  };
  const start = (event: DragEvent) => {
    const clip = rowAt(event)?.dataset.id;
    if (!clip) return;
    event.dataTransfer?.setData("application/x-rushes-clip", clip);
    setDrag({ clip, before: clip });
  };
  const hover = (event: DragEvent) => {
    const aimed = aim(event);
    if (aimed) event.preventDefault();
    if (aimed?.before !== drag?.before) setDrag(aimed);
  };
  const drop = (event: DragEvent) => {
    const aimed = aim(event);
    event.preventDefault();
    setDrag(undefined);
    if (aimed && aimed.before !== aimed.clip) move(aimed);
  };
  const markerOf = (row: BinClip) => {
    if (drag?.before === row.id) return "before";
    return drag?.before === "" && row === rows.at(-1) ? "after" : undefined;
  };

  return (
    <>
      <ol
        class="card list"
        aria-label="Clips"
        onDragStart={start}
        onDragEnter={hover}
        onDragOver={hover}
        onDrop={drop}
        onDragEnd={() => setDrag(undefined)}
      >
        {rows.map((row) => (
          <Row key={row.id} binId={bin.id} row={row} flags={flags.get(row.id)} marker={markerOf(row)} onStep={step} />
        ))}
      </ol>
      <p class="unseen" role="status">
        {announcement}
      </p>
    </>
  );
}
