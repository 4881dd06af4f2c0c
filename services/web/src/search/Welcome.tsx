import { Library } from "v1/library";
import { call } from "../api/client";
import { useLive } from "../api/useLoad";
import { momentUrl } from "../shell/route";
import { lengthIn } from "../time/timecode";
import { Empty, Problem } from "../ui/Empty";
import { Thumb } from "../ui/Thumb";
import { nameOf } from "../ui/words";
import { searchUrl } from "./question";

const EXAMPLES = [
  "a crowd at night",
  '"good evening"',
  "a street NOT cars",
  "a door opens then a man runs within 30 s",
];

export function Welcome() {
  const recent = useLive("recent", () => call(Library.method.listVideos, { pageSize: 10, descending: true }));
  if (!recent.value) return <Problem of={recent} />;
  if (recent.value.videos.length === 0) {
    return (
      <Empty icon="film" title="There is nothing to search yet">
        <p>Add footage, and its first minutes can be found while the rest is still being read.</p>
        <a class="button primary" href="/library">
          Go to the library
        </a>
      </Empty>
    );
  }
  return (
    <>
      <p class="row wrap middle">
        {EXAMPLES.map((q) => (
          <a key={q} class="chip" href={searchUrl({ q })}>
            {q}
          </a>
        ))}
      </p>
      <h2 class="section">Lately added</h2>
      <ul class="grid">
        {recent.value.videos
          .filter((video) => video.searchable)
          .map((video) => (
            <li key={video.id} class="card hit">
              <a href={momentUrl(video.id)}>
                <Thumb keyframe={video.poster?.name}>
                  <span class="badge right">{lengthIn(video.duration)}</span>
                </Thumb>
                <span class="title clipped">{nameOf(video)}</span>
              </a>
              <p class="why last quiet">{video.date}</p>
            </li>
          ))}
      </ul>
    </>
  );
}
