import { useState } from "preact/hooks";
import type { Bin } from "v1/bins";
import { hasReason } from "../api/client";
import { useLive } from "../api/useLoad";
import { notify } from "../shell/notices";
import { go, useTitle } from "../shell/route";
import { length } from "../time/timecode";
import { Button } from "../ui/Button";
import { confirmed } from "../ui/confirm";
import { Dialog } from "../ui/Dialog";
import { Empty, Problem } from "../ui/Empty";
import { Field } from "../ui/Field";
import { count } from "../ui/words";
import { clipOfRow } from "./bin";
import { ClipList } from "./ClipList";
import { ExportForm } from "./ExportForm";
import { useExportCheck } from "./formats";
import { RemovedClips } from "./RemovedClips";
import { binWith, changeBin, currentId, deleteBin, inTurn, makeCurrent, refreshBin, saving, takeOut } from "./store";

async function copyAddress(): Promise<void> {
  if (!navigator.clipboard) throw new Error("Copy the link from the address bar: it leads to this bin.");
  await navigator.clipboard.writeText(location.href);
  notify({ text: "The link was copied. Whoever has it can see and change this bin." });
}

function Rename({ bin, onClose }: { bin: Bin; onClose: () => void }) {
  const [firstName] = useState(bin.name);
  const [seenName, setSeenName] = useState(bin.name);
  const rename = async (fields: FormData) => {
    try {
      await inTurn(() => changeBin(bin.id, { name: String(fields.get("name")), seenName }));
    } catch (error) {
      if (!hasReason(error, "CONFLICT")) throw error;
      const theirs = (await refreshBin(bin.id)).name;
      setSeenName(theirs);
      throw new Error(`Someone has meanwhile named it “${theirs}”. Cancel to keep that, or rename it all the same.`);
    }
  };
  return (
    <Dialog title="Rename the bin" confirm="Rename" onConfirm={rename} onClose={onClose}>
      <Field label="Name">
        <input name="name" defaultValue={firstName} required maxLength={200} />
      </Field>
    </Dialog>
  );
}

function Heading({ bin }: { bin: Bin }) {
  const [renaming, setRenaming] = useState(false);
  const seconds = bin.clips.map(clipOfRow).reduce((sum, clip) => sum + clip.end - clip.start, 0);
  const empty = () => {
    const seen = bin.clips.map(({ id }) => id); // What a colleague adds meanwhile stays.
    return saving("The bin was not emptied.", () => takeOut(bin.id, seen, "The bin was emptied."));
  };
  const destroy = async () => {
    const text = `Its ${count(bin.clipCount, "clip")} will be gone for everybody who has its link. This cannot be undone.`;
    if (!(await confirmed({ title: `Delete “${bin.name}”?`, text, confirm: "Delete" }))) return;
    await inTurn(() => deleteBin(bin.id));
    go("/bins", { replace: true });
  };
  return (
    <div>
      <a class="quiet small" href="/bins">
        ‹ Your bins
      </a>
      <div class="row wrap">
        <h1 class="grow title">{bin.name}</h1>
        <Button onClick={() => setRenaming(true)}>Rename</Button>
        <Button icon="link" onClick={copyAddress}>
          Copy the link
        </Button>
        {bin.clipCount > 0 && <Button onClick={empty}>Empty it</Button>}
        {bin.canDelete && <Button icon="trash" label="Delete the bin" onClick={destroy} />}
      </div>
      <p class="quiet">
        {count(bin.clipCount, "clip")}, {length(seconds)} in all · made by {bin.author}
      </p>
      {renaming && <Rename bin={bin} onClose={() => setRenaming(false)} />}
    </div>
  );
}

function Contents({ bin }: { bin: Bin }) {
  const selection = { bin: bin.id };
  const check = useExportCheck(selection, bin.revision);
  const [unsavedFormat, setUnsavedFormat] = useState("");
  const choose = async (format: string) => {
    setUnsavedFormat(format);
    const saved = await saving("The bin's format was not saved.", () => changeBin(bin.id, { format }));
    if (saved) setUnsavedFormat((latest) => (latest === format ? "" : latest));
  };
  const leftOut = check.value?.leftOut.flatMap(({ clipIds }) => clipIds).length ?? 0;
  return (
    <>
      <div class="card padded stack">
        <ExportForm selection={selection} check={check} format={unsavedFormat || bin.format} onFormat={choose} />
        {leftOut > 0 && <p class="small caution">Exports leave out {count(leftOut, "clip")}, marked below.</p>}
      </div>
      <ClipList bin={bin} check={check.value} />
    </>
  );
}

export function BinPage({ id }: { id: string }) {
  const loaded = useLive(`bin ${id}`, () => refreshBin(id));
  const bin = binWith(id);
  useTitle(bin?.name ?? "Bin");
  if (bin) {
    return (
      <div class="page narrow">
        <Heading bin={bin} />
        {currentId.value !== id && (
          <div class="card padded row wrap">
            <p class="grow">Clips that you add from a search or a video do not go to this bin.</p>
            <Button icon="bin" onClick={() => makeCurrent(id)}>
              Add them here
            </Button>
          </div>
        )}
        {bin.clips.length > 0 ? (
          <Contents bin={bin} />
        ) : (
          <Empty icon="bin" title="The bin is empty">
            <p>
              Add hits from a search, or mark in and out on a video and press B. Then export them to your edit suite.
            </p>
            <a class="button primary" href="/">
              Search the archive
            </a>
          </Empty>
        )}
        <RemovedClips bin={bin} />
      </div>
    );
  }
  return (
    <div class="page narrow" aria-busy={loaded.loading || undefined}>
      <h1 class="unseen">Bin</h1>
      {hasReason(loaded.error, "NOT_FOUND") ? (
        <Empty icon="bin" title="There is no bin at this address">
          <p>It may have been deleted, or its link cut short when it was sent.</p>
          <a class="button primary" href="/bins">
            Your bins
          </a>
        </Empty>
      ) : (
        <Problem of={loaded} />
      )}
    </div>
  );
}
