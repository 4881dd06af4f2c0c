import type { BinClip } from "v1/bins";
import { stillUrl } from "../api/client";
import { RightsTag } from "../rights/words";
import { momentUrl } from "../shell/route";
import { length } from "../time/timecode";
import { Thumb } from "../ui/Thumb";
import { clipOfRow } from "./bin";

/** The picture and the words of a clip's row. `flags` say what an export would make of it. */
export function ClipFacts({ row, flags = [] }: { row: BinClip; flags?: string[] }) {
  const { video, start, end, name, note, timecode } = clipOfRow(row);
  return (
    <>
      {row.videoDeleted ? <Thumb icon="trash" /> : <Thumb url={stillUrl(video, (start + end) / 2)} />}
      <div class="grow">
        {row.videoDeleted ? (
          <span class="title quiet">{name}</span>
        ) : (
          <a class="title" href={momentUrl(video, start, end)} draggable={false}>
            {name}
          </a>
        )}
        <p class="quiet small">
          <span class="code">{timecode}</span> · {length(end - start)} <RightsTag of={row.rights} />
        </p>
        {row.clip?.name && <p class="small clipped">{row.clip.name}</p>}
        {note && <p class="small clipped">{note}</p>}
        {flags.map((flag) => (
          <p key={flag} class="small caution">
            {flag}
          </p>
        ))}
      </div>
    </>
  );
}
