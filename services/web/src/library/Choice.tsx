/** Lets an editor tick videos in the library, on any of its pages, and change them all at once. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Signal, useSignal } from "@preact/signals";
import { useState } from "preact/hooks";
import { Library, type ListVideosRequestSchema } from "v1/library";
import type { Video } from "v1/video";
import { all, call } from "../api/client";
import { Button } from "../ui/Button";
import { count, nameOf } from "../ui/words";
import { EditMany } from "./EditMany";

const MAX_CHOSEN = 10_000; // the server's limit

/** The ids of the chosen videos. */
type Choice = Signal<string[]>;

export const useChoice = (): Choice => useSignal<string[]>([]);

export function ChoiceBox({ choice, video }: { choice: Choice; video: Video }) {
  const isChosen = choice.value.includes(video.id);
  const toggle = () => {
    choice.value = isChosen ? choice.value.filter((id) => id !== video.id) : [...choice.value, video.id];
  };
  return <input type="checkbox" aria-label={`Choose ${nameOf(video)}`} checked={isChosen} onChange={toggle} />;
}

interface Props {
  choice: Choice;
  /** What the library lists, and how many videos that is. */
  request: Pick<MessageInitShape<typeof ListVideosRequestSchema>, "filter" | "states">;
  total: number;
  onChange: () => void;
}

export function ChoiceButtons({ choice, request: { filter, states }, total, onChange }: Props) {
  const [editing, setEditing] = useState(false);
  const chooseAll = async () => {
    if (total > MAX_CHOSEN) throw new Error(`At most ${count(MAX_CHOSEN, "video")} can be chosen. Narrow the filter.`);
    choice.value = await all(
      (paging) => call(Library.method.listVideos, { filter, states, ...paging }),
      (page) => page.videos.map(({ id }) => id),
    );
  };
  const chooseNone = () => {
    choice.value = [];
  };
  const chosen = choice.value.length;
  return (
    <>
      {total > 1 && <Button onClick={chooseAll}>Choose all {total.toLocaleString("en")}</Button>}
      {chosen > 0 && <Button onClick={chooseNone}>Choose none</Button>}
      {chosen > 0 && (
        <Button primary onClick={() => setEditing(true)}>
          Change {count(chosen, "video")}
        </Button>
      )}
      {editing && <EditMany ids={choice.value} onChange={onChange} onClose={() => setEditing(false)} />}
    </>
  );
}
