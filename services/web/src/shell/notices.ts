import { signal } from "@preact/signals";
import { onSignOut } from "../api/session";
import { refreshPage } from "../api/useLoad";

export interface Notice {
  text: string;
  /** It takes the place of the last notice on the same topic, or else of one with the same text. */
  topic?: string;
  failed?: boolean;
  progress?: number;
  action?: { label: string; run: () => unknown };
}

export const notices = signal<ReadonlyMap<number, Notice>>(new Map());
let count = 0;

export function dismiss(id: number): void {
  notices.value = new Map([...notices.peek()].filter(([other]) => other !== id));
}

const topicOf = ({ topic, text }: Notice) => topic ?? text;

/** A failure stays until it is dismissed, and work in progress until it is closed. */
export function notify(notice: Notice) {
  const id = ++count;
  const others = [...notices.peek()].filter(([, one]) => one.text !== notice.text && topicOf(one) !== topicOf(notice));
  notices.value = new Map([...others, [id, notice]]);
  if (!notice.failed && notice.progress === undefined) setTimeout(() => dismiss(id), notice.action ? 12_000 : 3500);
  const update = (change: Partial<Notice>) => {
    if (notices.peek().has(id)) notices.value = new Map([...notices.peek(), [id, { ...notice, ...change }]]);
  };
  return { update, close: () => dismiss(id) };
}

export const notifyFailure = (text: string) => notify({ text, failed: true });

/**
 * Does something that the user asked for, says why if it fails, and brings the page up to date.
 * Resolves to whether it worked. An action that has already said why it failed may resolve to false.
 */
export async function attempt(action: () => unknown, report: (why: string) => void = notifyFailure): Promise<boolean> {
  try {
    return (await action()) !== false;
  } catch (error) {
    report((error as Error).message);
    return false;
  } finally {
    refreshPage();
  }
}

onSignOut(() => {
  notices.value = new Map();
});
