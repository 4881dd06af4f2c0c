import { useRef, useState } from "preact/hooks";
import { attempt, notifyFailure } from "../shell/notices";

/**
 * Returns whether a control is busy, and the function that runs its handler.
 * A handler that returns a promise is an attempt, and the control does nothing more until that has ended.
 * The notice of a failure goes when the control is tried again, since it may no longer be true.
 */
export function useAction(): [busy: boolean, run: (handler: () => unknown) => void] {
  const [busy, setBusy] = useState(false);
  const running = useRef(false); // State would change too late for a second press that is already queued.
  const failure = useRef<{ close: () => void }>(undefined);
  const report = (why: string) => {
    failure.current = notifyFailure(why);
  };
  const run = async (handler: () => unknown) => {
    if (running.current) return;
    const result = handler();
    if (!(result instanceof Promise)) return;
    running.current = true;
    setBusy(true);
    failure.current?.close();
    await attempt(() => result, report);
    running.current = false;
    setBusy(false);
  };
  return [busy, run];
}
