/** Says who may know of a video, and what may be done with it. */
import type { Metadata, RangeRights, Rights, Video } from "v1/video";

const TAGS: Record<string, string> = { ours: "ready", licensed: "partial", restricted: "failed" };

export function describeRights({ status, holder, territories, expires, credit }: Rights): string {
  const where = territories.length > 0 && `only in ${territories.join(", ")}`;
  const parts = [status || "unknown", holder, where, expires && `until ${expires}`, credit && `credit: ${credit}`];
  return parts.filter(Boolean).join(" · ");
}

export const isEmbargoed = (metadata?: Metadata) => new Date(metadata?.embargoUntil ?? "") > new Date();

export function describeEmbargo(metadata?: Metadata): string {
  if (!metadata?.embargoUntil) return "";
  const end = new Date(metadata.embargoUntil).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  const excepted = metadata.embargoExcept.length ? `, except for ${metadata.embargoExcept.join("; ")}` : "";
  return isEmbargoed(metadata) ? `until ${end}${excepted}` : `lifted on ${end}`;
}

export function RightsTag({ of }: { of?: RangeRights }) {
  if (!of) return null;
  const lines = new Set(of.parts.flatMap(({ rights }) => (rights ? [describeRights(rights)] : [])));
  return (
    <span class={`tag ${TAGS[of.status] ?? ""}`} title={[...lines].join("\n")}>
      {of.unchecked && of.status === "unknown" ? "rights unchecked" : of.status}
    </span>
  );
}

/** Reminds those who can see a video that others cannot. */
export function AccessTags({ video: { metadata, legalHold } }: { video: Video }) {
  return (
    <>
      {isEmbargoed(metadata) && (
        <span class="tag failed" title={describeEmbargo(metadata)}>
          Embargoed
        </span>
      )}
      {Boolean(metadata?.restrictTo.length) && (
        <span class="tag partial" title={`Only for ${metadata?.restrictTo.join("; ")}`}>
          Only for some
        </span>
      )}
      {legalHold && <span class="tag">Legal hold</span>}
    </>
  );
}
