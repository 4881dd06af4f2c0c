import { signal } from "@preact/signals";
import { ApiError } from "../api/client";
import { signIn } from "../api/session";

export interface Notice {
  text: string;
  failed?: boolean;
  progress?: number;
  action?: { label: string; run: () => unknown };
}

export const notices = signal<ReadonlyMap<number, Notice>>(new Map());
let count = 0;

export function dismiss(id: number): void {
  notices.value = new Map([...notices.peek()].filter(([other]) => other !== id));
}

/** A failure stays until it is dismissed, and work in progress until it is closed. */
export function notify(notice: Notice) {
  const id = ++count;
  const others = [...notices.peek()].filter(([, one]) => one.text !== notice.text);
  notices.value = new Map([...others, [id, notice]]);
  if (!notice.failed && notice.progress === undefined) setTimeout(() => dismiss(id), notice.action ? 12_000 : 3500);
  const update = (change: Partial<Notice>) => {
    if (notices.peek().has(id)) notices.value = new Map([...notices.peek(), [id, { ...notice, ...change }]]);
  };
  return { update, close: () => dismiss(id) };
}

/** Does something that was asked for, and says why if it fails. Resolves to whether it worked. */
export async function attempt(action: () => unknown): Promise<boolean> {
  try {
    await action();
    return true;
  } catch (error) {
    notify({ text: (error as Error).message, failed: true });
    if (error instanceof ApiError && error.reason === "UNAUTHENTICATED") await signIn();
    return false;
  }
}
