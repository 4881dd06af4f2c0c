/** The form in which an editor corrects, removes, adds or restores one line of words. */
import { create } from "@bufbuild/protobuf";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Correction, CorrectionSchema, type Item, ItemSchema } from "v1/editing";
import type { Annotation } from "v1/video";
import type { Span } from "../time/spans";
import { Button } from "../ui/Button";
import { DraftButtons, DraftField } from "../ui/DraftField";
import { useSettling } from "../ui/draft";
import { Form } from "../ui/Form";
import { askToDiscard } from "../ui/Unsaved";
import { when } from "../ui/words";
import { type Desk, newId, useDesk } from "./desk";
import { itemDraft } from "./items";

export const correctionOf = (item: Item): Correction =>
  item.kind.case === "correction" ? item.kind.value : create(CorrectionSchema);

const savedItem = (desk: Desk, id: string) => desk.items.value.find((item) => item.id === id);

function withText(item: Item, text: string): Item {
  return { ...item, kind: { case: "correction", value: { ...correctionOf(item), text } } };
}

/** Returns a line's correction, or one that is not yet saved and says what the line does. */
export function itemFor(desk: Desk, { itemId, start, end, track, origin, text }: Annotation): Item {
  const value = { track, origin, text, heard: text };
  return savedItem(desk, itemId) ?? create(ItemSchema, { id: itemId, start, end, kind: { case: "correction", value } });
}

/** Returns an empty correction that adds a line. */
export function newLine({ start, end }: Span, track: string, origin: string): Item {
  return create(ItemSchema, { id: newId(), start, end, kind: { case: "correction", value: { track, origin } } });
}

/** `opened` is the correction as it was when the form was opened. One that is not yet saved has no revision. */
export function LineForm({ opened, onClose }: { opened: Item; onClose: () => void }) {
  const desk = useDesk();
  const { transport } = desk;
  const box = useRef<HTMLDivElement>(null);
  const marks = () => `${transport.markIn.value} ${transport.markOut.value}`;
  const [marksAtFirst] = useState(marks);
  const isNewLine = () => !(savedItem(desk, opened.id) || correctionOf(opened).heard);
  const now = (): Item => {
    if (desk.latestChange.value === undefined) return opened;
    const unsaved = { ...withText(opened, correctionOf(opened).heard), revision: 0n, author: "" };
    const isMarkedAnew = isNewLine() && marks() !== marksAtFirst;
    const start = (isMarkedAnew ? transport.markIn.value : undefined) ?? opened.start;
    const end = (isMarkedAnew ? transport.markOut.value : undefined) ?? Math.max(opened.end, start + 1);
    return savedItem(desk, opened.id) ?? { ...unsaved, start, end };
  };
  const draft = itemDraft(desk, "Transcript", now, (item) => ({ text: correctionOf(item).text }));
  useSettling(draft);
  useLayoutEffect(() => box.current?.querySelector("textarea")?.focus({ preventScroll: true }), []);

  const item = now();
  const { text, heard } = correctionOf(item);
  const put = (typed: string) => {
    const words = typed.trim().split(/\s+/).join(" ");
    const { text, heard } = correctionOf(now());
    if (words === text) return Promise.resolve();
    const action = heard || text ? "Corrected a line to" : "Added the line";
    const summary = words ? `${action} “${words}”` : `Removed the line “${text}”`;
    return desk.change(summary, { put: [withText(now(), words)] });
  };
  const save = async () => {
    if ((await draft.save(() => put(draft.text("text")))) && !draft.isUnsaved) onClose();
  };
  const instead = (change: () => Promise<void>) => async () => {
    if (!(await askToDiscard(draft.key))) return;
    await change();
    onClose();
  };
  const restore = () => desk.change(`Restored the line “${heard}”`, { remove: [item] });
  const saveOnEnter = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLTextAreaElement)) return;
    event.preventDefault();
    event.target.form?.requestSubmit();
  };
  return (
    <div ref={box} class="tools correction">
      <Form class="stack" aria-label="Line" onSubmit={save} onKeyDown={saveOnEnter}>
        <div class="row wrap tight">
          <Button icon="play" title="Play the line" onClick={() => transport.play(item)}>
            {transport.timecode.at(item.start)} to {transport.timecode.at(item.end)}
          </Button>
          <span class="grow" />
          {item.revision > 0n && heard && <Button onClick={instead(restore)}>Restore</Button>}
          {text && <Button icon="trash" label="Remove the line" onClick={instead(() => put(""))} />}
        </div>
        {isNewLine() && <p class="quiet small">Mark in and out to give it other times.</p>}
        <DraftField draft={draft} by={item.author} name="text" label="Words" rows={2} maxLength={1000} />
        {item.revision > 0n && heard && (
          <p class="quiet small">
            It was: <span dir="auto">{heard}</span>
          </p>
        )}
        <DraftButtons draft={draft} onCancel={onClose}>
          {item.author && `${item.author} · ${when(item.time)}`}
        </DraftButtons>
      </Form>
    </div>
  );
}
