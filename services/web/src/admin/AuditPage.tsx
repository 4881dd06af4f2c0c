import { useState } from "preact/hooks";
import { Audit, type AuditEvent } from "v1/access";
import { all, call } from "../api/client";
import { useLive } from "../api/useLoad";
import { momentUrl, useParams, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { saveAs } from "../ui/download";
import { Empty, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { when } from "../ui/words";

const ACTIONS = [
  ...["signed_in", "signed_out", "played", "downloaded", "exported", "added", "edited", "changed_rights"],
  ...["deleted", "restored", "erased", "managed", "refused"],
];
const [FIRST_SIZE, MAX_SIZE] = [100, 1000];

const spelled = (action: string) => action.replace("_", " ");

function EventRow({ event }: { event: AuditEvent }) {
  return (
    <li class="entry">
      <div class="grow">
        <span class="title">{event.who}</span>
        <p class="quiet small">
          {when(event.time)}
          {event.videoId && " · "}
          {event.videoId && <a href={momentUrl(event.videoId)}>{event.videoName || event.videoId}</a>}
        </p>
        {event.detail && <p class="small">{event.detail}</p>}
      </div>
      <span class={`tag ${event.action === "refused" ? "failed" : ""}`}>{spelled(event.action)}</span>
    </li>
  );
}

export function AuditPage() {
  useTitle("Audit trail");
  const [{ who, action, video, from, to }, change] = useParams({ who: "", action: "", video: "", from: "", to: "" });
  const [pageSize, setPageSize] = useState(FIRST_SIZE);
  const filter = { who, actions: action ? [action] : [], videoId: video, fromDate: from, toDate: to };
  const loaded = useLive(JSON.stringify([filter, pageSize]), (signal) =>
    call(Audit.method.listAuditEvents, { ...filter, pageSize }, signal),
  );
  const events = loaded.value?.events ?? [];
  const download = async () => {
    const pieces = await all(
      (paging) => call(Audit.method.listAuditEvents, { ...filter, ...paging, asCsv: true }),
      (page) => [new Uint8Array(page.csv)],
    );
    saveAs(new Blob(pieces, { type: "text/csv" }), "audit.csv");
  };
  return (
    <div class="page narrow">
      <h1>Audit trail</h1>
      <div class="row wrap bottom">
        <Field label="Who">
          <input value={who} maxLength={200} onInput={(event) => change({ who: event.currentTarget.value })} />
        </Field>
        <Field label="Action">
          <select value={action} onChange={(event) => change({ action: event.currentTarget.value })}>
            <option value="">any</option>
            {ACTIONS.map((name) => (
              <option key={name} value={name}>
                {spelled(name)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="From">
          <input type="date" value={from} onChange={(event) => change({ from: event.currentTarget.value })} />
        </Field>
        <Field label="To">
          <input type="date" value={to} onChange={(event) => change({ to: event.currentTarget.value })} />
        </Field>
        {video && <Button onClick={() => change({ video: "" })}>Show every video</Button>}
        <Button icon="download" onClick={download}>
          Export CSV
        </Button>
      </div>
      <Problem of={loaded} />
      {loaded.value && events.length === 0 && <Empty icon="search" title="There is no such event" />}
      <ul class="card list" aria-label="Events" hidden={events.length === 0}>
        {events.map((event) => (
          <EventRow key={event.number} event={event} />
        ))}
      </ul>
      {loaded.value?.nextPageToken &&
        (pageSize < MAX_SIZE ? (
          <Button onClick={() => setPageSize(MAX_SIZE)}>Show more</Button>
        ) : (
          <p class="quiet">There are more. Narrow the filter, or export them all.</p>
        ))}
    </div>
  );
}
