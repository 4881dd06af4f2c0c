import type { ComponentChildren } from "preact";
import type { Loaded } from "../api/useLoad";
import { Button } from "./Button";
import { Icon, type IconName } from "./Icon";

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Problem({ of }: { of: Pick<Loaded<unknown>, "error" | "reload"> }) {
  if (!of.error) return null;
  return (
    <div class="banner failed" role="alert">
      <Icon name="warning" />
      <span class="grow">{of.error.message}</span>
      <Button onClick={of.reload}>Try again</Button>
    </div>
  );
}

export function Banner({ children }: { children: ComponentChildren }) {
  return (
    <div class="banner" role="status">
      <Icon name="warning" />
      {children}
    </div>
  );
}
