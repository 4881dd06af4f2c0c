import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface FileButtonProps {
  label: string;
  accept?: string;
  multiple?: boolean;
  kind?: "primary" | "picture";
  onFiles: (files: File[]) => void;
}

export function FileButton({ label, kind, onFiles, ...limits }: FileButtonProps) {
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    onFiles([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <label class={`button ${kind === "picture" ? "bare" : (kind ?? "")}`} title={label}>
      <Icon name={kind === "picture" ? "picture" : "upload"} />
      <span class={kind === "picture" ? "unseen" : ""}>{label}</span>
      <input type="file" class="unseen" onChange={choose} {...limits} />
    </label>
  );
}
