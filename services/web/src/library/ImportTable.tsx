import { useState } from "preact/hooks";
import { type ImportTableResponse, ImportTableResponseSchema } from "v1/archive";
import { upload } from "../api/client";
import { refreshPage, useLoad } from "../api/useLoad";
import { notify } from "../shell/notices";
import { Dialog } from "../ui/Dialog";
import { Banner, Problem } from "../ui/Empty";
import { Field, FileButton } from "../ui/Field";
import { count } from "../ui/words";

const DATE_ORDERS = { "": "As the column shows", dmy: "Day first", mdy: "Month first" };
const MAX_SHOWN_ROWS = 200;

function send(file: File, dateOrder: string, dryRun: boolean, signal?: AbortSignal): Promise<ImportTableResponse> {
  const query = new URLSearchParams({ name: file.name, date_order: dateOrder, dry_run: String(dryRun) });
  return upload(`/uploads/table?${query}`, file, ImportTableResponseSchema, undefined, signal);
}

function tally({ created, changed, unchanged, refused }: ImportTableResponse): string {
  const others = Object.entries({ changed, unchanged, refused }).map(
    ([is, rows]) => `${rows.toLocaleString("en")} ${is}`,
  );
  return `${[count(created, "new record"), ...others].join(", ")}.`;
}

function Preview({ of }: { of: ImportTableResponse }) {
  const rows = [...of.refusals, ...of.changes].slice(0, MAX_SHOWN_ROWS);
  return (
    <>
      <p role="status">{tally(of)} Nothing has been changed yet.</p>
      {of.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls. */}
      <ul class="review small" aria-label="Rows" tabIndex={0}>
        {rows.map(({ place, name, text }, index) => (
          <li key={place} class={index < of.refusals.length ? "failure" : ""}>
            <b>{[place, name].filter(Boolean).join(", ")}:</b> {text}
          </li>
        ))}
      </ul>
    </>
  );
}

function ImportDialog({ file, onClose }: { file: File; onClose: () => void }) {
  const [dateOrder, setDateOrder] = useState("");
  const trial = useLoad(dateOrder, (signal) => send(file, dateOrder, true, signal));
  const preview = trial.loading || trial.error ? undefined : trial.value;
  const run = async () => {
    notify({ text: `${file.name}: ${tally(await send(file, dateOrder, false))}` });
    refreshPage();
  };
  return (
    <Dialog title={`Import ${file.name}`} confirm={preview && "Import"} onConfirm={run} onClose={onClose}>
      <Field label="Dates such as 03/04/1987">
        <select value={dateOrder} onChange={(event) => setDateOrder(event.currentTarget.value)}>
          {Object.entries(DATE_ORDERS).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </Field>
      {trial.loading && <p role="status">Reading the table…</p>}
      <Problem of={trial} />
      {preview && <Preview of={preview} />}
    </Dialog>
  );
}

/** Imports a catalogue, after showing what it would change. */
export function ImportTable() {
  const [file, setFile] = useState<File>();
  return (
    <>
      <FileButton label="Import a catalogue" accept=".csv,.tsv,.txt,.xlsx" onFiles={([chosen]) => setFile(chosen)} />
      {file && <ImportDialog file={file} onClose={() => setFile(undefined)} />}
    </>
  );
}
