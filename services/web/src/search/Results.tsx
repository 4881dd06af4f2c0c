import { useState } from "preact/hooks";
import { Search } from "v1/search";
import { call } from "../api/client";
import { detectorsVersion } from "../api/jobs";
import { useLoad } from "../api/useLoad";
import { Button } from "../ui/Button";
import { Banner, Empty, Problem } from "../ui/Empty";
import { count } from "../ui/words";
import { HitCard } from "./HitCard";
import { MarkButtons } from "./Marks";
import { ask, type Question, requestOf, searchUrl } from "./question";

const PAGE = 24;
const MOST = 1000;

export function Results({ question }: { question: Question }) {
  const asked = searchUrl({ ...question, marks: [] });
  const [more, setMore] = useState({ asked, pageSize: PAGE });
  const pageSize = more.asked === asked ? more.pageSize : PAGE;
  const found = useLoad(`${searchUrl(question)} ${pageSize} ${detectorsVersion.value}`, async (signal) =>
    call(Search.method.search, { ...(await requestOf(question)), pageSize }, signal),
  );
  if (found.error) return <Problem of={found} />;
  const { hits = [], warnings = [], nextPageToken = "" } = found.value ?? {};
  return (
    <section class="stack" aria-label="Results" aria-busy={found.loading}>
      <p class="quiet small" role="status">
        {found.loading ? "Searching…" : `${nextPageToken ? "The first " : ""}${count(hits.length, "result")}`}
      </p>
      {warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {hits.length === 0 && !found.loading && (
        <Empty icon="search" title="Nothing matches">
          <p>Try other words, or fewer filters.</p>
          {!question.all && <Button onClick={() => ask({ all: "1" })}>Show the nearest anyway</Button>}
        </Empty>
      )}
      <ol class="grid">
        {hits.map((hit) => (
          <HitCard key={`${hit.videoId} ${hit.start} ${hit.end}`} hit={hit}>
            <MarkButtons hit={hit} marks={question.marks} />
          </HitCard>
        ))}
      </ol>
      {nextPageToken && pageSize < MOST && (
        <div class="row middle">
          <Button onClick={() => setMore({ asked, pageSize: Math.min(2 * pageSize, MOST) })}>Show more</Button>
        </div>
      )}
    </section>
  );
}
