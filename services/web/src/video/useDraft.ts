import { useState } from "preact/hooks";
import { guardUnsaved, onSignOut } from "../api/session";

const drafts = new Map<string, unknown>();

guardUnsaved(() => drafts.size > 0);
onSignOut(() => drafts.clear());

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
