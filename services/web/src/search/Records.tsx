import { momentUrl } from "../shell/route";
import { count, nameOf, spelledDate } from "../ui/words";
import type { HitList } from "./hitList";

const SHOWN = 3;

/** Lists the records from a catalogue that have a search's words, and no media to show. */
export function Records({ list }: { list: HitList }) {
  const records = list.records.value;
  if (!records) return null;
  const every = `/library?${new URLSearchParams({ state: "no-media", words: list.question.q })}`;
  return (
    <section class="stack" aria-label="Records">
      <div class="row wrap">
        <h2 class="grow">In the catalogue, with no media</h2>
        {records.count > SHOWN && (
          <a class="button" href={every}>
            Show all {count(records.count, "record")}
          </a>
        )}
      </div>
      <ul class="card list">
        {records.best.slice(0, SHOWN).map(
          ({ video, words }) =>
            video && (
              <li key={video.id} class="entry">
                <div class="grow">
                  <a class="title" href={momentUrl(video.id)}>
                    {nameOf(video)}
                  </a>
                  <p class="quiet small clipped">
                    {[video.metadata?.houseId, spelledDate(video.date), words?.text !== nameOf(video) && words?.text]
                      .filter(Boolean)
                      .join(" · ")}
                  </p>
                </div>
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
