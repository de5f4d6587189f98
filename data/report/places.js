// Where the explorer is. The address holds all of that, so Back, reloading and a second tab work.
/** @import {Place, Sheet} from "./types.js" */
import { add, addButton, byId } from "./dom.js";

/** @param {string} level if the address names none @returns {Place} */
export function presentPlace(level) {
  const terms = new URLSearchParams(location.hash.slice(1));
  return { level: terms.get("level") ?? level, steps: terms.get("steps") ?? "", node: Number(terms.get("node") ?? -1) };
}

/** @param {Place} place */
export function addressOf({ level, steps, node }) {
  const terms = new URLSearchParams({ level });
  if (steps) terms.set("steps", steps);
  if (node >= 0) terms.set("node", `${node}`);
  return `#${terms}`;
}

/** Changes the address, with no new entry for Back. @param {Place} place */
export function replacePlace(place) {
  try {
    history.replaceState(null, "", addressOf(place));
  } catch {
    // Some browsers refuse many changes in a row, as when a key is held. The address then lags by a node.
  }
}

/** src/explore/sheet_cache.h lists the steps. @param {Place} place @param {string} step @returns {Place} */
export function placeAfter({ level, steps }, step) {
  return { level, steps: steps ? `${steps}.${step}` : step, node: -1 };
}

/** Before the last step, with the node chosen that it has opened. @param {Place} place @returns {Place} */
function placeBefore({ level, steps }) {
  const all = steps.split(".");
  return { level, steps: all.slice(0, -1).join("."), node: openedBy(all[all.length - 1]) };
}

/** -1 if it opens no node. @param {string} step */
const openedBy = (step) => /^[in]/.test(step) ? Number(step.slice(1)) : -1;

/** @param {Sheet} sheet @param {Place} place @param {(place: Place) => void} go */
export function showTrail(sheet, place, go) {
  const trail = byId("trail");
  trail.replaceChildren();
  for (const { title, steps } of sheet.trail.slice(0, -1)) {
    const [next] = place.steps.slice(steps.length).split(".").filter(Boolean);
    add(add(trail, "span"), "a", title, { href: addressOf({ level: place.level, steps, node: openedBy(next) }) });
  }
  add(add(trail, "span"), "strong", sheet.name, { "aria-current": "page" });
  if (sheet.is_in_place) addButton(trail, "Close the last group", () => go(placeBefore(place)));
}
