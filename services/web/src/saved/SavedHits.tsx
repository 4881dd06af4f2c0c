/** Shows a saved search's hits: the matches that it has raised, or what it finds in the whole library. */
import { useState } from "preact/hooks";
import { type SavedSearch, SavedSearches } from "v1/saved_searches";
import type { Hit } from "v1/search";
import { call } from "../api/client";
import { useLive, useLoad } from "../api/useLoad";
import { useDeletions } from "../search/deleted";
import { HitCard } from "../search/HitCard";
import { hitKey, PAGE_SIZE } from "../search/hitList";
import { Button } from "../ui/Button";
import { Banner, Empty, Problem } from "../ui/Empty";

const MAX_SHOWN = 1000; // the server's limit on a page

/** Returns how many hits to show, and what draws the control that shows more. */
function useShown() {
  const [pageSize, setPageSize] = useState(PAGE_SIZE);
  const more = (page?: { nextPageToken: string }) =>
    page?.nextPageToken && (
      <div class="row middle">
        {pageSize < MAX_SHOWN ? (
          <Button onClick={() => setPageSize(Math.min(2 * pageSize, MAX_SHOWN))}>Show more</Button>
        ) : (
          <p class="quiet">Only the first {MAX_SHOWN.toLocaleString("en")} are shown.</p>
        )}
      </div>
    );
  return [pageSize, more] as const;
}

function NoMatches({ search, includeSeen }: { search: SavedSearch; includeSeen: boolean }) {
  const hasGaps = search.uncheckedVideos > 0 || search.warnings.length > 0;
  if (hasGaps) return <Empty icon="warning" title="No match in what could be checked so far" />;
  return (
    <Empty icon="bell" title={includeSeen ? "No new video has matched yet" : "Nothing new"}>
      <p>Each video is checked as soon as it is ready.</p>
    </Empty>
  );
}

export function Matches({ search, includeSeen }: { search: SavedSearch; includeSeen: boolean }) {
  const [pageSize, more] = useShown();
  const request = { search: search.id, includeSeen, pageSize };
  const page = useLive(`${pageSize} ${search.newMatches} ${search.seenThrough}`, (signal) =>
    call(SavedSearches.method.listSavedSearchMatches, request, signal),
  );
  const matches = page.value?.matches;
  // A match that comes after these were drawn stays new.
  const markSeen = () =>
    call(SavedSearches.method.markMatchesSeen, { search: search.id, through: matches?.[0]?.number ?? 0n });
  return (
    <section class="stack" aria-label="Matches" aria-busy={page.loading}>
      {search.canChange && matches && (search.newMatches > 0 || search.warnings.length > 0) && (
        <div class="row">
          <Button primary icon="tick" onClick={markSeen}>
            Mark all as seen
          </Button>
        </div>
      )}
      <Problem of={page} />
      {matches?.length === 0 && !search.newMatches && <NoMatches search={search} includeSeen={includeSeen} />}
      <ol class="grid">
        {matches?.map(({ id, number, hit }) => (
          <HitCard key={id} hit={hit as Hit}>
            {number > search.seenThrough && <span class="tag ready">New</span>}
          </HitCard>
        ))}
      </ol>
      {more(page.value)}
    </section>
  );
}

export function WholeLibrary({ search }: { search: SavedSearch }) {
  const [pageSize, more] = useShown();
  const page = useLoad(`${pageSize}`, (signal) =>
    call(SavedSearches.method.runSavedSearch, { search: search.id, pageSize }, signal),
  );
  const hits = page.value?.hits;
  useDeletions(hits ?? []);
  return (
    <section class="stack" aria-label="Results" aria-busy={page.loading}>
      {page.value?.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      <Problem of={page} />
      {page.loading && !hits && <p class="quiet">Searching…</p>}
      {hits?.length === 0 && <Empty icon="search" title="Nothing matches" />}
      <ol class="grid">
        {hits?.map((hit) => (
          <HitCard key={hitKey(hit)} hit={hit} />
        ))}
      </ol>
      {more(page.value)}
    </section>
  );
}
