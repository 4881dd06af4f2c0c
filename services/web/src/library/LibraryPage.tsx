import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Library, SortBy } from "v1/library";
import { State } from "v1/video";
import { call } from "../api/client";
import { canEdit, isAdmin, onSignOut } from "../api/session";
import { useLive } from "../api/useLoad";
import { AccessFields, accessOf } from "../rights/fields";
import { DatesAndFolder } from "../search/DatesAndFolder";
import { route, useParams, useTitle } from "../shell/route";
import { clamp } from "../time/spans";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Empty, Problem } from "../ui/Empty";
import { FileButton } from "../ui/Field";
import { Icon } from "../ui/Icon";
import { useDrop } from "../ui/useDrop";
import { count } from "../ui/words";
import { ChoiceBox, ChoiceButtons, useChoice } from "./Choice";
import { ImportTable } from "./ImportTable";
import { UploadRow, VideoRow } from "./Rows";
import { addFiles, uploadAccess, uploads } from "./uploads";
import { Vocabularies } from "./Vocabularies";

const STATES: Record<string, { text: string; states?: State[]; lacks?: string[] }> = {
  "": { text: "all videos", states: [] },
  indexing: { text: "those being indexed", states: [State.INDEXING] },
  blocked: { text: "the blocked", states: [State.BLOCKED] },
  failed: { text: "the failed", states: [State.FAILED] },
  damaged: { text: "the damaged", states: [State.PARTIAL] },
  "no-media": { text: "records with no media", lacks: ["media"] },
  "no-transcript": { text: "those with no transcript", lacks: ["transcript"] },
  "no-master": { text: "those whose master is away", lacks: ["master"] },
  "no-date": { text: "those with no date", lacks: ["date"] },
  "no-stage": { text: "those with a failed stage", lacks: ["stage"] },
};
const ORDERS: Record<string, { text: string; sortBy: SortBy; descending: boolean }> = {
  "-added": { text: "Last added first", sortBy: SortBy.ADDED, descending: true },
  added: { text: "First added first", sortBy: SortBy.ADDED, descending: false },
  "-date": { text: "Latest date first", sortBy: SortBy.DATE, descending: true },
  date: { text: "Earliest date first", sortBy: SortBy.DATE, descending: false },
  name: { text: "Name, A to Z", sortBy: SortBy.NAME, descending: false },
  "-name": { text: "Name, Z to A", sortBy: SortBy.NAME, descending: true },
  "-duration": { text: "Longest first", sortBy: SortBy.DURATION, descending: true },
  duration: { text: "Shortest first", sortBy: SortBy.DURATION, descending: false },
};
const ADMIN_PAGES = ["Trash", "Audit", "Tokens", "Webhooks"];
const NO_FILTER = { name: "", words: "", state: "", from: "", to: "", folder: "" };
const PAGE_SIZE = 50;
const LARGE_LIBRARY = 50_000; // videos
const TYPING_MILLISECONDS = 150; // A name is looked for in every video, so it waits for the next letter.
const MAX_PAGE = 10_000_000;

/** The address at which the user last left the library. The header leads back there. */
export const libraryAddress = signal("/library");
onSignOut(() => {
  libraryAddress.value = "/library";
});

