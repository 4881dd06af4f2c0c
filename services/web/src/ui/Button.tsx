import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";
import { useAction } from "./useAction";

type Props = Omit<ComponentProps<"button">, "onClick"> & {
  icon?: IconName;
  /** Its name, for a button that shows only an icon. */
  label?: string;
  primary?: boolean;
  /** Set for a button that is meant to be pressed several times in quick succession, such as a frame step. */
  repeats?: boolean;
  /** If it returns a promise, the button is busy until that ends, and a failure is shown as a notice. */
  onClick?: () => unknown;
};

export function Button({ icon, label, primary, repeats, onClick, children, ...rest }: Props) {
  const [busy, run] = useAction();
  const kind = primary ? "primary" : children ? "" : "bare";
  return (
    <button
      type="button"
      class={`button ${kind}`}
      aria-label={label}
      title={label}
      aria-busy={busy || undefined}
      data-repeats={repeats || undefined}
      onClick={onClick && (() => run(onClick))}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
