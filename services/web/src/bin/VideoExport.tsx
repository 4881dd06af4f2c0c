import { useState } from "preact/hooks";
import { stored } from "../api/stored";
import { trackSpecs } from "../api/tracks";
import { Field } from "../ui/Field";
import { ExportForm } from "./ExportForm";
import { useExportCheck } from "./formats";

const UNITS = [
  { name: "shot", title: "Shots" },
  { name: "scene", title: "Scenes" },
  { name: "chapter", title: "Chapters" },
];

const lastFormat = stored("export-format", "edl");

/** Exports one video's shots, scenes, chapters or annotations. */
export function VideoExport({ video }: { video: string }) {
  const [by, setBy] = useState("shot");
  const selection = { video, by };
  const check = useExportCheck(selection);
  const choose = (format: string) => {
    lastFormat.value = format;
  };
  return (
    <ExportForm selection={selection} check={check} format={lastFormat.value} onFormat={choose}>
      <Field label="What">
        <select value={by} onChange={(event) => setBy(event.currentTarget.value)}>
          {[...UNITS, ...trackSpecs.value].map(({ name, title }) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      </Field>
    </ExportForm>
  );
}
