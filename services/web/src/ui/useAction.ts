import { useRef, useState } from "preact/hooks";
import { attempt } from "../shell/notices";

/**
 * Returns whether a control is busy, and the function that runs its handler.
 * A handler that returns a promise is an attempt, and the control does nothing more until that has ended.
 */
export function useAction(): [busy: boolean, run: (handler: () => unknown) => void] {
  const [busy, setBusy] = useState(false);
  const running = useRef(false); // State would change too late for a second press that is already queued.
  const run = async (handler: () => unknown) => {
    if (running.current) return;
    const result = handler();
    if (!(result instanceof Promise)) return;
    running.current = true;
    setBusy(true);
    await attempt(() => result);
    running.current = false;
    setBusy(false);
  };
  return [busy, run];
}
