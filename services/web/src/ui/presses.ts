// These rules hold for every control, so that one intention is one action.

const isOnceOnly = (target: EventTarget | null) =>
  target instanceof Element && target.closest("button, a, summary, video") && !target.closest("[data-repeats]");

let wasFirstOnceOnly = false;

/**
 * The second click of a double click may land on whatever has slid under the pointer: the next row's X, a conflict's
 * choice, or a field, where it would select a word for the next key to replace.
 */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail === 1) wasFirstOnceOnly = Boolean(isOnceOnly(event.target));
  if (event.detail < 2 || !(wasFirstOnceOnly || isOnceOnly(event.target))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter" && isOnceOnly(event.target)) event.preventDefault();
}

/** A clicked button would otherwise take the next Space or arrow, which was meant for the player. Tab still goes on from it. */
function releaseClickedButton({ detail, target }: MouseEvent): void {
  const isFromKeyboard = detail === 0;
  if (!isFromKeyboard && target instanceof Element) target.closest("button")?.blur();
}

addEventListener("click", releaseClickedButton, { capture: true });
addEventListener("mousedown", ignoreSecondClick, { capture: true });
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("keydown", ignoreHeldEnter, { capture: true });
