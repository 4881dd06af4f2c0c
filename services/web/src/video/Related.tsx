import { useRef } from "preact/hooks";
import { Search } from "v1/search";
import { call } from "../api/client";
import { useLoad } from "../api/useLoad";
import { useDeletions } from "../search/deleted";
import { HitCard } from "../search/HitCard";
import { Banner, Empty, Problem } from "../ui/Empty";
import { useDesk } from "./desk";

export function Related({ shown }: { shown: boolean }) {
  const desk = useDesk();
  const { marked, timecode } = desk.transport;
  const anchor = useRef(marked ?? desk.subject);
  if (shown) anchor.current = marked ?? desk.subject;
  const { start, end } = anchor.current;
  const found = useLoad(`${start} ${end}`, (signal) =>
    call(Search.method.findLinks, { video: desk.id, start, end }, signal),
  );
  const links = found.value?.links ?? [];
  useDeletions(links.flatMap(({ hit }) => hit ?? []));
  return (
    <div class="scroller padded stack" aria-busy={found.loading}>
      <p class="quiet small">
        {found.loading ? "Looking for what is related" : "Related"} to {marked ? "what is marked" : "this chapter"},{" "}
        <span class="code">{timecode.at(start)}</span> to <span class="code">{timecode.at(end)}</span>
      </p>
      <Problem of={found} />
      {found.value?.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {found.value && links.length === 0 && (
        <Empty icon="link" title="Nothing related">
          <p>No other video was found on this story.</p>
        </Empty>
      )}
      <ul class="grid dense reasons">
        {links.map(({ hit, why }) => hit && <HitCard key={hit} hit={hit} why={why} />)}
      </ul>
    </div>
  );
}
