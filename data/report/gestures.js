// Dragging, pinching and the wheel. One finger and the plain wheel are left to scroll the page.

/** @typedef {(factor: number, dx: number, dy: number, about?: DOMPoint) => void} Move */

/** @param {TouchList} touches */
function measurePinch([a, b]) {
  return {
    middle: new DOMPoint((a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2),
    distance: Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)),
  };
}

/** @param {HTMLElement} frame @param {Move} move */
function listenToPinches(frame, move) {
  /** @type {ReturnType<typeof measurePinch> | null} */
  let last = null;
  /** @param {TouchEvent} event */
  const follow = (event) => {
    const now = event.touches.length === 2 ? measurePinch(event.touches) : null;
    if (now && event.cancelable) event.preventDefault();
    if (now && last && event.type === "touchmove") {
      move(now.distance / last.distance, now.middle.x - last.middle.x, now.middle.y - last.middle.y, now.middle);
    }
    last = now;
  };
  frame.addEventListener("touchstart", follow, { passive: false });
  frame.addEventListener("touchmove", follow, { passive: false });
  frame.addEventListener("touchend", follow);
}

/** @param {HTMLElement} frame @param {Move} move @param {(target: Element) => void} click */
export function listenToGestures(frame, move, click) {
  let dragged = 0;
  frame.addEventListener("pointerdown", () => { dragged = 0; });
  frame.addEventListener("pointermove", (event) => {
    if (!event.buttons || event.pointerType === "touch") return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    move(1, event.movementX, event.movementY);
  });
  frame.addEventListener("click", (event) => {
    if (dragged < 5) click(/** @type {Element} */ (event.target));
  });
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(event.deltaY < 0 ? 1.15 : 1 / 1.15, 0, 0, new DOMPoint(event.clientX, event.clientY));
  }, { passive: false });
  listenToPinches(frame, move);
}
