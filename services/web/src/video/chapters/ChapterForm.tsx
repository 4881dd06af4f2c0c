import { useComputed } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Item } from "v1/editing";
import { notify } from "../../shell/notices";
import { holds, same } from "../../time/spans";
import { Button } from "../../ui/Button";
import { Banner } from "../../ui/Empty";
import { Field, submitted } from "../../ui/Field";
import { when } from "../../ui/words";
import { useDesk } from "../desk";
import { StillPicker } from "../StillPicker";
import { useDraft } from "../useDraft";
import { chapterOf, describe, mergeWithNext, moveEdge, remove, split } from "./edits";

interface Words {
  title: string;
  description: string;
}

const differ = (a: Words, b: Words) => a.title !== b.title || a.description !== b.description;

function Edges({ item }: { item: Item }) {
  const desk = useDesk();
  const { time, frame } = desk.transport;
  const [alone, setAlone] = useState(false);
  const now = useComputed(() => (desk.transport.speed.value ? undefined : time.value)).value;
  const divides = now === undefined || (holds(item, now) && !same(item.start, now));
  return (
    <>
      <div class="row wrap">
        <Button onClick={() => moveEdge(desk, item, "start", time.peek(), alone)}>Start here</Button>
        <Button onClick={() => moveEdge(desk, item, "end", time.peek() + frame, alone)}>End here</Button>
        <Button disabled={!divides} onClick={() => holds(item, time.peek()) && split(desk, item, time.peek())}>
          Split here
        </Button>
        <Button disabled={desk.chapters.value.at(-1)?.id === item.id} onClick={() => mergeWithNext(desk, item)}>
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

export function ChapterForm({ item }: { item: Item }) {
  const desk = useDesk();
  const { title, description, thumbnail } = chapterOf(item);
  const saved = { title, description };
  const [draft, setDraft, latest] = useDraft<{ seen: Words; typed: Words }>(`chapter ${desk.id} ${item.id}`);
  const typed = draft?.typed ?? saved;
  const clash = draft && differ(draft.seen, saved) && differ(typed, saved);
  const type = (change: Partial<Words>) =>
    setDraft({ seen: draft && differ(typed, saved) ? draft.seen : saved, typed: { ...typed, ...change } });
  const save = async (seen: Words) => {
    if (differ(typed, saved) && !(await describe(desk, item, seen, typed))) return false;
    const now = latest();
    setDraft(now === draft ? undefined : now && { ...now, seen: typed });
    return true;
  };
  // Going elsewhere saves what was typed. If that fails, the chapter may be gone, so the words are shown.
  const leave = useRef(async () => {});
  leave.current = async () => {
    if (draft && !(await save(draft.seen)))
      notify({ text: `This was not saved: “${typed.title}” ${typed.description}`, failed: true });
  };
  useEffect(() => () => void leave.current(), []);
  return (
    <>
      <form class="stack" onSubmit={submitted(() => draft && save(clash ? saved : draft.seen))}>
        <Field label="Title">
          <input value={typed.title} maxLength={1000} onInput={(event) => type({ title: event.currentTarget.value })} />
        </Field>
        <Field label="Description">
          <textarea
            rows={2}
            value={typed.description}
            maxLength={10_000}
            onInput={(event) => type({ description: event.currentTarget.value })}
          />
        </Field>
        {clash && (
          <Banner>
            <span class="prose">
              {item.author} has meanwhile written: “{title}” {description}
            </span>
          </Banner>
        )}
        <div class="row wrap">
          <Button primary={differ(typed, saved)} type="submit">
            {clash ? "Replace theirs" : "Save"}
          </Button>
          {clash && <Button onClick={() => setDraft(undefined)}>Keep theirs</Button>}
          {item.author && (
            <span class="quiet small">
              {item.author} · {when(item.time)}
            </span>
          )}
        </div>
      </form>
      <StillPicker span={item} time={thumbnail} onPick={(time) => describe(desk, item, {}, { thumbnail: time })} />
      <Edges item={item} />
    </>
  );
}
