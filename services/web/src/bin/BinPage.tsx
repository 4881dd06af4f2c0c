import { stillUrl } from "../api/client";
import { notify } from "../shell/notices";
import { momentUrl, useTitle } from "../shell/route";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Field } from "../ui/Field";
import { Thumb } from "../ui/Thumb";
import { count } from "../ui/words";
import { bin, type Clip, remove } from "./bin";
import { ExportForm } from "./ExportForm";

function ClipRow({ clip, place }: { clip: Clip; place: number }) {
  const move = (step: number) => {
    bin.value = bin.value.toSpliced(place, 1).toSpliced(Math.max(place + step, 0), 0, clip);
  };
  return (
    <li class="entry">
      <Thumb url={stillUrl(clip.video, clip.start)} />
      <div class="grow">
        <a class="title" href={momentUrl(clip.video, clip.start, clip.end)}>
          {clip.name}
        </a>
        <p class="quiet small">
          <span class="code">{clip.timecode}</span> · {length(clip.end - clip.start)}
        </p>
        {clip.note && <p class="small clipped">{clip.note}</p>}
      </div>
      <div class="row tight">
        <Button icon="up" label="Move up" onClick={() => move(-1)} />
        <Button icon="down" label="Move down" onClick={() => move(1)} />
        <Button icon="close" label="Take out of the bin" onClick={() => remove(clip)} />
      </div>
    </li>
  );
}

export function BinPage() {
  useTitle("Bin");
  const clips = bin.value;
  const empty = () => {
    bin.value = [];
    const run = () => {
      bin.value = [...clips, ...bin.value];
    };
    notify({ text: "The bin was emptied.", action: { label: "Undo", run } });
  };
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">Bin</h1>
        {clips.length > 0 && (
          <Button icon="trash" onClick={empty}>
            Empty it
          </Button>
        )}
      </div>
      {clips.length === 0 ? (
        <Empty icon="bin" title="The bin is empty">
          <p>Add hits from a search, or mark in and out on a video and press B. Then export them to your edit suite.</p>
          <a class="button primary" href="/">
            Search the archive
          </a>
        </Empty>
      ) : (
        <>
          <div class="card padded stack">
            <p class="quiet">
              {count(clips.length, "clip")}, {length(clips.reduce((sum, clip) => sum + clip.end - clip.start, 0))} in
              all
            </p>
            <ExportForm what={(form) => ({ title: String(form.get("title")), clips })}>
              <Field label="Name of the sequence">
                <input name="title" defaultValue="Selects" maxLength={200} />
              </Field>
            </ExportForm>
          </div>
          <ol class="card list">
            {clips.map((clip, place) => (
              <ClipRow key={`${clip.video} ${clip.start} ${clip.end}`} clip={clip} place={place} />
            ))}
          </ol>
        </>
      )}
    </div>
  );
}
