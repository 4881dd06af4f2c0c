import { useState } from "preact/hooks";
import type { Item } from "v1/editing";
import { canEdit } from "../../api/session";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Thumb } from "../../ui/Thumb";
import { useDesk } from "../desk";
import { ChapterForm } from "./ChapterForm";
import { chapterOf, make, reset, titleOf } from "./edits";

const GLIMPSE = 3; // seconds

function ChapterRow({ item, open, onOpen }: { item: Item; open: boolean; onOpen: () => void }) {
  const desk = useDesk();
  const { transport } = desk;
  const { start, end } = item;
  return (
    <li class={`card chapter ${desk.chapter.value?.id === item.id ? "current" : ""}`}>
      <button type="button" class="entry" aria-expanded={open} onClick={onOpen}>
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
          {canEdit.value ? <ChapterForm item={item} /> : <p class="prose">{chapterOf(item).description}</p>}
        </div>
      )}
    </li>
  );
}

export function Chapters() {
  const desk = useDesk();
  const [openId, setOpenId] = useState("");
  const [chapters, marked] = [desk.chapters.value, desk.transport.marked];
  const edited = desk.itemsOf("chapter").length > 0;
  const open = (item: Item) => {
    setOpenId(item.id === openId ? "" : item.id);
    if (item.id !== openId) desk.transport.show(item.start);
  };
  const fromMarks = async () => {
    if (!(marked && (await make(desk, marked)))) return;
    desk.transport.clearMarks();
    desk.transport.show(marked.start);
    setOpenId(desk.chapter.value?.id ?? "");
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
        {chapters.length === 0 && (
          <Empty icon="film" title="No chapters yet">
            <p>They come with the full profile, or you can make your own.</p>
          </Empty>
        )}
        <ol class="stack" aria-label="Chapters">
          {chapters.map((item) => (
            <ChapterRow key={item.id} item={item} open={item.id === openId} onOpen={() => open(item)} />
          ))}
        </ol>
      </div>
    </>
  );
}
