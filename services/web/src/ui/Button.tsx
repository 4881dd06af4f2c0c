import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";

type Props = ComponentProps<"button"> & {
  icon?: IconName;
  /** Its name, for a button that shows only an icon. */
  label?: string;
  primary?: boolean;
};

export function Button({ icon, label, primary, children, ...rest }: Props) {
  const kind = primary ? "primary" : children ? "" : "bare";
  return (
    <button type="button" class={`button ${kind}`} aria-label={label} title={label} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
