// The explorer's state is all in the URL, so Back, reloading and a second tab work.
/** @import {Address, Scene} from "./types.js" */
import { add, addButton, byId, emptyKeepingFocus } from "./dom.js";

/** @param {Address} a @param {Address} b */
export const isSameScene = (a, b) => a.level === b.level && a.steps === b.steps;

/** @param {string} level if the address names none @returns {Address} */
export function currentAddress(level) {
  const terms = new URLSearchParams(location.hash.slice(1));
  return { level: terms.get("level") ?? level, steps: terms.get("steps") ?? "", node: Number(terms.get("node") ?? -1) };
}

/** @param {Address} address */
function hashOf({ level, steps, node }) {
  const terms = new URLSearchParams({ level });
  if (steps) terms.set("steps", steps);
  if (node >= 0) terms.set("node", `${node}`);
  return `#${terms}`;
}

/** Changes the address, with no new entry for Back. @param {Address} address */
export function replaceAddress(address) {
  try {
    history.replaceState(history.state, "", hashOf(address));
  } catch {
    // Some browsers refuse many changes in a row, as when a key is held. The address then lags by a node.
  }
}

/** src/explore/scene_cache.h lists the steps. @param {Address} address @param {string} step @returns {Address} */
export function addressAfter({ level, steps }, step) {
  return { level, steps: steps ? `${steps}.${step}` : step, node: -1 };
}

/** The address before the last step, with the node that this step opened as the chosen one. @param {Address} address @returns {Address} */
function addressBefore({ level, steps }) {
  const all = steps.split(".");
  return { level, steps: all.slice(0, -1).join("."), node: openedBy(all[all.length - 1]) };
}

/** The node that a step opens, or -1. @param {string} step */
const openedBy = (step) => /^[in]/.test(step) ? Number(step.slice(1)) : -1;

/** @param {Scene} scene @param {Address} address @param {(address: Address) => void} go */
export function showTrail(scene, address, go) {
  const trail = byId("trail");
  emptyKeepingFocus(trail);
  for (const { title, steps } of scene.trail.slice(0, -1)) {
    const [next] = address.steps.slice(steps.length).split(".").filter(Boolean);
    add(add(trail, "span"), "a", title, { href: hashOf({ level: address.level, steps, node: openedBy(next) }) });
  }
  add(add(trail, "span"), "strong", scene.name, { "aria-current": "page" });
  if (scene.is_in_place) addButton(trail, "Close the last group", () => go(addressBefore(address)));
}
