import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { submitted } from "./Field";

interface Props {
  title: string;
  confirm?: string;
  onConfirm?: (form: FormData) => unknown;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, confirm, onConfirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  const submit = (form: FormData) => {
    close();
    onConfirm?.(form);
  };
  return (
    <dialog ref={dialog} class="card" aria-labelledby={heading} onClose={onClose}>
      <form class="stack" onSubmit={submitted(submit)}>
        <h2 id={heading}>{title}</h2>
        {children}
        <div class="row end">
          <Button onClick={close}>{confirm ? "Cancel" : "Close"}</Button>
          {confirm && (
            <Button primary type="submit">
              {confirm}
            </Button>
          )}
        </div>
      </form>
    </dialog>
  );
}
