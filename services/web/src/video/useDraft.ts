import { useState } from "preact/hooks";

const drafts = new Map<string, unknown>();

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** What has been typed and not saved. It is still there after a visit to another page. Set undefined to drop it. */
export function useDraft<T>(key: string) {
  const [, redraw] = useState({});
  const current = () => drafts.get(key) as T | undefined;
  const set = (draft: T | undefined) => {
    if (draft === undefined) drafts.delete(key);
    else drafts.set(key, draft);
    redraw({});
  };
  return [current(), set, current] as const;
}
