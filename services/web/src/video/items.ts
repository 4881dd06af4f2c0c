/** What the forms of chapters, cards and lines share. */
import { fromJson, type JsonValue, toJson } from "@bufbuild/protobuf";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Item, ItemSchema } from "v1/editing";
import { Draft, draftsOf } from "../ui/draft";
import { nameOf } from "../ui/words";
import type { Desk } from "./desk";

type Panel = "Chapters" | "Cards" | "Transcript";

/** Returns the draft of an item. `now` gives the item as it is saved, or as it was last seen if it has gone. */
export function itemDraft(
  desk: Desk,
  panel: Panel,
  now: () => Item,
  texts: (item: Item) => Record<string, string>,
): Draft {
  const item = now();
  const { case: kind } = item.kind;
  const timecode = desk.transport.timecode.at(item.start);
  return new Draft(desk.draftKey(panel, item.id), {
    title: `The ${kind} at ${timecode} in ${nameOf(desk.video.peek())}`,
    page: desk.address(panel, item.start),
    context: toJson(ItemSchema, item),
    saved: () => texts(now()),
  });
}

/** Returns the items that have drafts, as they were when last typed in. */
export function itemsInDrafts(desk: Desk, panel: Panel): Item[] {
  return draftsOf(desk.draftKey(panel)).map(([, { context }]) => fromJson(ItemSchema, context as JsonValue));
}

/** Returns a ref for a form, which is scrolled into view when it opens. */
export function useInView<T extends HTMLElement>(isOpen = true) {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    if (!isOpen) return;
    const scroller = element.current?.closest(".scroller");
    const isTooTall = (element.current?.offsetHeight ?? 0) > (scroller?.clientHeight ?? 0);
    element.current?.scrollIntoView({ block: isTooTall ? "start" : "nearest" });
  }, [isOpen]);
  return element;
}
