import { useComputed } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Item } from "v1/editing";
import { holds, overlap, same } from "../../time/spans";
import { Button } from "../../ui/Button";
import { DraftButtons, DraftField } from "../../ui/DraftField";
import { combined, type Draft, discard, PARAGRAPH_BREAK, useSettling } from "../../ui/draft";
import { Banner } from "../../ui/Empty";
import { Form } from "../../ui/Form";
import { askToDiscard } from "../../ui/Unsaved";
import { when } from "../../ui/words";
import { type Desk, useDesk } from "../desk";
import { itemDraft } from "../items";
import { StillPicker, thumbnailIn, thumbnailText } from "../StillPicker";
import { chapterOf, describe, merge, moveEdge, nextAfter, putBack, remove, split, titleOf, withWords } from "./edits";

const savedChapter = (desk: Desk, item: Item) => desk.chapters.value.find(({ id }) => id === item.id);

function chapterDraft(desk: Desk, item: Item): Draft {
  const texts = (now: Item) => {
    const { title, description, thumbnail } = chapterOf(now);
    return { title, description, thumbnail: thumbnailText(desk, thumbnail) };
  };
  return itemDraft(desk, "Chapters", () => savedChapter(desk, item) ?? item, texts);
}

function wordsIn(draft: Draft, item: Item) {
  const thumbnail = thumbnailIn(draft, chapterOf(item).thumbnail);
  return { title: draft.text("title"), description: draft.text("description"), thumbnail };
}

function Edges({ item, save }: { item: Item; save: () => Promise<boolean> }) {
  const desk = useDesk();
  const { time, frame } = desk.transport;
  const [alone, setAlone] = useState(false);
  const now = useComputed(() => (desk.transport.speed.value ? undefined : time.value)).value;
  const divides = now === undefined || (holds(item, now) && !same(item.start, now));
  const next = nextAfter(desk, item);
  // A merge rewrites the words, so what has been typed goes in first.
  const mergeNext = async () => next && (await save()) && merge(desk, item, next);
  return (
    <>
      <div class="row wrap tight">
        <Button onClick={() => moveEdge(desk, item, "start", time.peek(), alone)}>Start here</Button>
        <Button onClick={() => moveEdge(desk, item, "end", time.peek() + frame, alone)}>End here</Button>
        <Button disabled={!divides} onClick={() => split(desk, item, time.peek())}>
          Split here
        </Button>
        <Button disabled={!next} onClick={mergeNext}>
          Merge next
        </Button>
        <Button icon="trash" label="Remove the chapter" onClick={() => remove(desk, item)} />
      </div>
      <label class="row small quiet">
        <input type="checkbox" checked={alone} onChange={() => setAlone(!alone)} />
        Leave what is trimmed out of every chapter
      </label>
    </>
  );
}

/** Says that a chapter has gone, and offers what can be done with the words that were typed for it. */
function Gone({ item, draft, onOpen }: { item: Item; draft: Draft; onOpen: (id: string) => void }) {
  const desk = useDesk();
  const successor = desk.chapters.value.find((chapter) => overlap(chapter, item));
  const addTo = (chapter: Item) => {
    const target = chapterDraft(desk, chapter);
    for (const [name, separator] of [["title"], ["description", PARAGRAPH_BREAK]] as const) {
      const typed = draft.fields[name];
      if (typed) target.type(name, typed.label, combined(target.text(name), typed, separator));
    }
    discard(draft.key);
    onOpen(chapter.id);
  };
  return (
    <>
      <Banner>This chapter has been removed, or merged into another. What you typed is not saved.</Banner>
      <div class="row wrap">
        {successor && (
          <Button title={`Add it to “${titleOf(successor)}”`} onClick={() => addTo(successor)}>
            Add to the chapter there
          </Button>
        )}
        <Button onClick={() => draft.save(() => putBack(desk, withWords(item, wordsIn(draft, item))))}>
          Put it back
        </Button>
        <Button onClick={() => askToDiscard(draft.key)}>Discard</Button>
      </div>
    </>
  );
}

/** The form stays in place when its chapter goes, so that not even the word being typed is lost. */
export function ChapterForm({ item, onOpen }: { item: Item; onOpen: (id: string) => void }) {
  const desk = useDesk();
  const draft = chapterDraft(desk, item);
  useSettling(draft);
  const isGone = !savedChapter(desk, item);
  const write = async () => {
    const now = savedChapter(desk, item);
    return now ? describe(desk, now, wordsIn(draft, now)) : false;
  };
  const save = async () => !isGone && (!draft.isUnsaved || draft.save(write));
  return (
    <>
      <Form class="stack" aria-label="Chapter" onSubmit={save}>
        {isGone && <Gone item={item} draft={draft} onOpen={onOpen} />}
        <DraftField draft={draft} by={item.author} name="title" label="Title" maxLength={1000} />
        <DraftField draft={draft} by={item.author} name="description" label="Description" rows={2} maxLength={10_000} />
        <StillPicker draft={draft} span={item} saved={chapterOf(item).thumbnail} />
        {!isGone && <DraftButtons draft={draft}>{item.author && `${item.author} · ${when(item.time)}`}</DraftButtons>}
      </Form>
      {!isGone && <Edges item={item} save={save} />}
    </>
  );
}
