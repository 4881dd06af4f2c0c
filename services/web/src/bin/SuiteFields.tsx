/** How this browser's user fits exports to their edit suite. A field that is left empty follows the server's settings. */
import { stored } from "../api/stored";
import { Field } from "../ui/Field";

export const HAS_HANDLES = ["edl", "xml", "fcpxml", "aaf", "ale", "otio", "clips"];

const typed = stored("export-suite", { handles: "", reelField: "" });

export function suiteOptions() {
  const { handles, reelField } = typed.peek();
  return { handles: handles === "" ? undefined : Number(handles), reelField };
}

export function SuiteFields() {
  const input = (name: "handles" | "reelField") => ({
    value: typed.value[name],
    placeholder: "As usual",
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
      typed.value = { ...typed.peek(), [name]: currentTarget.value };
    },
  });
  return (
    <>
      <Field label="Handles, in seconds">
        <input type="number" min={0} max={600} step="any" {...input("handles")} />
      </Field>
      <Field label="Reel from the field">
        <input type="text" size={12} maxLength={200} {...input("reelField")} />
      </Field>
    </>
  );
}
