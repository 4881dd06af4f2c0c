import { useRef, useState } from "preact/hooks";
import type { Item } from "v1/editing";
import type { Segment } from "v1/video";
import { canEdit } from "../../api/session";
import { same } from "../../time/spans";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Thumb } from "../../ui/Thumb";
import { useDesk } from "../desk";
import { itemsInDrafts, useInView } from "../items";
import { ChapterForm } from "./ChapterForm";
import { chapterOf, hasDraft, make, reset, titleOf } from "./edits";

const GLIMPSE = 3; // seconds

interface RowProps {
  item: Item;
  chosen: boolean;
  /** Whether one of its texts has the focus. */
  typing: boolean;
  onChoose: (id: string) => void;
  onTyping: (id: string) => void;
}

/** Shows a chapter's summary and its keywords, as far as it has them. */
function About({ chapter: { summary, keywords } }: { chapter: Segment }) {
  if (!summary && !keywords.length) return null;
  return (
    <div class="about small">
      {summary && <p dir="auto">{summary}</p>}
      {keywords.length > 0 && (
        <p class="quiet" dir="auto">
          <span class="unseen">Keywords: </span>
          {keywords.join(" · ")}
        </p>
      )}
    </div>
  );
}

function ChapterRow({ item, chosen, typing, onChoose, onTyping }: RowProps) {
  const desk = useDesk();
  const row = useInView<HTMLLIElement>(chosen);
  const open = chosen || typing || hasDraft(desk, item);
  const isText = ({ target }: Event) => (target as Element).matches("textarea, [type=text]");
  const { transport } = desk;
  const { start, end } = item;
  const found = desk.outline.value?.chapters.find((chapter) => same(chapter.start, start) && same(chapter.end, end));
  return (
    <li
      ref={row}
      onFocusIn={(event) => isText(event) && onTyping(item.id)}
      onFocusOut={() => onTyping("")}
      class={`card chapter ${desk.chapter.value?.id === item.id ? "current" : ""}`}
    >
      <button type="button" class="entry" aria-expanded={open} onClick={() => onChoose(chosen ? "" : item.id)}>
        <Thumb keyframe={desk.still(item, chapterOf(item).thumbnail)?.name} />
        <span class="grow">
          <span class="title">{titleOf(item)}</span>
          <span class="quiet small">
            <span class="code">
              {transport.timecode.at(start)} – {transport.timecode.at(end)}
            </span>{" "}
            · {length(end - start)}
          </span>
        </span>
      </button>
      {found && <About chapter={found} />}
      {open && (
        <div class="stack padded">
          <div class="row wrap tight">
            <Button icon="first" label="Go to its start" onClick={() => transport.show(start)} />
            <Button onClick={() => transport.play({ start, end: Math.min(start + GLIMPSE, end) })}>Play start</Button>
            <Button icon="play" onClick={() => transport.play(item)}>
              Play all
            </Button>
            <Button onClick={() => transport.play({ start: Math.max(end - GLIMPSE, start), end })}>Play end</Button>
            <Button icon="last" label="Go to its end" onClick={() => transport.toEnd(end)} />
          </div>
          {canEdit.value ? (
            <ChapterForm item={item} onOpen={onChoose} />
          ) : (
            <p class="prose">{chapterOf(item).description}</p>
          )}
        </div>
      )}
    </li>
  );
}

/** Returns the chapters, and in their places those that have gone while they were being described. */
function useRows(typingId: string): Item[] {
  const desk = useDesk();
  const lastRows = useRef<Item[]>([]);
  const typedIn = lastRows.current.filter((item) => item.id === typingId || hasDraft(desk, item));
  const newestLast = [...itemsInDrafts(desk, "Chapters"), ...typedIn, ...desk.chapters.value];
  const byId = new Map(newestLast.map((item) => [item.id, item]));
  const isLoaded = desk.latestChange.value !== undefined;
  lastRows.current = isLoaded ? [...byId.values()].toSorted((a, b) => a.start - b.start) : [];
  return lastRows.current;
}

export function Chapters() {
  const desk = useDesk();
  const [chosenId, setChosenId] = useState(() => itemsInDrafts(desk, "Chapters")[0]?.id ?? "");
  const [typingId, setTypingId] = useState("");
  const [rows, marked] = [useRows(typingId), desk.transport.marked];
  const edited = desk.itemsOf("chapter").length > 0;
  const fromMarks = async () => {
    const made = marked && (await make(desk, marked));
    if (!made) return;
    desk.transport.clearMarks();
    setChosenId(made);
  };
  return (
    <>
      <div class="row wrap tools">
        <span class="quiet small grow">{edited ? "Edited chapters" : "Automatic chapters"}</span>
        {canEdit.value && edited && <Button onClick={() => reset(desk)}>Back to automatic</Button>}
        {canEdit.value && (
          <Button
            icon="plus"
            disabled={!marked}
            title="Mark in and out first, or choose two shots under Shots"
            onClick={fromMarks}
          >
            From in to out
          </Button>
        )}
      </div>
      <div class="scroller padded stack">
        {rows.length === 0 && (
          <Empty icon="film" title="No chapters yet">
            <p>They come with the full profile, or you can make your own.</p>
          </Empty>
        )}
        <ol class="stack" aria-label="Chapters">
          {rows.map((item) => (
            <ChapterRow
              key={item.id}
              item={item}
              chosen={item.id === chosenId}
              typing={item.id === typingId}
              onChoose={setChosenId}
              onTyping={setTypingId}
            />
          ))}
        </ol>
      </div>
    </>
  );
}
