/**
 * What has been typed and not saved. A draft belongs to the tab and not to a form, so it outlasts a failed save, another
 * page, a reload, and the removal of the thing that it describes. Only saving it or discarding it ends it.
 *
 *     const draft = useDraft(`chapter ${id}`, { title: "A chapter", page, saved: () => ({ title: chapter.value.title }) });
 *     <Form onSubmit={() => draft.save(() => put({ title: draft.text("title") }))}>
 *       <DraftField draft={draft} name="title" label="Title" />
 *       <DraftButtons draft={draft} />
 *     </Form>
 */

import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { hasReason } from "../api/client";
import { randomId } from "../api/ids";
import { guardUnsaved, onSignOut } from "../api/session";
import { stored } from "../api/stored";

export type Keep = "theirs" | "mine" | "both";

/** One field that has been typed in. */
export interface Typed {
  label: string;
  text: string;
  /** What goes with the text, such as the look-up that it came from. It is plain JSON, and typing again drops it. */
  extra?: unknown;
  /** The saved text that the typing began from. */
  seen: string;
  /** The texts that were sent with no answer. One of them that turns up as saved is no colleague's. */
  sent: string[];
  /** Whether nothing has been typed since it was last sent. */
  isSent?: boolean;
  /** How to settle a conflict. It holds only for as long as the colleague's text is `theirs`. */
  choice?: { theirs: string; keep: Keep; separator?: string };
}

interface Subject {
  /** What is being described, for a list of all unsaved work. */
  title: string;
  /** The address of the page that has the form. */
  page: string;
  /** Plain JSON from which the form can be drawn when the thing itself has gone. */
  context?: unknown;
}

export interface Unsaved extends Subject {
  fields: Record<string, Typed>;
}

interface Options extends Subject {
  /** Returns each field's saved text as the page knows it at that moment. A new thing has none. */
  saved?: () => Record<string, string>;
}

const STORAGE_KEY = "rushes.drafts";

export const drafts = signal<Record<string, Unsaved>>(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}"));
/** The draft whose save was last held back by a conflict. It is a new object each time. */
export const heldBack = signal<{ key: string }>();

/** The tabs that have drafts. Signing out in any tab ends the drafts of all, so it must know to ask first. */
export const tabsWithDrafts = stored<string[]>("tabs-with-drafts", []);
const thisTab = randomId();

function listThisTab(isListed = Object.keys(drafts.peek()).length > 0): void {
  const listed = tabsWithDrafts.peek();
  if (listed.includes(thisTab) === isListed) return;
  tabsWithDrafts.value = isListed ? [...listed, thisTab] : listed.filter((tab) => tab !== thisTab);
}

drafts.subscribe((all) => {
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(all));
  listThisTab();
});
addEventListener("pagehide", () => listThisTab(false));
addEventListener("pageshow", () => listThisTab());
guardUnsaved(() => Object.keys(drafts.peek()).length > 0);
onSignOut(() => {
  drafts.value = {};
});

/** Returns the drafts whose keys start with a prefix, each with its key. */
export const draftsOf = (prefix: string) => Object.entries(drafts.value).filter(([key]) => key.startsWith(prefix));

export function discard(key: string): void {
  const { [key]: _, ...others } = drafts.peek();
  drafts.value = others;
}

export class Draft {
  constructor(
    readonly key: string,
    private readonly options: Options,
  ) {}

  get fields(): Record<string, Typed> {
    return drafts.value[this.key]?.fields ?? {};
  }

  get isUnsaved(): boolean {
    return this.key in drafts.value;
  }

  saved(name: string): string {
    return this.options.saved?.()[name] ?? "";
  }

  /** Returns what a field shows: what was typed, or else what is saved. */
  text(name: string): string {
    return this.fields[name]?.text ?? this.saved(name);
  }

  type(name: string, label: string, text: string, extra?: unknown): void {
    const { seen = this.saved(name), sent = [], choice } = this.fields[name] ?? {};
    this.store({ ...this.fields, [name]: { label, text, extra, seen, sent, choice } });
  }

  /** Whether somebody else has saved another text in a field since the typing began. */
  hasConflict(name: string): boolean {
    const typed = this.fields[name];
    const theirs = this.saved(name).trim(); // A server may trim what it is sent.
    return typed !== undefined && ![typed.seen, typed.text, ...typed.sent].some((own) => own.trim() === theirs);
  }

