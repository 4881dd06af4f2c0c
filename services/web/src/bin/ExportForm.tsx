import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type ExportRequestSchema, Exports } from "v1/exports";
import { send } from "../api/client";
import { attempt } from "../shell/notices";
import { Button } from "../ui/Button";
import { Field, submitted } from "../ui/Field";

type Request = MessageInitShape<typeof ExportRequestSchema>;

const FORMATS = {
  edl: "EDL (CMX 3600)",
  xml: "Final Cut XML",
  aaf: "AAF",
  otio: "OpenTimelineIO",
  clips: "Cut clips (MP4)",
  csv: "CSV",
  vtt: "WebVTT",
  srt: "SRT",
  jsonld: "Web Annotation (JSON-LD)",
  turtle: "Web Annotation (Turtle)",
};

async function download(request: Request): Promise<void> {
  const response = await send(Exports.method.export, request);
  const file = await response.blob().catch(() => {
    throw new Error("The export broke off. Check that each video's master is still there.");
  });
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("content-disposition")?.split("''")[1] ?? "export");
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function ExportForm({ what, children }: { what: (form: FormData) => Request; children: ComponentChildren }) {
  const [busy, setBusy] = useState(false);
  const submit = async (form: FormData) => {
    if (busy) return;
    setBusy(true);
    await attempt(() => download({ ...what(form), format: String(form.get("format")) } as Request));
    setBusy(false);
  };
  return (
    <form class="row wrap bottom" onSubmit={submitted(submit)}>
      {children}
      <Field label="Format">
        <select name="format">
          {Object.entries(FORMATS).map(([format, name]) => (
            <option key={format} value={format}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Button primary type="submit" icon="download" aria-busy={busy}>
        {busy ? "Exporting…" : "Export"}
      </Button>
    </form>
  );
}
