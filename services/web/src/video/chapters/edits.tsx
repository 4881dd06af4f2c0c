/** The changes that can be made to a video's chapters. Each resolves to false if the user backs out of it. */
import { create, equals } from "@bufbuild/protobuf";
import { type Chapter, ChapterSchema, type Item, ItemSchema } from "v1/editing";
import { holds, overlap, SLACK, type Span, same } from "../../time/spans";
import { confirmed } from "../../ui/confirm";
import { drafts, joined, PARAGRAPH_BREAK } from "../../ui/draft";
import { count } from "../../ui/words";
import type { Desk } from "../desk";

export const chapterOf = (item: Item): Chapter =>
  item.kind.case === "chapter" ? item.kind.value : create(ChapterSchema);
export const titleOf = (item: Item) => chapterOf(item).title || "Untitled chapter";
export const nextAfter = (desk: Desk, item: Item) => desk.chapters.value.find(({ start }) => start > item.start);
export const hasDraft = (desk: Desk, item: Item) => desk.draftKey("Chapters", item.id) in drafts.value;

export function withWords(item: Item, words: Partial<Chapter>): Item {
  return { ...item, kind: { case: "chapter", value: { ...chapterOf(item), ...words } } };
}

const isAutomatic = (item: Item) => item.revision === 0n;

function fresh(desk: Desk, { start, end }: Span, title = ""): Item {
  const id = desk.newIdFor(`chapter ${start} ${end}`);
  return create(ItemSchema, { id, start, end, kind: { case: "chapter", value: { title } } });
}

/** Returns a chapter as the page shows it now. */
function current(desk: Desk, { id }: Item): Item {
  const item = desk.chapters.peek().find((chapter) => chapter.id === id);
  if (!item) throw new Error("Someone has removed or merged that chapter in the meantime. Nothing was changed.");
  return item;
}

/** Makes room for a chapter: the others are trimmed, split around it, or dropped if it covers them. */
function placed(desk: Desk, chapter: Item, chapters = desk.chapters.peek()): Item[] {
  const others = chapters
    .filter(({ id }) => id !== chapter.id)
    .flatMap((other) => {
      if (!overlap(other, chapter)) return [other];
      const before = other.start < chapter.start - SLACK ? [{ ...other, end: chapter.start }] : [];
      if (other.end <= chapter.end + SLACK) return before;
      const rest = { start: chapter.end, end: other.end };
      return [...before, before.length ? fresh(desk, rest, chapterOf(other).title) : { ...other, ...rest }];
    });
  return [...others, chapter];
}

function agreesToLose(desk: Desk, chapters: Item[]): Promise<boolean> {
  const text = (
    <ul class="stack">
      {chapters.map((item) => (
        <li key={item.id}>
          <span class="title">
            {titleOf(item)} <span class="code quiet">{desk.transport.timecode.at(item.start)}</span>
          </span>
          <span class="small two-lines">{chapterOf(item).description}</span>
        </li>
      ))}
    </ul>
  );
  const title = `This removes ${count(chapters.length, "described chapter")}`;
  return confirmed({ title, text, confirm: chapters.length === 1 ? "Remove it" : "Remove them" });
}

/**
 * Saves how `wanted` differs from the chapters on the page. Every change comes through here, so none drops a described
 * chapter without asking, but for one that it has `absorbed` with its words.
 */
async function rewrite(desk: Desk, summary: string, wanted: Item[], absorbed?: Item): Promise<boolean> {
  const shown = desk.chapters.peek();
  const put = wanted.filter((item) => !shown.some((old) => old.id === item.id && equals(ItemSchema, old, item)));
  const remove = shown.filter((old) => !wanted.some((item) => item.id === old.id));
  const isDescribed = (item: Item) =>
    hasDraft(desk, item) || (!isAutomatic(item) && (chapterOf(item).title || chapterOf(item).description));
  const lost = remove.filter((item) => item !== absorbed && isDescribed(item));
  if (lost.length > 0 && !(await agreesToLose(desk, lost))) return false;
  await desk.change(summary, { put, remove, automatic: shown.filter(isAutomatic) });
  return true;
}

/** Resolves to the new chapter's id, if it was made. */
export async function make(desk: Desk, span: Span): Promise<string | undefined> {
  await desk.idle();
  const chapter = fresh(desk, span);
  return (await rewrite(desk, "Made a chapter", placed(desk, chapter))) ? chapter.id : undefined;
}

export async function describe(desk: Desk, item: Item, words: Partial<Chapter>): Promise<boolean> {
  const described = withWords(current(desk, item), words);
  return rewrite(desk, `Described “${titleOf(described)}”`, placed(desk, described));
}

/** Makes a chapter again that has gone. */
export function putBack(desk: Desk, item: Item): Promise<boolean> {
  return rewrite(desk, `Put back “${titleOf(item)}”`, placed(desk, { ...item, revision: 0n }));
}

/** A chapter that touched the edge follows it, unless `alone`. */
export async function moveEdge(desk: Desk, item: Item, edge: keyof Span, time: number, alone = false) {
  await desk.idle();
  const opposite = edge === "start" ? "end" : "start";
  const now = current(desk, item);
  const moved = { ...now, [edge]: time };
  if (moved.end - moved.start < desk.transport.frame - SLACK) throw new Error("A chapter must start before it ends.");
  const follows = (other: Item) => !alone && same(other[opposite], now[edge]) && !overlap(other, moved);
  const followed = desk.chapters.peek().map((other) => (follows(other) ? { ...other, [opposite]: time } : other));
  return rewrite(desk, `Moved the ${edge} of “${titleOf(now)}”`, placed(desk, moved, followed));
}

export async function split(desk: Desk, item: Item, time: number): Promise<boolean> {
  await desk.idle();
  const now = current(desk, item);
  if (!holds(now, time) || same(now.start, time)) throw new Error("Put the playhead inside the chapter to split it.");
  return rewrite(desk, `Split “${titleOf(now)}”`, placed(desk, fresh(desk, { start: time, end: now.end })));
}

/** Makes one chapter of two, with the titles and descriptions of both. */
export async function merge(desk: Desk, item: Item, nextItem: Item): Promise<boolean> {
  await desk.idle();
  const [first, next] = [current(desk, item), current(desk, nextItem)];
  if (nextAfter(desk, first) !== next) throw new Error("Another chapter comes next now. Nothing was changed.");
  const title = joined(chapterOf(first).title, chapterOf(next).title);
  const description = joined(chapterOf(first).description, chapterOf(next).description, PARAGRAPH_BREAK);
  const merged = withWords({ ...first, end: next.end }, { title, description });
  return rewrite(desk, `Merged “${titleOf(next)}” into “${titleOf(first)}”`, placed(desk, merged), next);
}

export async function remove(desk: Desk, item: Item): Promise<boolean> {
  await desk.idle();
  const others = desk.chapters.peek().filter(({ id }) => id !== item.id);
  return rewrite(desk, `Removed “${titleOf(item)}”`, others);
}

export async function reset(desk: Desk): Promise<boolean> {
  await desk.idle();
  return rewrite(desk, "Went back to the automatic chapters", []);
}