function options(choices: Record<string, { text: string }>) {
  return Object.entries(choices).map(([value, { text }]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

function Pages({ page, last, onChange }: { page: number; last: number; onChange: (page: number) => void }) {
  if (last === 1) return null;
  return (
    <div class="row middle">
      <Button icon="first" label="First page" disabled={page === 1} onClick={() => onChange(1)} />
      <Button icon="back" label="Previous page" disabled={page === 1} onClick={() => onChange(page - 1)} />
      <span>
        Page {page.toLocaleString("en")} of {last.toLocaleString("en")}
      </span>
      <Button icon="on" label="Next page" disabled={page >= last} onClick={() => onChange(page + 1)} />
      <Button icon="last" label="Last page" disabled={page >= last} onClick={() => onChange(last)} />
    </div>
  );
}

function Dropzone() {
  const [restricting, setRestricting] = useState(false);
  const access = uploadAccess.value;
  const hiddenBy = [access.embargoUntil && "embargoed", ...access.restrictTo.map((groups) => `only for ${groups}`)];
  const summary = hiddenBy.filter(Boolean).join(", and ");
  const save = (form: FormData) => {
    uploadAccess.value = accessOf(form);
  };
  return (
    <div class={`dropzone ${useDrop(addFiles) ? "dropping" : ""}`}>
      <Icon name="upload" />
      <p class="grow">
        Drop videos and photos here, with their subtitle files.{summary && <b> They will be {summary}.</b>}
      </p>
      <Button onClick={() => setRestricting(true)}>Restrict uploads</Button>
      {restricting && (
        <Dialog
          title="Who may know of what you upload"
          confirm="Set"
          onConfirm={save}
          onClose={() => setRestricting(false)}
        >
          <AccessFields of={access} />
        </Dialog>
      )}
      <FileButton kind="primary" label="Choose files" multiple onFiles={addFiles} />
    </div>
  );
}

export function LibraryPage() {
  useTitle("Library");
  const [params, change] = useParams({ ...NO_FILTER, sort: "-added", page: "1" });
  const { name, words, state, from, to, folder, sort } = params;
  const page = clamp(Math.floor(Number(params.page)) || 1, 1, MAX_PAGE);
  const request = {
    filter: { name, words, folder, fromDate: from, toDate: to, lacks: STATES[state]?.lacks },
    states: STATES[state]?.states,
    sortBy: ORDERS[sort]?.sortBy,
    descending: ORDERS[sort]?.descending,
    pageSize: PAGE_SIZE,
    skip: (page - 1) * PAGE_SIZE,
  };
  const lastName = useRef(name);
  // In a very large library, counting takes longer than a page does, so it is then asked for apart.
  const isLarge = useRef(false);
  const load = async (signal: AbortSignal) => {
    const isBeingTyped = name !== lastName.current;
    lastName.current = name;
    if (isBeingTyped) await new Promise((wake) => setTimeout(wake, TYPING_MILLISECONDS));
    const loaded = await call(Library.method.listVideos, { ...request, withoutTotal: isLarge.current }, signal);
    isLarge.current ||= (loaded.totalSize ?? 0) > LARGE_LIBRARY;
    return loaded;
  };
  const listed = useLive(JSON.stringify(request), load, {
    hurry: ({ videos }) => videos.some((video) => video.state === State.INDEXING),
  });
  const answer = listed.error ? undefined : listed.value; // The rows of another filter would mislead.
  const { videos = [] } = answer ?? {};
  const toCount = answer && answer.totalSize === undefined && { filter: request.filter, states: request.states };
  const counted = useLive(JSON.stringify([toCount]), async (signal) =>
    toCount ? call(Library.method.listVideos, { ...toCount, pageSize: 1 }, signal) : undefined,
  );
  const knownTotal = answer?.totalSize ?? (toCount && !counted.loading ? counted.value?.totalSize : undefined);
  const totalSize = knownTotal ?? (videos.length && request.skip + videos.length + 1);
  const lastPage = Math.max(Math.ceil(totalSize / PAGE_SIZE), 1);

  const isPastTheEnd = knownTotal !== undefined && !listed.loading && page > lastPage;
  useLayoutEffect(() => {
    if (isPastTheEnd) change({ page: String(lastPage) });
    libraryAddress.value = location.pathname + location.search;
  }, [isPastTheEnd, route.value]);

  const choice = useChoice();
  const refine = (changed: Partial<typeof params>) => change({ ...changed, page: "1" });
  const isFiltered = Boolean(name || words || state || from || to || folder);
  const none = videos.length + uploads.value.length === 0;
  return (
    <div class="page narrow">
      <div class="row wrap">
        <h1>Library</h1>
        <span class="quiet grow" role="status">
          {knownTotal !== undefined && `${count(totalSize, "video")}${isFiltered ? " found" : ""}`}
        </span>
        <input
          type="search"
          aria-label="Find by name"
          placeholder="Title, house id or file"
          maxLength={1000}
          value={name}
          onInput={(event) => refine({ name: event.currentTarget.value })}
        />
        <select aria-label="Sort" value={sort} onChange={(event) => refine({ sort: event.currentTarget.value })}>
          {options(ORDERS)}
        </select>
      </div>
      <fieldset class="filters" aria-label="Filters">
        <span>
          Show
          <select
            aria-label="State"
            class={state ? "set" : ""}
            value={state}
            onChange={(event) => refine({ state: event.currentTarget.value })}
          >
            {options(STATES)}
          </select>
        </span>
        {words && <span>with the words “{words}”</span>}
        <DatesAndFolder values={params} onChange={refine} />
        {isFiltered && <Button icon="close" label="Clear the filters" onClick={() => refine(NO_FILTER)} />}
      </fieldset>
      {canEdit.value && <Dropzone />}
      <div class="row wrap">
        {canEdit.value && (knownTotal !== undefined || !toCount) && (
          <ChoiceButtons choice={choice} request={request} total={totalSize} onChange={listed.refresh} />
        )}
        <span class="grow" />
        {canEdit.value && <ImportTable />}
        <a class="button" href="/report">
          Report
        </a>
        {isAdmin.value &&
          ADMIN_PAGES.map((name) => (
            <a key={name} class="button" href={`/${name.toLowerCase()}`}>
              {name}
            </a>
          ))}
      </div>
      <Problem of={listed} />
      {none && knownTotal === 0 && (
        <Empty icon="film" title={isFiltered ? "No video passes the filter" : "The library is empty"} />
      )}
      <ul class="card list" aria-label="Videos" aria-busy={listed.loading} hidden={none}>
        {uploads.value.map((one) => (
          <UploadRow key={one.file} upload={one} />
        ))}
        {videos.map((video) => (
          <VideoRow key={video.id} video={video} onChange={listed.refresh}>
            {canEdit.value && <ChoiceBox choice={choice} video={video} />}
          </VideoRow>
        ))}
      </ul>
      <Pages page={page} last={lastPage} onChange={(next) => change({ page: String(next) }, { replace: false })} />
      {isAdmin.value && <Vocabularies />}
    </div>
  );
}
