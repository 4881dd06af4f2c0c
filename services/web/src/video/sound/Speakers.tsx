import { useState } from "preact/hooks";
import { People } from "v1/people";
import type { Annotation } from "v1/video";
import { call } from "../../api/client";
import { canEdit } from "../../api/session";
import { useLoad } from "../../api/useLoad";
import { personUrl } from "../../people/address";
import { momentUrl } from "../../shell/route";
import { holds, type Span } from "../../time/spans";
import { length } from "../../time/timecode";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { count } from "../../ui/words";
import { useDesk } from "../desk";
import { SPEAKER, speakerOf } from "./labels";

const SUGGESTIONS = 8;

/** What is being named: a range alone, or the speaker who is heard in it. */
interface Naming extends Span {
  title: string;
  name: string;
  onlyThisRange: boolean;
}

const secondsOf = ({ start, end }: Span) => end - start;

function NameForm({ naming, onClose }: { naming: Naming; onClose: () => void }) {
  const desk = useDesk();
  const [name, setName] = useState(naming.name);
  const request = { name, pageSize: SUGGESTIONS };
  const known = useLoad(name, (signal) => call(People.method.listPeople, request, signal)).value?.people ?? [];
  const save = () => {
    const { start, end, onlyThisRange } = naming;
    const id = desk.newIdFor(`speaker ${start} ${end} ${name}`);
    const summary = name.trim() ? `Named a speaker “${name.trim()}”` : "Took away a speaker's name";
    return desk.change(summary, {
      put: [{ id, start, end, kind: { case: "speaker", value: { name, onlyThisRange } } }],
    });
  };
  return (
    <Dialog title={naming.title} confirm="Save" onConfirm={save} onClose={onClose}>
      <Field label="Name">
        <input
          list="people"
          maxLength={200}
          dir="auto"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </Field>
      <datalist id="people">
        {known.map((person) => (
          <option key={person.name} value={person.name} />
        ))}
      </datalist>
      <p class="quiet small">Speakers with one name become one. Leave it empty if nobody knows who it is.</p>
    </Dialog>
  );
}

/** Says where a speaker's name came from, and leads there. */
function Evidence({ turn }: { turn: Annotation }) {
  const { id } = useDesk();
  const { named_by: source, named_at: time, named_in: video = id, author } = turn.attributes;
  if (!source) return <>not named</>;
  if (source === "editor") return <>named by {author}</>;
  const what = source === "banner" ? "a banner" : "their voice in another video";
  return (
    <>
      named by <a href={momentUrl(video, Number(time))}>{what}</a>
    </>
  );
}

function Speaker({ turns, onName }: { turns: Annotation[]; onName: (naming: Naming) => void }) {
  const { transport } = useDesk();
  const longest = turns.toSorted((a, b) => secondsOf(b) - secondsOf(a))[0] as Annotation;
  const label = speakerOf(longest);
  const seconds = turns.reduce((sum, turn) => sum + secondsOf(turn), 0);
  const playNext = () =>
    transport.play(turns.find(({ start }) => start > transport.time.peek()) ?? (turns[0] as Annotation));
  const { start, end, text: name } = longest;
  return (
    <li class="entry">
      <Button icon="play" label={`Play the next turn of ${label}`} repeats onClick={playNext} />
      <div class="grow">
        {name ? (
          <a class="title" dir="auto" href={personUrl(name)}>
            {name}
          </a>
        ) : (
          <span class="title">{label}</span>
        )}
        <p class="quiet small">
          {count(turns.length, "turn")} · {length(seconds)} · <Evidence turn={longest} />
        </p>
      </div>
      {canEdit.value && (
        <Button
          aria-label={`Name ${label}`}
          onClick={() => onName({ title: `Who is ${label}?`, start, end, name, onlyThisRange: false })}
        >
          Name
        </Button>
      )}
    </li>
  );
}

export function Speakers() {
  const { annotations, transport } = useDesk();
  const [naming, setNaming] = useState<Naming>();
  const turns = annotations.value.filter(({ track }) => track === SPEAKER);
  const bySpeaker = Map.groupBy(turns, ({ attributes }) => attributes.speaker);
  const nameRange = () => {
    const span = transport.marked ?? turns.find((turn) => holds(turn, transport.time.peek() + transport.frame / 2));
    if (!span) return Promise.reject(new Error("Nobody speaks at the playhead. Move it, or mark a range."));
    const title = `Who speaks from ${transport.timecode.at(span.start)} to ${transport.timecode.at(span.end)}?`;
    return setNaming({ title, start: span.start, end: span.end, name: "", onlyThisRange: true });
  };
  return (
    <>
      <ul class="card list" aria-label="Speakers" hidden={turns.length === 0}>
        {[...bySpeaker].map(([speaker, own]) => (
          <Speaker key={speaker} turns={own} onName={setNaming} />
        ))}
      </ul>
      {canEdit.value && turns.length > 0 && (
        <div class="row">
          <Button onClick={nameRange}>{transport.marked ? "What is marked" : "This turn"} is somebody else</Button>
        </div>
      )}
      {naming && <NameForm naming={naming} onClose={() => setNaming(undefined)} />}
    </>
  );
}
