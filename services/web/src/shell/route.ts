/**
 * Where the user is. What a page shows is in its address, so that it can be sent to a colleague. How far the user had
 * got on it is in the history entry, so that Back, Forward and a reload return there.
 */

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { randomId } from "../api/ids";

interface Entry {
  /** New with each call of `go`, and the same again after Back, Forward or a reload. */
  id: string;
  scroll: number;
  /** A selector for the control that had the focus. */
  focus?: string;
  values: Record<string, unknown>;
}

interface GoOptions {
  /** Whether to stay in this history entry, with its scroll position and all that it remembers. */
  replace?: boolean;
  /** What the entry is to remember. */
  values?: Record<string, unknown>;
}

const SAVE_DELAY_MILLISECONDS = 150; // Browsers limit how often a history entry may be written.
const USER_INPUTS = ["wheel", "keydown", "pointerdown"];

export const route = signal(new URL(location.href));

let saveTimer: ReturnType<typeof setTimeout> | undefined;
let restoring: AbortController | undefined;

const entry = (): Entry => history.state;

/** Identifies this visit to the address, for a page that keeps in memory what it has loaded. */
export const visitId = (): string => entry().id;

/** Whether the page is on its way back to where the user left it. It should not move the focus meanwhile. */
export const isReturning = (): boolean => restoring !== undefined;

export function go(address: string, { replace = false, values = {} }: GoOptions = {}): void {
  savePlace();
  restoring?.abort();
  if (replace) {
    history.replaceState({ ...entry(), id: randomId(), values: { ...entry().values, ...values } }, "", address);
  } else {
    history.pushState({ id: randomId(), scroll: 0, values }, "", address);
    scrollTo(0, 0);
  }
  route.value = new URL(location.href);
}

/** Brings the address up to date with what the page shows already. Nothing is drawn or loaded again. */
export function rewriteAddress(address: string): void {
  history.replaceState(entry(), "", address);
}

/** Returns what this history entry remembers under a name. */
export function remembered<T>(name: string): T | undefined {
  return entry().values[name] as T | undefined;
}

/** Keeps a plain value in this history entry. It is for what a colleague would not want from the address. */
export function remember(name: string, value: unknown): void {
  history.replaceState({ ...entry(), values: { ...entry().values, [name]: value } }, "");
}

/**
 * Keeps a page's settings in its address, and leaves out those that have their default.
 *
 *     const [{ format }, change] = useParams({ format: "edl" });
 *     change({ format: "aaf" });
 */
export function useParams<Name extends string>(defaults: Record<Name, string>) {
  const names = Object.keys(defaults) as Name[];
  const { searchParams } = route.value;
  const values = { ...defaults };
  for (const name of names) values[name] = searchParams.get(name) ?? defaults[name];

  const change = (changed: Partial<Record<Name, string>>, { replace = true } = {}) => {
    const address = new URL(location.href);
    for (const name of names) {
      const value = changed[name];
      if (value === defaults[name]) address.searchParams.delete(name);
      else if (value !== undefined) address.searchParams.set(name, value);
    }
    go(address.href, { replace });
  };
  return [values, change] as const;
}

/** Returns the address of a video's page, at the time `t`, and marked from `start` to `end`. */
export function videoPageUrl(video: string, { t, start, end }: { t?: number; start?: number; end?: number }): string {
  const query = new URLSearchParams();
  const add = (name: string, time?: number) => time === undefined || query.set(name, String(Number(time.toFixed(3))));
  add("t", t);
  if (end === undefined || start !== t) add("start", start); // With an end alone, the range starts at `t`.
  add("end", end);
  return query.size ? `/videos/${video}?${query}` : `/videos/${video}`;
}

/** Returns the address of a video's page at a time. With an end, that range is marked. */
export const momentUrl = (video: string, start?: number, end?: number) => videoPageUrl(video, { t: start, end });

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Rushes`;
  }, [title]);
}

/** Whether a click on a link means to follow it in this tab. */
export function isPlainClick(event: MouseEvent): boolean {
  return !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.defaultPrevented);
}

function selectorOf(element: Element | null): string | undefined {
  if (!element?.closest("main")) return undefined;
  const attribute = ["href", "aria-label", "name"].find((name) => element.hasAttribute(name));
  return attribute && `main ${element.localName}[${attribute}="${CSS.escape(element.getAttribute(attribute) ?? "")}"]`;
}

function savePlace(): void {
  clearTimeout(saveTimer);
  if (!restoring) history.replaceState({ ...entry(), scroll: scrollY, focus: selectorOf(document.activeElement) }, "");
}

/** Returns to the entry's scroll position and focus as soon as the page has them, unless the user moves first. */
function restorePlace(): void {
  let { scroll, focus }: Partial<Entry> = entry();
  const control = new AbortController();
  const attempt = () => {
    if (control.signal.aborted) return;
    if (scroll !== undefined) {
      scrollTo(0, scroll);
      if (Math.abs(scrollY - scroll) < 1) scroll = undefined;
    }
    const focused = focus && document.querySelector<HTMLElement>(focus);
    if (focused) {
      focused.focus({ preventScroll: true });
      focus = undefined;
    }
    if (scroll === undefined && !focus) control.abort();
  };
  const changes = new MutationObserver(attempt);
  control.signal.onabort = () => {
    changes.disconnect();
    restoring = undefined;
  };
  restoring = control;
  for (const input of USER_INPUTS) addEventListener(input, () => control.abort(), { signal: control.signal });
  // By the next frame, the page that is being left has gone.
  requestAnimationFrame(() => {
    if (!control.signal.aborted) changes.observe(document.body, { childList: true, subtree: true });
    attempt();
  });
}

function arrive(): void {
  clearTimeout(saveTimer);
  restoring?.abort();
  if (history.state) restorePlace();
  else history.replaceState({ id: randomId(), scroll: 0, values: {} }, "");
  route.value = new URL(location.href);
}

history.scrollRestoration = "manual"; // The browser's own gives up before the page has loaded its content.
arrive();
addEventListener("popstate", arrive);
addEventListener("beforeunload", savePlace);

for (const change of ["scroll", "focusin", "focusout"]) {
  addEventListener(change, () => {
    clearTimeout(saveTimer);
    saveTimer = setTimeout(savePlace, SAVE_DELAY_MILLISECONDS);
  });
}

addEventListener("click", (event) => {
  const link = (event.target as Element).closest("a");
  if (isPlainClick(event) && !link?.target && link?.getAttribute("href")?.startsWith("/")) {
    event.preventDefault();
    go(link.href);
  }
});
