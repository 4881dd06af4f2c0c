import { create } from "@bufbuild/protobuf";
import { computed, useSignal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Item } from "v1/editing";
import { type Annotation, AnnotationSchema, type Stage } from "v1/video";
import { canEdit } from "../api/session";
import { trackSpec, trackSpecs } from "../api/tracks";
import { overlap, placeAt, type Span } from "../time/spans";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { folded } from "../ui/words";
import { type Desk, useDesk } from "./desk";
import { itemsInDrafts } from "./items";
import { correctionOf, itemFor, LineForm, newLine } from "./LineForm";
import { hasResult } from "./Stages";
import { speakerOf } from "./sound/labels";
import { useCurrent } from "./useCurrent";

const DOUBTFUL = 0.5; // a line's confidence
const NEW_LINE_SECONDS = 4;
const MIN_GAP_SECONDS = 0.4; // for a word to have been missed in it
const SPEECH = "speech";

function whyNoWords(stages: Stage[]): string {
  if (stages.length === 0) return "It was indexed with the fast profile, which does not look for words.";
  if (stages.some(({ name }) => name === "speech")) return "No subtitles, speech or text on screen have been found.";
  return "No subtitles or text on screen have been found. Speech is turned off in the settings.";
}

function titleOf({ track, language, origin }: Annotation): string {
  const spec = trackSpec(track);
  const title = spec?.title ?? track;
  if (track === SPEECH && origin) return `${title}: ${origin}`;
  return spec?.hasAlternatives ? `${title}: ${[language, origin].filter(Boolean).join(", ")}` : title;
}

/** Returns the languages of one sound track's speech, as the menu adds them to its name. */
function languagesOf(lines: Annotation[] = []): string {
  const spoken = lines.filter(({ track, origin, language }) => track === SPEECH && origin && language);
  return [...new Set(spoken.map(({ language }) => `, ${language}`))].join("");
}

/** Groups a video's words by what the menu calls them, in the order of the tracks. */
function transcripts(annotations: Annotation[]): Map<string, Annotation[]> {
  const specs = trackSpecs.value.filter((spec) => spec.hasWords);
  const lines = specs.flatMap((spec) => annotations.filter(({ track }) => track === spec.name));
  return Map.groupBy(lines, titleOf);
}

/** Returns the annotations, and an empty one for each line that has been removed, so that it can be restored. */
function withRemovedLines(desk: Desk): Annotation[] {
  const annotations = desk.annotations.value;
  const removals = desk.itemsOf("correction").filter((item) => !correctionOf(item).text);
  const removed = removals.map((item) => {
    const { track, origin } = correctionOf(item);
    const language = annotations.find((line) => line.track === track && line.origin === origin)?.language;
    const { id: itemId, start, end } = item;
    const timecode = desk.transport.timecode.at(start);
    return create(AnnotationSchema, { track, origin, language, start, end, timecode, itemId, corrected: true });
  });
  return [...annotations, ...removed].sort((first, second) => first.start - second.start);
}

/** Returns the times for a new line: what is marked if that is free, or else the first gap from the playhead. */
function roomForLine({ transport }: Desk, lines: Annotation[]): Span {
  const others = lines.filter(({ track, text }) => text && trackSpec(track)?.isProse);
  const { marked } = transport;
  const isMarked = transport.markIn.peek() !== undefined && transport.markOut.peek() !== undefined;
  if (marked && isMarked && !others.some((line) => overlap(line, marked))) return marked;
  let start = transport.time.peek();
  for (const line of others) {
    if (line.start >= start + MIN_GAP_SECONDS) return { start, end: Math.min(start + NEW_LINE_SECONDS, line.start) };
    start = Math.max(start, line.end);
  }
  return { start, end: Math.min(start + NEW_LINE_SECONDS, transport.duration) };
}

function Role({ line }: { line: Annotation }) {
  const { role = "other" } = line.attributes;
  return role === "other" ? null : <span class="quiet small"> ({role})</span>;
}

