import { computed } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Line } from "v1/video";
import { SOURCES } from "../search/Why";
import { placeAt } from "../time/spans";
import { Empty } from "../ui/Empty";
import { folded } from "../ui/words";
import { useDesk } from "./desk";
import { useCurrent } from "./useCurrent";

const trackOf = ({ source, language, track }: Line) =>
  source === "subtitle"
    ? `Subtitles: ${[language, track].filter(Boolean).join(", ")}`
    : source === "speech"
      ? "Speech"
      : `${SOURCES[source]}`;

export function Transcript({ shown }: { shown: boolean }) {
  const { transport, lines: every } = useDesk();
  const [{ track, wanted }, setFilter] = useState({ track: "", wanted: "" });
  const tracks = useMemo(() => Map.groupBy(every.value, trackOf), [every.value]);
  const names = [...tracks.keys()].toSorted().toReversed(); // subtitles, speech, and then the screen
  const name = tracks.has(track) ? track : (names[0] ?? "");
  const lines = useMemo(
    () => tracks.get(name)?.filter(({ text }) => folded(text).includes(folded(wanted))) ?? [],
    [tracks, name, wanted],
  );
  const place = useMemo(
    () => computed(() => placeAt(lines, transport.time.value + transport.frame / 2)),
    [lines, transport],
  );
  const list = useCurrent<HTMLDivElement>(place, lines, shown);
  const steer = (event: KeyboardEvent) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const here = lines[place.value]?.start ?? -1;
    const next = step > 0 ? lines[place.value + 1] : lines.findLast((line) => line.start < here);
    if (next) transport.show(next.start);
  };
  if (!name)
    return (
      <Empty icon="card" title="No words">
        <p>No subtitles, speech or text on screen have been found.</p>
      </Empty>
    );
  return (
    <>
      <div class="row tools">
        <input
          class="grow"
          type="search"
          aria-label="Find in the transcript"
          placeholder="Find in the transcript"
          value={wanted}
          onInput={(event) => setFilter({ track, wanted: event.currentTarget.value })}
        />
        <select
          aria-label="Track"
          value={name}
          onChange={(event) => setFilter({ wanted, track: event.currentTarget.value })}
        >
          {names.map((one) => (
            <option key={one}>{one}</option>
          ))}
        </select>
      </div>
      <div ref={list} class="scroller">
        {lines.map((line) => (
          <button
            key={line}
            type="button"
            class="line"
            tabIndex={-1}
            onClick={() => transport.seek(line.start)}
            onKeyDown={steer}
          >
            <span class="code quiet small">{line.timecode}</span>
            <span lang={line.language || undefined} dir="auto">
              {line.text}
            </span>
          </button>
        ))}
      </div>
    </>
  );
}
