import { useState } from "preact/hooks";
import { People, type Person } from "v1/people";
import { Order, Search } from "v1/search";
import { call } from "../api/client";
import { canEdit, isAdmin } from "../api/session";
import { useLoad } from "../api/useLoad";
import { useDeletions } from "../search/deleted";
import { HitCard } from "../search/HitCard";
import { hitKey, PAGE_SIZE } from "../search/hitList";
import { searchUrl } from "../search/question";
import { notify } from "../shell/notices";
import { go, momentUrl, useTitle } from "../shell/route";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { Banner, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { count } from "../ui/words";
import { personUrl } from "./address";

function Rename({ name, onDone, onClose }: { name: string; onDone: () => void; onClose: () => void }) {
  const rename = async (form: FormData) => {
    const renamed = await call(People.method.renamePerson, { name, newName: String(form.get("name")) });
    go(personUrl(renamed.name), { replace: true });
    onDone();
  };
  return (
    <Dialog title={`Rename “${name}”`} confirm="Rename" onConfirm={rename} onClose={onClose}>
      <Field label="New name">
        <input name="name" required maxLength={200} defaultValue={name} dir="auto" />
      </Field>
      <p class="quiet small">If somebody has that name, the two become one person. You can split them again.</p>
    </Dialog>
  );
}

function OtherNames({ person, onChange }: { person: Person; onChange: () => void }) {
  const split = async (name: string) => {
    await call(People.method.splitPerson, { name });
    onChange();
  };
  return (
    <ul class="row wrap small" aria-label="Other names" hidden={person.otherNames.length === 0}>
      {person.otherNames.map((name) => (
        <li key={name} class="row tight">
          <span class="quiet">Also called</span> {name}
          {canEdit.value && <Button icon="close" label={`“${name}” is somebody else`} onClick={() => split(name)} />}
        </li>
      ))}
    </ul>
  );
}

function VoiceExamples({ person, onChange }: { person: Person; onChange: () => void }) {
  const erase = async () => {
    const agreed = await confirmed({
      title: `Erase the voice of “${person.name}”?`,
      text: "It will never be recognised again. The names from banners and editors stay.",
      confirm: "Erase it",
    });
    if (!agreed) return;
    const { voices } = await call(People.method.erasePerson, { name: person.name });
    notify({ text: `Erased ${count(voices, "embedding")}.` });
    onChange();
  };
  return (
    <section class="stack" aria-label="Voice">
      <div class="row">
        <h2 class="section grow">Voice</h2>
        {isAdmin.value && !person.erased && (
          <Button icon="trash" onClick={erase}>
            Erase the voice
          </Button>
        )}
      </div>
      {person.voiceExamples.length === 0 && (
        <p class="quiet small">{person.erased ? "It has been erased." : "No example of it is kept."}</p>
      )}
      <ul class="card list" hidden={person.voiceExamples.length === 0}>
        {person.voiceExamples.map(({ videoId, videoName, start, end, timecode }) => (
          <li key={`${videoId} ${start}`} class="entry">
            <a class="title grow clipped" href={momentUrl(videoId, start, end)}>
              {videoName}
            </a>
            <span class="quiet small">
              <span class="code">{timecode}</span> · {length(end - start)}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Appearances({ person }: { person: Person }) {
  const request = { people: [person.name], order: Order.NEWEST, pageSize: PAGE_SIZE };
  const key = JSON.stringify([person.name, person.videos, person.speakingSeconds]);
  const page = useLoad(key, (signal) => call(Search.method.search, request, signal));
  const hits = page.value?.hits ?? [];
  useDeletions(hits);
  return (
    <section class="stack" aria-label="Appearances" aria-busy={page.loading}>
      <div class="row">
        <h2 class="section grow">Appearances</h2>
        <a class="button" href={searchUrl({ person: [person.name], sort: "newest" })}>
          {page.value?.nextPageToken ? "Show all, and search them" : "Search them"}
        </a>
      </div>
      <Problem of={page} />
      {page.value?.warnings.map((warning) => (
        <Banner key={warning}>{warning}</Banner>
      ))}
      <ol class="grid">
        {hits.map((hit) => (
          <HitCard key={hitKey(hit)} hit={hit} />
        ))}
      </ol>
    </section>
  );
}

export function PersonPage({ name }: { name: string }) {
  useTitle(name);
  const [isRenaming, setRenaming] = useState(false);
  const loaded = useLoad(name, (signal) => call(People.method.getPerson, { name }, signal));
  const person = loaded.value;
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow" dir="auto">
          {person?.name ?? name}
        </h1>
        {person && canEdit.value && <Button onClick={() => setRenaming(true)}>Rename or merge</Button>}
      </div>
      <Problem of={loaded} />
      {person && (
        <>
          <OtherNames person={person} onChange={loaded.reload} />
          <Appearances person={person} />
          <VoiceExamples person={person} onChange={loaded.reload} />
          {isRenaming && <Rename name={person.name} onDone={loaded.reload} onClose={() => setRenaming(false)} />}
        </>
      )}
    </div>
  );
}
