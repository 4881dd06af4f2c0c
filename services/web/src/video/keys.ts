import { useEffect } from "preact/hooks";
import { addToBin, toShot, undo } from "./actions";
import type { Desk } from "./desk";

type Shortcut = [keys: string[], shown: string, does: string, run: (desk: Desk, event: KeyboardEvent) => void];

const direction = ({ key }: KeyboardEvent) => (key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1);

export const SHORTCUTS: Shortcut[] = [
  [[" "], "Space", "Play or stop", ({ transport }) => transport.toggle()],
  [["j"], "J", "Play backwards; again for faster", ({ transport }) => transport.shuttle(-1)],
  [["k"], "K", "Stop", ({ transport }) => transport.show()],
  [["l"], "L", "Play; again for faster", ({ transport }) => transport.shuttle(1)],
  [
    ["arrowleft", "arrowright"],
    "← →",
    "One frame; with Shift, one second",
    ({ transport }, event) =>
      transport.step(direction(event) * (event.shiftKey ? Math.round(transport.timecode.rate) : 1)),
  ],
  [["arrowup", "arrowdown"], "↑ ↓", "The cut before, or after", (desk, event) => toShot(desk, direction(event))],
  [["home"], "Home", "The first frame", ({ transport }) => transport.show(0)],
  [["end"], "End", "The last frame", ({ transport }) => transport.toEnd(transport.duration)],
  [["i"], "I", "Mark in", ({ transport }) => transport.mark({ start: transport.time.value })],
  [["o"], "O", "Mark out", ({ transport }) => transport.mark({ end: transport.time.value + transport.frame })],
  [["x"], "X", "Clear the marks", ({ transport }) => transport.clearMarks()],
  [["p"], "P", "Play from in to out", ({ transport }) => transport.marked && transport.play(transport.marked)],
  [["b"], "B", "Add what is marked, or the shot, to the bin", addToBin],
];

// These take keys for themselves. A checkbox does not, so it may be clicked and then left.
const TAKES_KEYS = 'input:not([type="checkbox"], [type="file"]), textarea, select, dialog';

/** Whether a key is meant for the page, and not for the control that has the focus. */
export function isShortcut({ target, key, altKey, defaultPrevented }: KeyboardEvent): boolean {
  const control = target as Element;
  if (defaultPrevented || altKey || control.closest(TAKES_KEYS)) return false;
  return !(key === " " && control.closest("button, summary, input"));
}

export function useKeys(desk: Desk): void {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      if (!isShortcut(event)) return;
      const key = event.key.toLowerCase();
      const command = event.ctrlKey || event.metaKey;
      const run = command
        ? key === "z" && !event.shiftKey && (() => undo(desk))
        : SHORTCUTS.find(([keys]) => keys.includes(key))?.[3];
      if (!run) return;
      event.preventDefault();
      run(desk, event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [desk]);
}
