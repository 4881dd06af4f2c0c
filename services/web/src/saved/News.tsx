import type { SavedSearch } from "v1/saved_searches";
import { count } from "../ui/words";
import { anySearchFails, newMatchCount, newMatches } from "./searches";

/** Says how a search stands. It says "Nothing new" only if every new video has been searched in full. */
export function News({ search }: { search: SavedSearch }) {
  const { error, uncheckedVideos, warnings } = search;
  const isComplete = !(uncheckedVideos || warnings.length);
  return (
    <span class="row wrap">
      {search.newMatches > 0 && <span class="tag ready">{newMatches(search.newMatches)}</span>}
      {error && <span class="tag failed">Could not be run</span>}
      {!error && uncheckedVideos > 0 && <span class="tag">Checking {count(uncheckedVideos, "video")}</span>}
      {warnings.length > 0 && <span class="tag partial">{count(warnings.length, "warning")}</span>}
      {isComplete && !search.newMatches && <span class="quiet small">Nothing new</span>}
    </span>
  );
}

/** The badge on the header's link. */
export function NewsBadge() {
  const total = newMatchCount.value;
  if (!(total || anySearchFails.value)) return null;
  const meaning = [total && newMatches(total), anySearchFails.value && "a search could not be run"];
  return (
    <span class="count" title={meaning.filter(Boolean).join("; ")}>
      {total > 99 ? "99+" : total || ""}
      {anySearchFails.value && "!"}
    </span>
  );
}
