import { useState } from "preact/hooks";
import { Sounds as SoundsService } from "v1/sounds";
import type { Annotation } from "v1/video";
import { call } from "../../api/client";
import { canEdit } from "../../api/session";
import { useLoad } from "../../api/useLoad";
import { labelOf } from "../../search/question";
import { notify } from "../../shell/notices";
import type { Span } from "../../time/spans";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { useDesk } from "../desk";
import { SOUND } from "./labels";

export function Sounds() {
  const desk = useDesk();
  const { annotations, transport } = desk;
  const [marked, setMarked] = useState<Span>();
  const known = useLoad("sounds", (signal) => call(SoundsService.method.listSounds, {}, signal));
  const taught = known.value?.sounds.flatMap(({ name, builtIn }) => (builtIn ? [] : [name])) ?? [];
  const sounds = annotations.value.filter(({ track, text }) => track === SOUND && text !== "speech");

  const teach = async (name: string, { start, end }: Span, right: boolean) => {
    const marks = [labelOf({ video: desk.id, start, end, right })];
    const { warnings } = await call(SoundsService.method.teachSound, { name, marks });
    for (const text of warnings) notify({ text });
    known.refresh();
    await desk.catchUp({ everything: true });
  };
  const row = (sound: Annotation) => (
    <li key={`${sound.text} ${sound.start}`} class="row tight">
      <button type="button" class="entry" onClick={() => transport.play(sound)}>
        <span class="title grow">{sound.text}</span>
        <span class="quiet small">
          <span class="code">{sound.timecode}</span> · {length(sound.end - sound.start)}
        </span>
      </button>
      {canEdit.value && taught.includes(sound.text) && (
        <Button icon="close" label={`This is not “${sound.text}”`} onClick={() => teach(sound.text, sound, false)} />
      )}
    </li>
  );
  return (
    <>
      <ul class="card list" aria-label="Sounds" hidden={sounds.length === 0}>
        {sounds.map(row)}
      </ul>
      {canEdit.value && (
        <div class="row wrap">
          <Button icon="sound" disabled={!transport.marked} onClick={() => setMarked(transport.marked)}>
            Teach this sound
          </Button>
          {!transport.marked && <span class="quiet small">Mark where it is heard first, with I and O.</span>}
        </div>
      )}
      {marked && (
        <Dialog
          title="What is this sound?"
          confirm="Teach it"
          onConfirm={(form) => teach(String(form.get("name")), marked, true)}
          onClose={() => setMarked(undefined)}
        >
          <Field label="Name">
            <input name="name" list="taught-sounds" required maxLength={200} />
          </Field>
          <datalist id="taught-sounds">
            {taught.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <p class="quiet small">
            It is then found in every video. Give it three examples or more, with nobody speaking.
          </p>
        </Dialog>
      )}
    </>
  );
}
