import type { Hit } from "v1/search";
import { count, fileName } from "../ui/words";
import { hitUrl } from "./HitSteps";
import { hitKey } from "./hitList";

/** Lists the other places at which a hit's footage is used. */
export function OtherUses({ uses }: { uses: Hit[] }) {
  if (uses.length === 0) return null;
  return (
    <details class="uses">
      <summary>{count(uses.length, "other use")} of this footage</summary>
      {uses.map((use) => (
        <a key={hitKey(use)} href={hitUrl(use)} title={use.path}>
          <span class="clipped">{use.title || fileName(use.path)}</span>
          <span class="quiet">
            {use.videoDate}, at <span class="code">{use.timecode}</span>
          </span>
        </a>
      ))}
    </details>
  );
}
