import { useEffect, useState } from "preact/hooks";
import { notify } from "../shell/notices";

/** Returns the files, and says that any folder among them was not taken. A browser gives one as a file that cannot be read. */
function filesOf(data: DataTransfer): File[] {
  const entries = [...data.items].map((item) => item.webkitGetAsEntry());
  const folders = entries.filter((entry) => entry?.isDirectory).map((entry) => entry?.name);
  for (const name of folders) notify({ text: `${name} is a folder. Open it, and drop its files.`, failed: true });
  return [...data.files].filter(({ name }) => !folders.includes(name));
}

/** Takes files that are dropped or pasted anywhere on the page. Returns whether some are being held over it. */
export function useDrop(onFiles: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const control = new AbortController();
    const take = (event: Event, data: DataTransfer | null) => {
      setOver(false);
      if (!data?.files.length) return;
      event.preventDefault();
      const files = filesOf(data);
      if (files.length > 0) onFiles(files);
    };
    const hold = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(true);
    };
    addEventListener("dragover", hold, control);
    addEventListener("dragleave", (event) => event.relatedTarget || setOver(false), control);
    addEventListener("drop", (event) => take(event, event.dataTransfer), control);
    addEventListener("paste", (event) => take(event, event.clipboardData), control);
    return () => control.abort();
  }, [onFiles]);
  return over;
}
