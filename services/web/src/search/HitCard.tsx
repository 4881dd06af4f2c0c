import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Hit } from "v1/search";
import { add, bin, clipOf, isSame, remove } from "../bin/bin";
import { RightsTag } from "../rights/words";
import { isPlainClick } from "../shell/route";
import { lengthIn } from "../time/timecode";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Thumb } from "../ui/Thumb";
import { timeOfDay } from "../ui/words";
import { deletedVideos } from "./deleted";
import { hitUrl } from "./HitSteps";
import { OtherUses } from "./OtherUses";
import { Preview } from "./Preview";
import { searchUrl } from "./question";
import { Why } from "./Why";

interface Props {
  hit: Hit;
  /** In place of what matched. */
  why?: string;
  /** Opens it in this tab, in place of its link. */
  onOpen?: () => void;
  /** More buttons. */
  children?: ComponentChildren;
}

/** It keeps its place, so that the other hits do not move. */
function DeletedHit({ name, uses }: { name: string; uses: Hit[] }) {
  return (
    <li class="card hit deleted">
      <Thumb icon="trash" />
      <span class="title clipped quiet">{name}</span>
      <p class="why grow">This video has been deleted from the library.</p>
      <OtherUses uses={uses} />
    </li>
  );
}

/** It is rounded down, or a near miss could show 50%, which is where matches begin. */
function Score({ hit }: { hit: Hit }) {
  const percent = Math.floor(100 * Math.min(Math.max(hit.score, 0), 1) + 1e-6);
  return (
    <span
      class={`badge top right score ${hit.match ? "" : "missed"}`}
      title="How well it fits. A match has 50% or more."
    >
      <span class="bar" style={{ "--share": `${percent}%` }} />
      {percent}%
    </span>
  );
}

export function HitCard({ hit, why, onOpen, children }: Props) {
  const [previewing, setPreviewing] = useState(false);
  const clip = clipOf(hit);
  const binned = bin.value.some((other) => isSame(clip, other));
  if (deletedVideos.value.has(hit.videoId)) return <DeletedHit name={clip.name} uses={hit.otherUses} />;
  const isScored = !why && hit.sources[0] !== "filter";
  const open = (event: MouseEvent) => {
    if (!(onOpen && isPlainClick(event))) return;
    event.preventDefault();
    onOpen();
  };
  return (
    <li class="card hit">
      <a
        href={hitUrl(hit)}
        onClick={open}
        onPointerEnter={() => setPreviewing(true)}
        onPointerLeave={() => setPreviewing(false)}
        onFocus={() => setPreviewing(true)}
        onBlur={() => setPreviewing(false)}
      >
        <Thumb keyframe={hit.keyframe?.name}>
          {previewing && <Preview hit={hit} />}
          {isScored && (
            <span class="badge top">{hit.airTime ? `${hit.videoDate} ${timeOfDay(hit.airTime)}` : hit.videoDate}</span>
          )}
          {isScored && <Score hit={hit} />}
          <span class="badge code">{hit.timecode}</span>
          <span class="badge right">{lengthIn(hit.videoDuration, hit.end - hit.start)}</span>
        </Thumb>
        <span class="title clipped" title={hit.path}>
          {clip.name}
        </span>
      </a>
      <div class="grow">{why ? <p class="why">{why}</p> : <Why hit={hit} />}</div>
      <OtherUses uses={hit.otherUses} />
      <div class="row tight actions">
        {children}
        <span class="grow" />
        <RightsTag of={hit.rights} />
        {hit.keyframe && (
          <a
            class="button bare"
            href={searchUrl({ like: hit.keyframe.name })}
            aria-label="More like this"
            title="More like this"
          >
            <Icon name="alike" />
          </a>
        )}
        <Button
          icon="bin"
          label="In the bin"
          title={binned ? "Take out of the bin" : "Add to the bin"}
          aria-pressed={binned}
          onClick={() => (binned ? remove : add)(clip)}
        />
      </div>
    </li>
  );
}
