import { create, equals } from "@bufbuild/protobuf";
import { type Chapter, ChapterSchema, type Item, ItemSchema } from "v1/editing";
import { overlap, SLACK, type Span, same } from "../../time/spans";
import { type Desk, newId } from "../desk";

export const chapterOf = (item: Item): Chapter =>
  item.kind.case === "chapter" ? item.kind.value : create(ChapterSchema);
export const titleOf = (item: Item) => chapterOf(item).title || "Untitled chapter";

function fresh({ start, end }: Span, title = ""): Item {
  return create(ItemSchema, { id: newId(), start, end, kind: { case: "chapter", value: { title } } });
}

/** Makes room for a chapter: the others are trimmed, split around it, or dropped if it covers them. */
function placed(chapters: Item[], chapter: Item): Item[] {
  const others = chapters
    .filter(({ id }) => id !== chapter.id)
    .flatMap((other) => {
      if (!overlap(other, chapter)) return [other];
      const before = other.start < chapter.start - SLACK ? [{ ...other, end: chapter.start }] : [];
      const rest = { start: chapter.end, end: other.end };
      const after = before.length ? fresh(rest, chapterOf(other).title) : { ...other, ...rest };
      return other.end > chapter.end + SLACK ? [...before, after] : before;
    });
  return [...others, chapter];
}

/** Saves what differs. The first change also saves the automatic chapters, which are then the editors'. */
function rewrite(desk: Desk, summary: string, change: (chapters: Item[]) => Item[]): Promise<boolean> {
  return desk.change(summary, () => {
    const saved = desk.itemsOf("chapter");
    const next = change(desk.chapters.peek());
    return {
      put: next.filter((item) => !saved.some((old) => old.id === item.id && equals(ItemSchema, old, item))),
      remove: saved.filter((old) => !next.some((item) => item.id === old.id)),
    };
  });
}

function rewriteOne(
  desk: Desk,
  item: Item,
  did: string,
  change: (now: Item, chapters: Item[]) => Item[],
): Promise<boolean> {
  return rewrite(desk, `${did} “${titleOf(item)}”`, (chapters) => {
    const now = chapters.find(({ id }) => id === item.id);
    if (!now) throw new Error("Someone has removed that chapter in the meantime.");
    return change(now, chapters);
  });
}

export function make(desk: Desk, span: Span): Promise<boolean> {
  return rewrite(desk, "Made a chapter", (chapters) => placed(chapters, fresh(span)));
}

/** `seen` is what the editor started from. Another's words are never replaced unseen. */
export function describe(desk: Desk, item: Item, seen: Partial<Chapter>, wanted: Partial<Chapter>): Promise<boolean> {
  const named = create(ItemSchema, {
    id: item.id,
    kind: { case: "chapter", value: { ...chapterOf(item), ...wanted } },
  });
  return rewriteOne(desk, named, "thumbnail" in wanted ? "Chose the thumbnail of" : "Described", (now, chapters) => {
    if (Object.entries(seen).some(([field, value]) => chapterOf(now)[field as keyof Chapter] !== value)) {
      throw new Error(`${now.author} has changed this chapter in the meantime. Nothing was changed.`);
    }
    return placed(chapters, { ...now, kind: { case: "chapter", value: { ...chapterOf(now), ...wanted } } });
  });
}

/** A chapter that touched the edge follows it, unless `alone`. */
export function moveEdge(desk: Desk, item: Item, edge: keyof Span, time: number, alone = false): Promise<boolean> {
  const opposite = edge === "start" ? "end" : "start";
  return rewriteOne(desk, item, `Moved the ${edge} of`, (now, chapters) => {
    const moved = { ...now, [edge]: time };
    if (moved.end - moved.start < desk.transport.frame - SLACK) throw new Error("A chapter must start before it ends.");
    const follows = (other: Item) => !alone && same(other[opposite], now[edge]) && !overlap(other, moved);
    return placed(
      chapters.map((other) => (follows(other) ? { ...other, [opposite]: time } : other)),
      moved,
    );
  });
}

export function split(desk: Desk, item: Item, time: number): Promise<boolean> {
  return rewriteOne(desk, item, "Split", (now, chapters) => placed(chapters, fresh({ start: time, end: now.end })));
}

export function mergeWithNext(desk: Desk, item: Item): Promise<boolean> {
  return rewriteOne(desk, item, "Merged the next into", (now, chapters) => {
    const next = chapters[chapters.indexOf(now) + 1] ?? now;
    const [ours, theirs] = [chapterOf(now), chapterOf(next)];
    const description = [...new Set([ours.description, theirs.description])].filter(Boolean).join("\n\n");
    const value = { ...ours, title: ours.title || theirs.title, description };
    return placed(chapters, { ...now, end: next.end, kind: { case: "chapter", value } });
  });
}

export function remove(desk: Desk, item: Item): Promise<boolean> {
  return rewriteOne(desk, item, "Removed", (now, chapters) => chapters.filter((other) => other !== now));
}

export function reset(desk: Desk): Promise<boolean> {
  return rewrite(desk, "Went back to the automatic chapters", () => []);
}