  choice(name: string): Keep | undefined {
    const choice = this.fields[name]?.choice;
    return choice?.theirs === this.saved(name) ? choice.keep : undefined;
  }

  choose(name: string, keep: Keep, separator?: string): void {
    const choice = { theirs: this.saved(name), keep, separator };
    this.update((typed, field) => (field === name ? { ...typed, choice } : typed));
  }

  /**
   * Calls `write` to save the fields, unless a conflict awaits a choice, and resolves to whether they were saved.
   * By the time `write` has ended, or has been refused for a conflict, `saved` must give what the server has.
   */
  async save(write: () => Promise<unknown>): Promise<boolean> {
    try {
      return await this.send(write);
    } catch (error) {
      if (!hasReason(error, "CONFLICT")) throw error;
      return this.send(write); // The page was behind. Now it can show a true conflict, and pass over any other.
    }
  }

  /** Forgets each field that says only what is saved. */
  settle(): void {
    const isSettled = (name: string, { text, extra, seen, sent, isSent }: Typed) => {
      if (text !== this.saved(name)) return false;
      return isSent ? text !== seen : sent.length === 0 && extra === undefined;
    };
    if (Object.entries(this.fields).some(([name, typed]) => isSettled(name, typed))) {
      this.update((typed, name) => (isSettled(name, typed) ? undefined : typed));
    }
  }

  private async send(write: () => Promise<unknown>): Promise<boolean> {
    if (Object.keys(this.fields).some((name) => this.hasConflict(name) && !this.choice(name))) {
      heldBack.value = { key: this.key };
      return false;
    }
    this.update((typed, name) => (this.hasConflict(name) ? this.chosen(name, typed) : typed));
    this.update((typed) => ({ ...typed, sent: [...new Set([...typed.sent, typed.text])], isSent: true }));
    const sent = this.fields;
    if ((await write()) === false) return false;
    // What was typed while the answer was on its way stays unsaved, even if a later save has sent it since.
    this.update((typed, name) => {
      const saved = sent[name];
      if (!saved) return typed;
      if (typed.isSent && typed.text === saved.text && typed.extra === saved.extra) return undefined;
      return { ...typed, seen: saved.text, sent: typed.sent.filter((text) => !saved.sent.includes(text)) };
    });
    return true;
  }

  /** Returns what a field in conflict becomes by the user's choice. */
  private chosen(name: string, typed: Typed): Typed | undefined {
    const { label, text, extra, choice } = typed;
    const [theirs, keep] = [this.saved(name), this.choice(name)];
    if (keep === "theirs") return undefined;
    if (keep === "mine") return { label, text, extra, seen: theirs, sent: [] };
    return { label, text: combined(theirs, typed, choice?.separator), seen: theirs, sent: [] };
  }

  private update(change: (typed: Typed, name: string) => Typed | undefined): void {
    const fields: Record<string, Typed> = {};
    for (const [name, typed] of Object.entries(this.fields)) {
      const changed = change(typed, name);
      if (changed) fields[name] = changed;
    }
    this.store(fields);
  }

  private store(fields: Record<string, Typed>): void {
    const { title, page, context } = this.options;
    if (Object.keys(fields).length === 0) discard(this.key);
    else drafts.value = { ...drafts.peek(), [this.key]: { title, page, context, fields } };
  }
}

export const PARAGRAPH_BREAK = "\n\n";

/** Joins two texts so that neither is lost. Equal ones are given once. */
export function joined(first: string, second: string, separator = " / "): string {
  if (!second || first === second) return first;
  return first ? first + separator + second : second;
}

/** Returns another's text together with what was typed. The text that both began from is not repeated if both added to it. */
export function combined(theirs: string, { seen, text }: Typed, separator?: string): string {
  const addition = text.slice(seen.length);
  const isAddition = text.startsWith(seen) && theirs.includes(seen) && /^\s/.test(addition);
  return isAddition ? theirs + addition : joined(theirs, text, separator);
}

/** Keeps a form's draft from calling unsaved what is saved. */
export function useSettling(draft: Draft): void {
  useLayoutEffect(() => draft.settle());
}

/** Returns the draft that has a key, which must be unique in the app. */
export function useDraft(key: string, options: Options): Draft {
  const draft = new Draft(key, options);
  useSettling(draft);
  return draft;
}
