import type { ComponentProps } from "preact";
import { useAction } from "./useAction";

type Props = Omit<ComponentProps<"form">, "onSubmit"> & {
  /** If it returns a promise, the form is busy until that ends, and a failure is shown as a notice. */
  onSubmit: (fields: FormData) => unknown;
};

export function Form({ onSubmit, ...rest }: Props) {
  const [busy, run] = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    run(() => onSubmit(fields));
  };
  return <form aria-busy={busy || undefined} onSubmit={submit} {...rest} />;
}
