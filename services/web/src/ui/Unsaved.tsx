/** Shows drafts away from their forms. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./Button";
import { confirmed } from "./confirm";
import { Dialog } from "./Dialog";
import { discard, drafts, draftsOf, type Unsaved } from "./draft";

function Words({ of }: { of: Unsaved }) {
  return (
    <dl class="pairs small">
      {Object.entries(of.fields).map(([name, { label, text }]) => (
        <div key={name}>
          <dt>{label || "Value"}</dt>
          <dd>{text || <i>nothing</i>}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Discards a draft if the user agrees to lose its words, and resolves to whether it has gone. */
export async function askToDiscard(key: string): Promise<boolean> {
  const unsaved = drafts.peek()[key];
  if (!unsaved) return true;
  const agreed = await confirmed({
    title: "Discard what you typed?",
    text: <Words of={unsaved} />,
    confirm: "Discard",
  });
  if (agreed) discard(key);
  return agreed;
}

interface Props {
  /** The draft's key. */
  id: string;
  of: Unsaved;
  /** Why it is not in its form. */
  why?: string;
  /** Other things to do with it than to discard it. */
  children?: ComponentChildren;
}

export function UnsavedWords({ id, of, why, children }: Props) {
  return (
    <section class="card padded stack unsaved" aria-label={`Not saved: ${of.title}`}>
      <p>
        <span class="title">{of.title}</span>
        {why}
      </p>
      <Words of={of} />
      <div class="row wrap">
        {children}
        <Button onClick={() => askToDiscard(id)}>Discard</Button>
        <span class="tag partial">Not saved</span>
      </div>
    </section>
  );
}

/** Says on every page that there is unsaved text, and leads to it. */
export function UnsavedButton() {
  const [open, setOpen] = useState(false);
  const all = draftsOf("");
  return (
    <>
      {all.length > 0 && <Button onClick={() => setOpen(true)}>{all.length} unsaved</Button>}
      {open && (
        <Dialog title="Unsaved text" onClose={() => setOpen(false)}>
          {all.length === 0 && <p class="quiet">There is none left.</p>}
          {all.map(([key, unsaved]) => (
            <UnsavedWords key={key} id={key} of={unsaved}>
              <a class="button" href={unsaved.page} onClick={() => setOpen(false)}>
                Go to its page
              </a>
            </UnsavedWords>
          ))}
        </Dialog>
      )}
    </>
  );
}
