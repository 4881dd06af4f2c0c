// These rules hold for every control, so that one intention is one action.

const isOnceOnly = (target: EventTarget | null) =>
  target instanceof Element && target.closest("button, a, summary, video") && !target.closest("[data-repeats]");

/** The second click of a double click may land on whatever has slid under the pointer, such as the next row's X. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !isOnceOnly(event.target)) return;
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
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("keydown", ignoreHeldEnter, { capture: true });
