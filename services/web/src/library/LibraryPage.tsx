import { useState } from "preact/hooks";
import { Library } from "v1/library";
import { State } from "v1/video";
import { call } from "../api/client";
import { canEdit, isAdmin } from "../api/session";
import { useLoad, usePolling } from "../api/useLoad";
import { useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/Empty";
import { FileButton } from "../ui/Field";
import { Icon } from "../ui/Icon";
import { useDrop } from "../ui/useDrop";
import { UploadRow, VideoRow } from "./Rows";
import { addFiles, arrivals, uploads } from "./uploads";
import { Vocabularies } from "./Vocabularies";

const STATES = {
  "All videos": [],
  "Being indexed": [State.INDEXING],
  Blocked: [State.BLOCKED],
  Failed: [State.FAILED],
  Damaged: [State.PARTIAL],
};
const PAGE = 50;

function Dropzone() {
  return (
    <div class={`dropzone ${useDrop(addFiles) ? "dropping" : ""}`}>
      <Icon name="upload" />
      <p class="grow">Drop videos and photos here, with their subtitle files.</p>
      <FileButton kind="primary" label="Choose files" multiple onFiles={addFiles} />
    </div>
  );
}

export function LibraryPage() {
  useTitle("Library");
  const [{ name, state }, setFilter] = useState({ name: "", state: "All videos" as keyof typeof STATES });
  const [tokens, setTokens] = useState<string[]>([]); // of the pages after the first, up to this one
  const request = {
    filter: { name },
    states: STATES[state],
    newestFirst: true,
    pageSize: PAGE,
    pageToken: tokens.at(-1),
  };
  const page = useLoad(JSON.stringify([request, arrivals.value]), (signal) =>
    call(Library.method.listVideos, request, signal),
  );
  const { videos = [], nextPageToken = "" } = page.value ?? {};
  usePolling(page, videos.some((video) => video.state === State.INDEXING) ? 700 : 5000);
  const filter = (change: { name?: string; state?: keyof typeof STATES }) => {
    setFilter({ name, state, ...change });
    setTokens([]);
  };
  const none = videos.length + uploads.value.length === 0;
  return (
    <div class="page narrow">
      <div class="row wrap">
        <h1 class="grow">Library</h1>
        <input
          type="search"
          aria-label="Find by name"
          placeholder="Title, house id or file"
          value={name}
          onInput={(event) => filter({ name: event.currentTarget.value })}
        />
        <select
          aria-label="State"
          value={state}
          onChange={(event) => filter({ state: event.currentTarget.value as typeof state })}
        >
          {Object.keys(STATES).map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
      </div>
      {canEdit.value && <Dropzone />}
      <Problem of={page} />
      {none && page.value && (
        <Empty
          icon="film"
          title={name || STATES[state].length ? "No video passes the filter" : "The library is empty"}
        />
      )}
      <ul class="card list" aria-label="Videos" hidden={none}>
        {uploads.value.map((one) => (
          <UploadRow key={one.file} upload={one} />
        ))}
        {videos.map((video) => (
          <VideoRow key={video.id} video={video} onChange={page.reload} />
        ))}
      </ul>
      {(tokens.length > 0 || nextPageToken) && (
        <div class="row middle">
          <Button icon="back" disabled={!tokens.length} onClick={() => setTokens(tokens.slice(0, -1))}>
            Newer
          </Button>
          <Button icon="on" disabled={!nextPageToken} onClick={() => setTokens([...tokens, nextPageToken])}>
            Older
          </Button>
        </div>
      )}
      {isAdmin.value && <Vocabularies />}
    </div>
  );
}
