// The keys and buttons that move about a pane.
/** @import {Pane} from "./pane.js" */
import { byId } from "./dom.js";
import { criticalPath } from "./paths.js";

/** @param {Element} section anywhere in which the keys work @param {Pane} pane */
export function listenToKeys(section, pane) {
  /** @param {number} factor @param {number} dx @param {number} dy */
  const mover = (factor, dx, dy) => () => pane.camera?.move(factor, dx, dy);
  const visited = () => pane.marked.length ? pane.marked : pane.picture.nodes.map((node) => node.id);
  /** @type {Record<string, (event: {shiftKey: boolean}) => void>} */
  const actions = {
    arrowleft: mover(1, 60, 0), arrowright: mover(1, -60, 0),
    arrowup: mover(1, 0, 60), arrowdown: mover(1, 0, -60),
    "+": mover(1.3, 0, 0), "=": mover(1.3, 0, 0), "-": mover(1 / 1.3, 0, 0),
    0: () => pane.camera?.fit(),
    n: () => pane.step(visited(), 1),
    p: () => pane.step(visited(), -1),
    c: (event) => pane.step(criticalPath(pane.picture), event.shiftKey ? -1 : 1),
  };
  /** @type {HTMLElement} */ (section).addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const isForOthers = /** @type {Element} */ (event.target).closest("#search, #details");
    if (!action || isForOthers || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
  byId("zoom-in").onclick = actions["+"];
  byId("zoom-out").onclick = actions["-"];
  byId("zoom-fit").onclick = actions[0];
}
