import { useEffect, useState } from "preact/hooks";

/** Takes files that are dropped or pasted anywhere on the page. Returns whether some are being held over it. */
export function useDrop(onFiles: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const control = new AbortController();
    const take = (event: Event, data: DataTransfer | null) => {
      setOver(false);
      if (!data?.files.length) return;
      event.preventDefault();
      onFiles([...data.files]);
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
