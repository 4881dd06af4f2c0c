import { effect, type ReadonlySignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * Marks the child of a long list that the playhead is in, and keeps it in view, without rendering the list again.
 * Only that child is a tab stop; the arrow keys go to the others.
 */
export function useCurrent<T extends HTMLElement>(place: ReadonlySignal<number>, items: unknown, shown: boolean) {
  const list = useRef<T>(null);
  useLayoutEffect(() => {
    if (!(items && shown)) return;
    return effect(() => {
      const [parent, at] = [list.current, place.value];
      const child = parent?.children[Math.max(at, 0)] as HTMLElement | undefined;
      if (!(parent && child)) return;
      child.ariaCurrent = at >= 0 ? "true" : null;
      child.tabIndex = 0;
      if (parent.contains(document.activeElement)) child.focus({ preventScroll: true });
      const top = child.offsetTop - parent.scrollTop;
      if (top < 0 || top + child.offsetHeight > parent.clientHeight)
        parent.scrollTop = child.offsetTop - parent.clientHeight / 3;
      return () => {
        child.ariaCurrent = null;
        child.tabIndex = -1;
      };
    });
  }, [place, items, shown]);
  return list;
}
