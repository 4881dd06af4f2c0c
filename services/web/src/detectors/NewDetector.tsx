import { useState } from "preact/hooks";
import { DetectorKind, Detectors } from "v1/detectors";
import { searchUrl } from "../search/question";
import { go } from "../shell/route";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { startJob } from "./jobs";
import { makeNew } from "./teach";

const WAYS = {
  concept: "From examples: something that one picture shows",
  event: "From examples: an activity",
  described: "From words alone: an activity",
};

async function describe(name: string, title: string): Promise<boolean> {
  const start = (mustBeNew: boolean) =>
    startJob(Detectors.method.describeEvent, { name, brief: { kit: { title } }, mustBeNew });
  return Boolean(await makeNew({ kind: DetectorKind.EVENT, name }, start));
}

export function NewDetector({ onClose }: { onClose: () => void }) {
  const [way, setWay] = useState("concept");
  const make = (form: FormData) => {
    const [name = "", words = ""] = ["name", "words"].map((field) => String(form.get(field)).trim());
    if (way === "described") return describe(name, words);
    return go(searchUrl({ q: words || name, teach: name, kind: way }));
  };
  return (
    <Dialog
      title="New detector"
      confirm={way === "described" ? "Make it" : "Find examples to label"}
      onConfirm={make}
      onClose={onClose}
    >
      <Field label="Name">
        <input name="name" required maxLength={200} />
      </Field>
      <Field label="What it looks like">
        <textarea name="words" rows={2} maxLength={1000} placeholder="people stacking sandbags against a flood" />
      </Field>
      <Field label="How it learns">
        <select value={way} onChange={(event) => setWay(event.currentTarget.value)}>
          {Object.entries(WAYS).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </Field>
    </Dialog>
  );
}
