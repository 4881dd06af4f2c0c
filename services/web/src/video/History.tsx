import { useState } from "preact/hooks";
import { type Change, Editing } from "v1/editing";
import { call } from "../api/client";
import { canEdit } from "../api/session";
import { useLoad } from "../api/useLoad";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Problem } from "../ui/Empty";
import { when } from "../ui/words";
import { takeBack } from "./actions";
import { useDesk } from "./desk";

async function latestChanges(video: string, pages: number, signal: AbortSignal) {
  const changes: Change[] = [];
  let pageToken = "";
  for (let page = 0; page < pages; page++) {
    const answer = await call(Editing.method.listChanges, { video, pageToken }, signal);
    changes.push(...answer.changes);
    pageToken = answer.nextPageToken;
    if (!pageToken) break;
  }
  return { changes, hasOlder: pageToken !== "" };
}

export function History() {
  const desk = useDesk();
  const [pages, setPages] = useState(1);
  const loaded = useLoad(`${desk.latestChange.value} ${pages}`, (signal) => latestChanges(desk.id, pages, signal));
  const { changes, hasOlder } = loaded.value ?? {};
  const undone = new Set(changes?.map((change) => change.undoes));
  const ask = async (change: Change) => {
    const text = `${change.summary}\n${change.author} · ${when(change.time)}`;
    if (await confirmed({ title: "Take this change back?", text, confirm: "Take it back" })) {
      await takeBack(desk, () => change);
    }
  };
  return (
    <>
      <h2 class="section">History</h2>
      {changes?.length === 0 && <p class="quiet small">Nobody has edited this video.</p>}
      <ol class="stack" aria-label="History">
        {changes?.map((change) => (
          <li key={`${change.number}`} class="row small">
            <div class="grow">
              <p class="prose">{change.summary}</p>
              <p class="quiet">
                {change.author} · {when(change.time)}
              </p>
            </div>
            {change.canUndo && canEdit.value && !undone.has(change.number) && (
              <Button icon="undo" label={`Take back: ${change.summary}`} onClick={() => ask(change)} />
            )}
          </li>
        ))}
      </ol>
      <Problem of={loaded} />
      {hasOlder && (
        <div class="row">
          <Button onClick={() => setPages(pages + 1)}>Show older changes</Button>
        </div>
      )}
    </>
  );
}
