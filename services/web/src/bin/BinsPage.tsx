import { useLayoutEffect, useState } from "preact/hooks";
import { Bins } from "v1/bins";
import { all, call } from "../api/client";
import { randomId } from "../api/ids";
import { useLive } from "../api/useLoad";
import { go, useTitle } from "../shell/route";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Banner, Empty, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { count, when } from "../ui/words";
import { binUrl, createBin, currentId, inTurn, makeCurrent } from "./store";
import { clipsWaiting } from "./takeover";

function NewBin({ onClose }: { onClose: () => void }) {
  const [id] = useState(randomId); // A second try then makes no second bin.
  const create = async (fields: FormData) => {
    await inTurn(() => createBin(id, String(fields.get("name"))));
    makeCurrent(id);
    go(binUrl(id));
  };
  return (
    <Dialog title="New bin" confirm="Make it" onConfirm={create} onClose={onClose}>
      <Field label="Name">
        <input name="name" required maxLength={200} />
      </Field>
    </Dialog>
  );
}

/** Lists the user's bins. At /bin, the address of the current bin, it leads on to that if there is one. */
export function BinsPage({ toCurrent }: { toCurrent: boolean }) {
  useTitle("Bins");
  const [creating, setCreating] = useState(false);
  const current = currentId.value;
  useLayoutEffect(() => {
    if (toCurrent && current && !creating) go(binUrl(current), { replace: true });
  }, [toCurrent, current]);
  const bins = useLive(`bins ${current}`, (signal) =>
    all(
      (paging) => call(Bins.method.listBins, paging, signal),
      (page) => page.bins,
    ),
  );
  return (
    <div class="page narrow">
      <div class="row">
        <h1 class="grow">Your bins</h1>
        <Button icon="plus" onClick={() => setCreating(true)}>
          New bin
        </Button>
      </div>
      {clipsWaiting.value > 0 && (
        <Banner>
          This browser holds {count(clipsWaiting.value, "clip")}. They stay here until the server has taken them.
        </Banner>
      )}
      <Problem of={bins} />
      {bins.value?.length === 0 && clipsWaiting.value === 0 && (
        <Empty icon="bin" title="You have no bins yet">
          <p>Add a hit from a search, or mark in and out on a video and press B. That starts your first.</p>
          <a class="button primary" href="/">
            Search the archive
          </a>
        </Empty>
      )}
      <ul class="card list" aria-label="Bins" hidden={!bins.value?.length}>
        {bins.value?.map(({ id, name, clipCount, author, updateTime }) => (
          <li key={id} class="entry">
            <div class="grow">
              <a class="title" href={binUrl(id)}>
                {name}
              </a>
              <p class="quiet small">
                {count(clipCount, "clip")} · made by {author} · changed {when(updateTime)}
              </p>
            </div>
            {id === current ? (
              <span class="tag ready">New clips go here</span>
            ) : (
              <Button onClick={() => makeCurrent(id)}>Add new clips here</Button>
            )}
          </li>
        ))}
      </ul>
      {creating && <NewBin onClose={() => setCreating(false)} />}
    </div>
  );
}
