import { useLayoutEffect, useRef } from "preact/hooks";
import { Library } from "v1/library";
import { call } from "../api/client";
import { useLoad } from "../api/useLoad";
import { SaveSearchButton } from "../saved/SaveSearch";
import { remember, remembered, visitId } from "../shell/route";
import { Button } from "../ui/Button";
import { Banner, Empty, Problem } from "../ui/Empty";
import { count } from "../ui/words";
import { deletedVideos, useDeletions } from "./deleted";
import { Facets } from "./Facets";
import { HitCard } from "./HitCard";
import { openHit } from "./HitSteps";
import { type HitList, hitKey, hitListFor, PAGE_SIZE } from "./hitList";
import { MarkButtons } from "./Marks";
import { NEAR_MISSES, NearMisses } from "./NearMisses";
import { PictureGone } from "./picture";
import { ask, hasSameSubject, hasSubject, isRanked, type Question, searchUrl, typedWords } from "./question";
import { Records } from "./Records";

const ORDERS = { "": "Best first", newest: "Newest first", oldest: "Oldest first" };

const isWaiting = (list: HitList) => !(list.hits.value.length || list.isComplete.value || list.error.value);

/** Says how many there are of what. Near misses and the hits of deleted videos are not counted as results. */
function summary(list: HitList): string {
  const alive = list.hits.value.filter((hit) => !deletedVideos.value.has(hit.videoId));
  const matches = alive.filter((hit) => hit.match).length;
  const nearMisses = alive.length - matches;
  const results = count(matches, isRanked(list.question) ? "result" : "video");
  if (nearMisses) return `${results}, and ${nearMisses} near ${nearMisses === 1 ? "miss" : "misses"}`;
  return list.isComplete.value ? results : `The first ${results}`;
}

/** A search does not read file names, so this leads to the videos that have the words in theirs. */
function NamedSo({ words }: { words: string }) {
  const request = { filter: { name: words }, pageSize: 1 };
  const { value, loading } = useLoad(words, (signal) => call(Library.method.listVideos, request, signal));
  if (loading || !value?.totalSize) return null;
  return (
    <a class="button primary" href={searchUrl({ named: words })}>
      Show {count(value.totalSize, "video")} of that name
    </a>
  );
}

function NoMatch({ question }: { question: Question }) {
  if (!isRanked(question)) return <Empty icon="search" title="No video passes the filters" />;
  return (
    <Empty icon="search" title="Nothing matches">
      <p>Try other words, or fewer filters.</p>
      {question.q.trim() && <NamedSo key={question.q} words={question.q} />}
    </Empty>
  );
}

/** Whole videos that only pass a filter have no best. */
function SortSelect({ question }: { question: Question }) {
  const orders = isRanked(question) ? ORDERS : { "": ORDERS.newest, oldest: ORDERS.oldest };
  const chosen = question.sort in orders ? question.sort : "";
  return (
    <select aria-label="Order" value={chosen} onChange={(event) => ask({ sort: event.currentTarget.value })}>
      {Object.entries(orders).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Failure({ error, retry }: { error?: Error; retry: () => void }) {
  if (!(error instanceof PictureGone)) return <Problem of={{ error, reload: retry }} />;
  return (
    <Empty icon="picture" title="The picture of this search is gone">
      <p>{error.message}</p>
      <Button onClick={() => ask({ like: "", picture: "" })}>Go on without it</Button>
    </Empty>
  );
}

export function Results({ question }: { question: Question }) {
  const list = hitListFor(visitId(), question);
  const load = () => list.reach(remembered<number>("shown") ?? PAGE_SIZE);
  useLayoutEffect(() => void load(), [list]);
  const showMore = () => {
    remember("shown", list.hits.peek().length + PAGE_SIZE);
    return load();
  };

  // After a mark or a filter, the earlier hits stay until the new ones come, and the user's place with them.
  const waiting = isWaiting(list);
  const drawn = useRef(list);
  if (!(waiting && hasSameSubject(drawn.current.question, question))) drawn.current = list;
  const shown = drawn.current;
  const hits = shown.hits.value;
  useDeletions(hits);

  const error = list.error.value;
  const isOutdated = (typedWords.value ?? question.q).trim() !== question.q.trim();
  const returnToResults = () => {
    typedWords.value = undefined;
  };
  const cards = (areMatches: boolean) => (
    <ol class="grid">
      {hits.map(
        (hit, place) =>
          hit.match === areMatches && (
            <HitCard key={hitKey(hit)} hit={shown.shown(hit)} onOpen={() => openHit(shown, place)}>
              {hasSubject(question) && <MarkButtons hit={hit} marks={question.marks} />}
            </HitCard>
          ),
      )}
    </ol>
  );
  const isEmpty = hits.length === 0 && list.isComplete.value;
  const hasOtherUses = hits.some((hit) => hit.otherUses.length);
  return (
    <div class={isEmpty ? "stack" : "faceted"}>
      <section
        class={isOutdated ? "stack outdated" : "stack"}
        aria-label="Results"
        aria-busy={waiting}
        onPointerDown={returnToResults}
        onKeyDown={returnToResults}
      >
        <div class="row wrap small tally">
          <span class="quiet grow" role="status">
            {waiting ? "Searching…" : (hits.length > 0 || !error) && summary(list)}
            {isOutdated && `${question.q ? ` for “${question.q}”` : ""}. Press Enter to search for what you typed.`}
          </span>
          {question.all && hits.length > 0 && <Button onClick={() => ask({ all: "" })}>Hide the near misses</Button>}
          {(question.apart || hasOtherUses) && (
            <Button aria-pressed={Boolean(question.apart)} onClick={() => ask({ apart: question.apart ? "" : "1" })}>
              Show each use apart
            </Button>
          )}
          {hits.length > 0 && <SortSelect question={question} />}
          <SaveSearchButton question={question} />
        </div>
        {shown.warnings.value.map((warning) => (
          <Banner key={warning}>{warning}</Banner>
        ))}
        <Records list={shown} />
        {isEmpty && !shown.records.value && <NoMatch question={question} />}
        {hits.some((hit) => hit.match) && cards(true)}
        {hits.some((hit) => !hit.match) && (
          <>
            <h2 class="section">{NEAR_MISSES}</h2>
            {cards(false)}
          </>
        )}
        <Failure error={error} retry={load} />
        {!(waiting || error || list.isComplete.value) && (
          <div class="row middle">
            <Button onClick={showMore}>Show more</Button>
          </div>
        )}
      </section>
      {isEmpty && hasSubject(question) && !(question.all || question.teach) && <NearMisses key={list.id} list={list} />}
      <Facets counts={shown.facets.value} question={question} busy={waiting} />
    </div>
  );
}
