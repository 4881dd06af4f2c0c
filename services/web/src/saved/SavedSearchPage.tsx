import { useState } from "preact/hooks";
import { type SavedSearch, SavedSearches } from "v1/saved_searches";
import { call, hasReason } from "../api/client";
import { useLive } from "../api/useLoad";
import { go, useParams, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { Banner, Empty, Problem } from "../ui/Empty";
import { count, when } from "../ui/words";
import { News } from "./News";
import { Matches, WholeLibrary } from "./SavedHits";
import { NameField } from "./SaveSearch";

const VIEWS = { new: "New matches", raised: "All matches", library: "Whole library" };

function Actions({ search }: { search: SavedSearch }) {
  const [renaming, setRenaming] = useState(false);
  const rename = (fields: FormData) =>
    call(SavedSearches.method.renameSavedSearch, { search: search.id, name: String(fields.get("name")) });
  const remove = async () => {
    const agreed = await confirmed({
      title: `Delete “${search.name}”?`,
      text: "Its list of matches goes with it. The videos stay in the library.",
      confirm: "Delete it",
    });
    if (!agreed) return;
    await call(SavedSearches.method.deleteSavedSearch, { search: search.id });
    go("/saved", { replace: true });
  };
  return (
    <>
      <Button onClick={() => setRenaming(true)}>Rename</Button>
      <Button icon="trash" onClick={remove}>
        Delete
      </Button>
      {renaming && (
        <Dialog title="Rename this search" confirm="Rename" onConfirm={rename} onClose={() => setRenaming(false)}>
          <NameField name={search.name} />
        </Dialog>
      )}
    </>
  );
}

function Gaps({ search }: { search: SavedSearch }) {
  return (
    <>
      {search.error && (
        <Banner>
          It could not be run over {count(search.uncheckedVideos, "new video")}, and will be tried again. {search.error}
        </Banner>
      )}
      {search.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
    </>
  );
}

export function SavedSearchPage({ id }: { id: string }) {
  const [{ show }, change] = useParams({ show: "new" });
  const loaded = useLive(id, (signal) => call(SavedSearches.method.getSavedSearch, { search: id }, signal));
  const search = loaded.value;
  useTitle(search?.name ?? "Saved search");
  if (hasReason(loaded.error, "NOT_FOUND")) {
    return (
      <div class="page narrow">
        <h1 class="unseen">Saved search</h1>
        <Empty icon="bell" title="There is no such saved search">
          <p>Its owner may have deleted it.</p>
          <a class="button primary" href="/saved">
            Your saved searches
          </a>
        </Empty>
      </div>
    );
  }
  return (
    <div class="page">
      <Problem of={loaded} />
      {search && (
        <>
          <div class="row wrap">
            <h1 class="grow">{search.name}</h1>
            {search.canChange && <Actions search={search} />}
          </div>
          <div class="row wrap">
            <p class="quiet small">
              {search.description} · saved by {search.author}, {when(search.createTime)}
            </p>
            <News search={search} />
          </div>
          <Gaps search={search} />
          <div class="row wrap">
            {Object.entries(VIEWS).map(([view, label]) => (
              <Button key={view} aria-pressed={view === show} onClick={() => change({ show: view })}>
                {label}
              </Button>
            ))}
          </div>
          {show === "library" ? (
            <WholeLibrary search={search} />
          ) : (
            <Matches key={show} search={search} includeSeen={show === "raised"} />
          )}
        </>
      )}
    </div>
  );
}
