import { useLive } from "../api/useLoad";
import { useTitle } from "../shell/route";
import { Empty, Problem } from "../ui/Empty";
import { when } from "../ui/words";
import { News } from "./News";
import { loadSavedSearches, savedSearchUrl } from "./searches";

export function SavedSearchesPage() {
  useTitle("Saved searches");
  const searches = useLive("saved searches", loadSavedSearches);
  return (
    <div class="page narrow">
      <h1>Saved searches</h1>
      <Problem of={searches} />
      {searches.value?.length === 0 && (
        <Empty icon="bell" title="You have no saved searches yet">
          <p>Search for something, and press “Save this search”. Its matches in new videos then come here.</p>
          <a class="button primary" href="/">
            Search the archive
          </a>
        </Empty>
      )}
      <ul class="card list" aria-label="Saved searches" hidden={!searches.value?.length}>
        {searches.value?.map((search) => (
          <li key={search.id} class="entry">
            <div class="grow">
              <a class="title" href={savedSearchUrl(search.id)}>
                {search.name}
              </a>
              <p class="quiet small">
                {search.description} · saved {when(search.createTime)}
              </p>
            </div>
            <News search={search} />
          </li>
        ))}
      </ul>
    </div>
  );
}
