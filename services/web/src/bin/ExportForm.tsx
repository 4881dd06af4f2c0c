import type { ComponentChildren } from "preact";
import { type ExportCheck, Exports } from "v1/exports";
import { call, send } from "../api/client";
import type { Loaded } from "../api/useLoad";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { saveAs } from "../ui/download";
import { Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { count } from "../ui/words";
import { FORMATS, type Selection } from "./formats";
import { HAS_HANDLES, SuiteFields, suiteOptions } from "./SuiteFields";
import { changesAnswered } from "./store";

interface Props {
  selection: Selection;
  check: Loaded<ExportCheck>;
  /** The format that the user last chose. While it will not work, the first that will is shown in its place. */
  format: string;
  onFormat: (format: string) => void;
  /** More fields. */
  children?: ComponentChildren;
}

const MAX_CAUSES = 10;

async function download(selection: Selection, format: string): Promise<void> {
  await changesAnswered(); // The page may show an order that the server does not have yet.
  const request = { ...selection, format, suite: suiteOptions() };
  const { restricted } = await call(Exports.method.checkExport, { export: request, onlyRights: true });
  const includeRestricted = restricted.length > 0 && format !== "rights";
  const text = restricted.slice(0, MAX_CAUSES).map(({ cause }) => <p key={cause}>{cause}</p>);
  const question = { title: "Include restricted footage?", text, confirm: "Export it anyway" };
  if (includeRestricted && !(await confirmed(question))) return;
  const response = await send(Exports.method.export, { ...request, includeRestricted });
  const file = await response.blob().catch(() => {
    throw new Error("The export broke off: the connection was lost, or a master could not be read. Try again.");
  });
  saveAs(file, decodeURIComponent(response.headers.get("content-disposition")?.split("''")[1] ?? "export"));
}

/** Says why formats are not on offer. Those with the same cause share a line. */
function Refusals({ refused }: { refused: ExportCheck["formats"] }) {
  const byCause = Map.groupBy(refused, ({ problems: [first, ...others] }) =>
    others.length ? `${first?.cause} (And ${count(others.length, "other reason")}.)` : first?.cause,
  );
  return (
    <ul class="small caution" aria-label="Formats that will not work" hidden={refused.length === 0}>
      {[...byCause].map(([cause, formats]) => {
        const names = formats.map(({ name }) => FORMATS[name]).join(", ");
        return (
          <li key={cause}>
            <b>{formats.length < Object.keys(FORMATS).length ? `Not as ${names}.` : "Nothing to export."}</b> {cause}
          </li>
        );
      })}
    </ul>
  );
}

export function ExportForm({ selection, check, format, onFormat, children }: Props) {
  const refused = check.value?.formats.filter(({ problems }) => problems.length > 0) ?? [];
  const working = Object.keys(FORMATS).filter((name) => !refused.some((other) => other.name === name));
  const offered = working.includes(format) ? format : (working[0] ?? "");
  return (
    <div class="stack" aria-busy={check.loading || undefined}>
      <Form class="row wrap bottom" onSubmit={() => download(selection, offered)}>
        {children}
        <Field label="Format">
          <select value={offered} disabled={!offered} onChange={(event) => onFormat(event.currentTarget.value)}>
            {working.map((name) => (
              <option key={name} value={name}>
                {FORMATS[name]}
              </option>
            ))}
          </select>
        </Field>
        {HAS_HANDLES.includes(offered) && <SuiteFields />}
        <Button primary type="submit" icon="download" disabled={!offered || !(check.value || check.error)}>
          Export
        </Button>
      </Form>
      <Problem of={check} />
      <Refusals refused={refused} />
      <ul class="small quiet" aria-label="Rights of the clips" hidden={!check.value?.rights.length}>
        {check.value?.rights.slice(0, MAX_CAUSES).map(({ cause, places }) => (
          <li key={cause}>
            {cause} ({count(places.length, "clip")})
          </li>
        ))}
      </ul>
    </div>
  );
}
