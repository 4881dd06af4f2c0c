/** The filters that the search page and the library share. */
import { Library } from "v1/library";
import { call } from "../api/client";
import { useLoad } from "../api/useLoad";

interface Values {
  from: string;
  to: string;
  folder: string;
}

interface Choice {
  /** Empty for a note that cannot be chosen. */
  path: string;
  text: string;
}

const MAX_FOLDERS = 1000; // in one folder
const INDENT = "\u00a0\u00a0\u00a0";

/** Returns the folders in `parent`, as a tree that is open down to the chosen one's own folders. */
async function folderChoices(chosen: string, signal: AbortSignal, parent = "", indent = ""): Promise<Choice[]> {
  const { folders, nextPageToken } = await call(Library.method.listFolders, { parent, pageSize: MAX_FOLDERS }, signal);
  const choices: Choice[] = [];
  for (const { path, videos } of folders) {
    const name = path.slice(parent.length, -1) || path;
    choices.push({ path, text: `${indent}${name} (${videos.toLocaleString("en")})` });
    const isOpen = folders.length === 1 || chosen.startsWith(path);
    if (isOpen) choices.push(...(await folderChoices(chosen, signal, path, indent + INDENT)));
  }
  if (nextPageToken) choices.push({ path: "", text: `${indent}and more, which you can find by name` });
  return choices;
}

function FolderSelect({ folder, onChange }: { folder: string; onChange: (folder: string) => void }) {
  const chosen = folder.replace(/[^/]$/, "$&/");
  const loaded = useLoad(chosen, (signal) => folderChoices(chosen, signal));
  const choices = [...(loaded.value ?? [])];
  if (chosen && !choices.some(({ path }) => path === chosen)) choices.push({ path: chosen, text: folder });
  if (loaded.error) choices.push({ path: "", text: "The folders could not be listed" });
  return (
    <select
      aria-label="Folder"
      title={folder}
      class={folder ? "set" : ""}
      value={chosen}
      onFocus={loaded.refresh}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">any folder</option>
      {choices.map(({ path, text }) => (
        <option key={path || text} value={path || text} disabled={!path}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function DatesAndFolder({ values, onChange }: { values: Values; onChange: (change: Partial<Values>) => void }) {
  const date = (name: "from" | "to") => (
    <input
      type="date"
      name={name}
      max="9999-12-31"
      class={values[name] ? "set" : ""}
      value={values[name]}
      onChange={(event) => onChange({ [name]: event.currentTarget.value })}
    />
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: `date` makes the control. */}
      <label>dated from {date("from")}</label>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: `date` makes the control. */}
      <label>to {date("to")}</label>
      <span>
        in <FolderSelect folder={values.folder} onChange={(folder) => onChange({ folder })} />
      </span>
    </>
  );
}
