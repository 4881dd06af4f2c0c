import { signal } from "@preact/signals";
import { Library } from "v1/library";
import type { Hit } from "v1/search";
import { call } from "../api/client";
import { onSignOut } from "../api/session";
import { useLive } from "../api/useLoad";

const MAX_IDS = 1000; // in one call

/** The ids of the videos that have left the library since their hits were found. */
export const deletedVideos = signal<ReadonlySet<string>>(new Set());
onSignOut(() => {
  deletedVideos.value = new Set();
});

/** Keeps `deletedVideos` true for the videos of some hits. */
export function useDeletions(hits: readonly Hit[]): void {
  const ids = [...new Set(hits.map((hit) => hit.videoId))];
  useLive(ids.join(), async (signal) => {
    for (let first = 0; first < ids.length; first += MAX_IDS) {
      const asked = ids.slice(first, first + MAX_IDS);
      const { videos } = await call(Library.method.batchGetVideos, { ids: asked }, signal);
      const alive = new Set(videos.map((video) => video.id));
      const gone = asked.filter((id) => !alive.has(id) && !deletedVideos.peek().has(id));
      if (gone.length) deletedVideos.value = new Set([...deletedVideos.peek(), ...gone]);
    }
  });
}
