import { Archive, type Report, type Report_Group } from "v1/archive";
import { all, call } from "../api/client";
import { useLoad } from "../api/useLoad";
import { notify } from "../shell/notices";
import { useParams, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { saveAs } from "../ui/download";
import { Banner, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { count, when } from "../ui/words";

const GROUPINGS = ["year", "decade", "state", "folder", "language", "date_source"];
/** Each count of what is lacking, with its heading and the library's filter for it. */
const LACKS = [
  ["noMedia", "No media", "media"],
  ["noTranscript", "No transcript", "transcript"],
  ["masterAway", "Master away", "master"],
  ["noDate", "No date", "date"],
  ["failedStage", "Failed stage", "stage"],
] as const;

const figure = (number: number, digits = 0) =>
  number.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

function Row({ group, isTotal }: { group: Report_Group; isTotal?: boolean }) {
  return (
    <tr>
      <th scope="row">{isTotal ? "Total" : group.name || "(none)"}</th>
      <td>{figure(group.items)}</td>
      <td>{figure(group.hours, 2)}</td>
      {LACKS.map(([field, , lack]) => (
        <td key={field} class={group[field] ? "" : "quiet"}>
          {isTotal && group[field] ? (
            <a href={`/library?state=no-${lack}`}>{figure(group[field])}</a>
          ) : (
            figure(group[field])
          )}
        </td>
      ))}
    </tr>
  );
}

function Counts({ report, by }: { report: Report; by: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <section class="card figures" aria-label="Counts" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {[by || "Library", "Items", "Hours", ...LACKS.map(([, heading]) => heading)].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {report.total && <Row group={report.total} isTotal />}
          {report.groups.map((group) => (
            <Row key={group.name} group={group} />
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function ReportPage() {
  useTitle("Report");
  const [{ by }, change] = useParams({ by: "decade" });
  const counted = useLoad(by, (signal) => call(Archive.method.getReport, { by }, signal));
  const report = counted.error || counted.loading ? undefined : counted.value;
  const checkMasters = async () => {
    const checked = await all(
      (paging) => call(Archive.method.checkMasters, paging),
      (page) => [page.checked],
    );
    notify({
      text: `Looked for ${count(
        checked.reduce((sum, some) => sum + some),
        "master",
      )}.`,
    });
    counted.refresh();
  };
  const download = async () => {
    const { csv } = await call(Archive.method.getReport, { by, asCsv: true });
    saveAs(new Blob([new Uint8Array(csv)], { type: "text/csv" }), "report.csv");
  };
  return (
    <div class="page narrow">
      <h1>What is held, and what it lacks</h1>
      <Form class="row wrap bottom" onSubmit={(fields) => change({ by: String(fields.get("by")).trim() })}>
        <Field label="A row for each year, folder or value of a field">
          <input key={by} name="by" list="groupings" defaultValue={by} maxLength={200} />
        </Field>
        <datalist id="groupings">
          {GROUPINGS.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button type="submit">Count</Button>
        <Button onClick={checkMasters}>Look for the masters</Button>
        <Button icon="download" onClick={download}>
          CSV
        </Button>
      </Form>
      <Problem of={counted} />
      {counted.loading && <p role="status">Counting…</p>}
      {report?.isCut && <Banner>Only the {count(report.groups.length, "largest group")} are listed.</Banner>}
      {report && <Counts report={report} by={by} />}
      {report && (
        <p class="quiet small">
          A master counts as away if it could not be read when it was last looked for. Last backup:{" "}
          {when(report.backupTime) || "none"}.
        </p>
      )}
    </div>
  );
}
