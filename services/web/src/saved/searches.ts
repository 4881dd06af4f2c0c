/** Keeps the user's saved searches at hand on every page, and says when one has new matches. */
import { computed, signal } from "@preact/signals";
import { type SavedSearch, SavedSearches } from "v1/saved_searches";
import { all, call } from "../api/client";
import { onSignOut } from "../api/session";
import { useLive } from "../api/useLoad";
import { notify } from "../shell/notices";
import { go, route } from "../shell/route";

const known = signal<SavedSearch[]>([]);
onSignOut(() => {
  known.value = [];
});

export const newMatchCount = computed(() => known.value.reduce((sum, search) => sum + search.newMatches, 0));
export const anySearchFails = computed(() => known.value.some((search) => search.error));

export const savedSearchUrl = (id: string) => `/saved/${id}`;
export const newMatches = (number: number) =>
  `${number.toLocaleString("en")} new ${number === 1 ? "match" : "matches"}`;

export function loadSavedSearches(signal: AbortSignal): Promise<SavedSearch[]> {
  return all(
    (paging) => call(SavedSearches.method.listSavedSearches, paging, signal),
    (page) => page.searches,
  );
}

function announce(before: SavedSearch[], after: SavedSearch[]): void {
  const earlier = new Map(before.map((search) => [search.id, search.newMatches]));
  const risen = after.filter((search) => search.newMatches > (earlier.get(search.id) ?? Infinity));
  const [first, ...others] = risen;
  if (!first || route.peek().pathname.startsWith("/saved")) return;
  const text = others.length
    ? `${risen.length} saved searches have new matches.`
    : `“${first.name}” has ${newMatches(first.newMatches)}.`;
  const run = () => go(others.length ? "/saved" : savedSearchUrl(first.id));
  notify({ topic: "saved searches", text, action: { label: "Open", run } });
}

/** Keeps the counts true. The app calls this once. */
export function useNewMatches(): void {
  useLive("saved searches", async (signal) => {
    const searches = await loadSavedSearches(signal);
    announce(known.peek(), searches);
    known.value = searches;
  });
}
