import { useState } from "preact/hooks";
import { Archive } from "v1/archive";
import { call } from "../api/client";
import { notify } from "../shell/notices";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { count } from "../ui/words";
import { DATE_EXAMPLES } from "../video/Details";

const TARGETS = {
  field: "A field of your own",
  title: "Title",
  transmission_date: "Transmission date",
  embargo_until: "Embargo until",
  restrict_to: "Restrict to groups",
  rights: "Status of rights",
};
type Target = keyof typeof TARGETS;
const EXAMPLES: Partial<Record<Target, string>> = {
  transmission_date: DATE_EXAMPLES,
  embargo_until: "2027-03-01 18:00, in the library's time zone",
  rights: "ours, licensed, restricted or unknown",
};

/** Returns the part of a request that sets one value, or takes it away if it is empty. */
function change(target: Target, name: string, value: string) {
  if (target === "field") return value ? { metadata: { fields: { [name]: value } } } : { removeFields: [name] };
  if (!value) return { clear: [target] };
  const metadata = {
    title: { title: value },
    transmission_date: { transmissionDate: value },
    embargo_until: { embargoUntil: value },
    restrict_to: { restrictTo: [value] },
    rights: { rights: { status: value } },
  };
  return { metadata: metadata[target] };
}

interface Props {
  ids: string[];
  onChange: () => void;
  onClose: () => void;
}

/** Gives one value to all of the chosen videos. */
export function EditMany({ ids, onChange, onClose }: Props) {
  const [target, setTarget] = useState<Target>("field");
  const [value, setValue] = useState("");
  const save = async (fields: FormData) => {
    const request = { videos: ids, ...change(target, String(fields.get("name")), value.trim()) };
    const { changed } = await call(Archive.method.updateVideos, request);
    notify({ text: `${count(changed, "video")} changed.` });
    onChange();
  };
  return (
    <Dialog
      title={`Change ${count(ids.length, "video")}`}
      confirm={value.trim() ? "Set it" : "Take it away"}
      onConfirm={save}
      onClose={onClose}
    >
      <Field label="What">
        <select value={target} onChange={(event) => setTarget(event.currentTarget.value as Target)}>
          {Object.entries(TARGETS).map(([name, text]) => (
            <option key={name} value={name}>
              {text}
            </option>
          ))}
        </select>
      </Field>
      {target === "field" && (
        <Field label="Name of the field">
          <input name="name" required maxLength={200} />
        </Field>
      )}
      <Field label="Value">
        <input value={value} placeholder={EXAMPLES[target]} onInput={(event) => setValue(event.currentTarget.value)} />
      </Field>
    </Dialog>
  );
}
