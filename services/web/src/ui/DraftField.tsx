/** The fields and buttons of a form whose text is a draft. */
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { type Draft, heldBack, type Keep, PARAGRAPH_BREAK } from "./draft";
import { Field } from "./Field";
import { askToDiscard } from "./Unsaved";

interface ConflictProps {
  draft: Draft;
  name: string;
  /** Who saved the other text, if that is known. */
  by?: string;
  /** Set for a value, such as a date, that cannot hold two texts. */
  eitherOr?: boolean;
  /** What stands between the two texts if both are kept. */
  separator?: string;
}

/** Shows both texts of a field in conflict. Nothing is chosen at first, and no choice takes effect until it is saved. */
export function Conflict({ draft, name, by, eitherOr, separator }: ConflictProps) {
  const group = useId();
  const box = useRef<HTMLFieldSetElement>(null);
  const refusal = heldBack.value;
  useLayoutEffect(() => {
    if (refusal?.key === draft.key && !draft.choice(name)) box.current?.scrollIntoView({ block: "nearest" });
  }, [refusal]);
  if (!draft.hasConflict(name)) return null;

  const [theirs, mine] = [draft.saved(name), draft.text(name)];
  const option = (keep: Keep, label: string, text?: string) => (
    <label class="row">
      <input
        type="radio"
        name={group}
        checked={draft.choice(name) === keep}
        onChange={() => draft.choose(name, keep, separator)}
      />
      <span class="grow">
        <b>{label}</b> {text !== undefined && <span class="prose">{text || <i>nothing</i>}</span>}
      </span>
    </label>
  );
  return (
    <fieldset ref={box} class="conflict small" aria-label={`Conflict in ${draft.fields[name]?.label || "Value"}`}>
      <p role="alert">This has also been changed by {by || "someone else"}. Choose what to keep, and then save.</p>
      {option("theirs", "Keep theirs:", theirs)}
      {option("mine", "Keep mine:", mine)}
      {theirs && mine && !eitherOr && option("both", "Keep both")}
    </fieldset>
  );
}

interface InputProps {
  draft: Draft;
  name: string;
  label: string;
  /** With this many lines, it takes paragraphs. */
  rows?: number;
  maxLength?: number;
  required?: boolean;
  readOnly?: boolean;
  placeholder?: string;
  title?: string;
}

/** An input that looks unsaved while it is. The form must show its Conflict beside it. */
export function DraftInput({ draft, name, label, rows, ...rest }: InputProps) {
  const shared = {
    ...rest,
    name,
    "aria-label": label || "Value",
    class: name in draft.fields ? "unsaved" : "",
    value: draft.text(name),
    onInput: (event: Event) => draft.type(name, label, (event.currentTarget as HTMLInputElement).value),
  };
  return rows ? <textarea rows={rows} {...shared} /> : <input type="text" {...shared} />;
}

type FieldProps = InputProps & Pick<ConflictProps, "by" | "eitherOr"> & { children?: ComponentChildren };

/** A labelled input, with its conflict if it has one. Its children, such as a button, stand beside the input. */
export function DraftField({ by, eitherOr, children, ...input }: FieldProps) {
  return (
    <>
      <div class="row bottom">
        <Field label={input.label}>
          <DraftInput {...input} />
        </Field>
        {children}
      </div>
      <Conflict
        draft={input.draft}
        name={input.name}
        by={by}
        eitherOr={eitherOr}
        separator={input.rows ? PARAGRAPH_BREAK : undefined}
      />
    </>
  );
}

interface ButtonsProps {
  draft: Draft;
  /** The label of the button that submits the form. */
  save?: string;
  /** For a form that closes: it has a Cancel button, which calls this once any typed text has been given up. */
  onCancel?: () => void;
  /** What to say while nothing is unsaved. */
  children?: ComponentChildren;
}

export function DraftButtons({ draft, save = "Save", onCancel, children }: ButtonsProps) {
  const giveUp = async () => {
    if (await askToDiscard(draft.key)) onCancel?.();
  };
  return (
    <div class="row wrap">
      <Button primary={draft.isUnsaved || Boolean(onCancel)} type="submit">
        {save}
      </Button>
      {(draft.isUnsaved || onCancel) && <Button onClick={giveUp}>{onCancel ? "Cancel" : "Discard"}</Button>}
      {draft.isUnsaved ? <span class="tag partial">Not saved</span> : <span class="quiet small">{children}</span>}
    </div>
  );
}