function Words({ line, before }: { line: Annotation; before?: Annotation }) {
  const desk = useDesk();
  const speaker = speakerOf(line);
  const beginsTurn = speaker && !(before && speakerOf(before) === speaker);
  return (
    <span lang={line.language || undefined} dir="auto">
      {beginsTurn && <b class="speaker quiet small">{speaker}</b>}
      {line.text || <del class="quiet">{correctionOf(itemFor(desk, line)).heard}</del>}
      <Role line={line} />
      {(line.score ?? 1) < DOUBTFUL && <span class="quiet small"> (unclear)</span>}
      {line.corrected && <span class="quiet small"> ({line.text ? "corrected" : "removed"})</span>}
    </span>
  );
}

export function Transcript({ shown }: { shown: boolean }) {
  const desk = useDesk();
  const { transport, annotations, video } = desk;
  const editable = canEdit.value && video.value.stages.some(({ name }) => name === "words");
  const [opened, setOpened] = useState(() => itemsInDrafts(desk, "Transcript"));
  const clicked = useSignal(""); // the id of a line, which tells apart those that start together
  const [{ track, wanted }, setFilter] = useState({ track: "", wanted: "" });
  const tracks = useMemo(
    () => transcripts(editable ? withRemovedLines(desk) : annotations.value),
    [annotations.value, editable],
  );
  const names = [...tracks.keys()];
  const name = tracks.has(track) ? track : (names[0] ?? "");
  const lines = useMemo(
    () => tracks.get(name)?.filter(({ text }) => folded(text).includes(folded(wanted))) ?? [],
    [tracks, name, wanted],
  );
  const place = useMemo(
    () =>
      computed(() => {
        const last = placeAt(lines, transport.time.value + transport.frame / 2);
        let chosen = last;
        while (chosen >= 0 && lines[chosen]?.start === lines[last]?.start) {
          if (lines[chosen]?.itemId === clicked.value) return chosen;
          chosen--;
        }
        return last;
      }),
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
  const open = (item: Item) => {
    const unsaved = itemsInDrafts(desk, "Transcript").map(({ id }) => id);
    setOpened([...opened.filter(({ id }) => id !== item.id && unsaved.includes(id)), item]);
  };
  const correct = (line = lines[Math.max(place.peek(), 0)]) => editable && line && open(itemFor(desk, line));
  const add = (to: Annotation[]) => open(newLine(roomForLine(desk, to), to[0]?.track ?? SPEECH, to[0]?.origin ?? ""));
  const lacksSpeech = ![...tracks.values()].some(([first]) => first?.track === SPEECH);
  const addSpeech = editable && lacksSpeech && (
    <Button icon="plus" onClick={() => add([])}>
      Add speech
    </Button>
  );
  const forms = opened.map((item) => (
    <LineForm key={item.id} opened={item} onClose={() => setOpened((all) => all.filter(({ id }) => id !== item.id))} />
  ));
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
      <>
        {forms}
        <Empty icon="card" title="No words">
          {doubts.length ? doubts : <p>{whyNoWords(stages)}</p>}
          {addSpeech}
        </Empty>
      </>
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
            <option key={one} value={one}>
              {one}
              {languagesOf(tracks.get(one))}
            </option>
          ))}
        </select>
      </div>
      {doubts.length > 0 && <div class="tools">{doubts}</div>}
      {editable && (
        <div class="row wrap tight tools">
          <Button title="Or double-click any line" disabled={lines.length === 0} onClick={() => correct()}>
            Correct this line
          </Button>
          <Button icon="plus" onClick={() => add(tracks.get(name) ?? [])}>
            Add a line
          </Button>
          {addSpeech}
        </div>
      )}
      {forms}
      <div ref={list} class="scroller">
        {lines.map((line, index) => (
          <button
            key={line}
            type="button"
            class="line"
            tabIndex={-1}
            onClick={() => {
              clicked.value = line.itemId;
              transport.seek(line.start);
            }}
            onDblClick={() => correct(line)}
            onKeyDown={steer}
          >
            <span class="code quiet small">{line.timecode}</span>
            <Words line={line} before={lines[index - 1]} />
          </button>
        ))}
      </div>
    </>
  );
}
