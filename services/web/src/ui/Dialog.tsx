import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { attempt } from "../shell/notices";
import { Button } from "./Button";
import { Form } from "./Form";

interface Props {
  title: string;
  confirm?: string;
  /** The dialog closes once this has worked. If it throws or gives false, the dialog stays as it is. */
  onConfirm?: (fields: FormData) => unknown;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, confirm, onConfirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [problem, setProblem] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // The browser's close event comes a frame late. What waits for the dialog would ignore a key or a click until then.
  const isClosed = useRef(false);
  const close = () => {
    if (!dialog.current || isClosed.current) return;
    isClosed.current = true;
    dialog.current.close();
    onClose();
  };
  const submit = async (fields: FormData) => {
    setProblem("");
    if (await attempt(() => onConfirm?.(fields), setProblem)) close();
  };
  return (
    <dialog ref={dialog} class="card" aria-labelledby={heading} onClose={close}>
      <Form class="stack" onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        {children}
        {problem && (
          <p class="failure" role="alert">
            {problem}
          </p>
        )}
        <div class="row end">
          <Button onClick={close}>{confirm ? "Cancel" : "Close"}</Button>
          {confirm && (
            <Button primary type="submit">
              {confirm}
            </Button>
          )}
        </div>
      </Form>
    </dialog>
  );
}
