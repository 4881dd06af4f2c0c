import { computed } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Annotation, Stage } from "v1/video";
import { trackSpec, trackSpecs } from "../api/tracks";
import { placeAt } from "../time/spans";
import { Empty } from "../ui/Empty";
import { folded } from "../ui/words";
import { useDesk } from "./desk";
import { hasResult } from "./Stages";
import { useCurrent } from "./useCurrent";

const DOUBTFUL = 0.5; // a line's confidence

function whyNoWords(stages: Stage[]): string {
  if (stages.length === 0) return "It was indexed with the fast profile, which does not look for words.";
  if (stages.some(({ name }) => name === "speech")) return "No subtitles, speech or text on screen have been found.";
  return "No subtitles or text on screen have been found. Speech is turned off in the settings.";
}

function titleOf({ track, language, origin }: Annotation): string {
  const spec = trackSpec(track);
  const title = spec?.title ?? track;
  return spec?.hasAlternatives ? `${title}: ${[language, origin].filter(Boolean).join(", ")}` : title;
}

/** Groups a video's words by what the menu calls them, in the order of the tracks. */
function transcripts(annotations: Annotation[]): Map<string, Annotation[]> {
  const specs = trackSpecs.value.filter((spec) => spec.hasWords);
  const lines = specs.flatMap((spec) => annotations.filter(({ track }) => track === spec.name));
  return Map.groupBy(lines, titleOf);
}

export function Transcript({ shown }: { shown: boolean }) {
  const { transport, annotations, video } = useDesk();
  const [{ track, wanted }, setFilter] = useState({ track: "", wanted: "" });
  const tracks = useMemo(() => transcripts(annotations.value), [annotations.value]);
  const names = [...tracks.keys()];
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
  const writers = trackSpecs.value.flatMap((spec) => (spec.hasWords ? spec.stages : []));
  const stages = video.value.stages.filter((stage) => writers.includes(stage.name));
  const doubts = stages
    .filter((stage) => stage.reason || !hasResult(stage))
    .map((stage) => (
      <p key={stage.name} class="caution small">
        {stage.name}: {stage.reason || "It has not finished yet."}
      </p>
    ));
  if (!name)
    return (
      <Empty icon="card" title="No words">
        {doubts.length ? doubts : <p>{whyNoWords(stages)}</p>}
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
      {doubts.length > 0 && <div class="tools">{doubts}</div>}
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
              {(line.score ?? 1) < DOUBTFUL && <span class="quiet small"> (unclear)</span>}
            </span>
          </button>
        ))}
      </div>
    </>
  );
}
