// What the explorer adds to the panel beside the graph: the buttons that open a node.
/** @import {Data, Scene} from "./types.js" */
import { commandFor, showDetails, showHelp } from "./details.js";
import { add, addButton, byId } from "./dom.js";

/** @typedef {{open: (onOwnPage: boolean) => void, goToOrigin: () => void}} Actions */

export function showExplorerHelp() {
  const panel = byId("details");
  showHelp(panel);
  panel.children[0].after(add(panel, "p",
    "Double-click a folded or merged node to open it; with Shift, on a page of its own. Enter does the same."));
}

/** Returns the element that will show the node's source code.
 * @param {Data} data @param {Scene} scene @param {number} id @param {number} before @param {number} after
 * @param {Actions} actions */
export function showExplorerDetails(data, scene, id, before, after, actions) {
  const [panel, handle] = [byId("details"), scene.handles[id]];
  // --open cannot reach every scene, so only the fold name in the handle is valid for it.
  const node = { ...scene.nodes[id] };
  delete node.fold;
  if (handle.fold) node.fold = handle.fold;
  const selection = scene.process === undefined ? [] : [`--process=${scene.process}`];
  const command = handle.opens && !handle.fold ? null : commandFor(data, node, selection);
  showDetails(panel, node, before, after, command);

  const buttons = add(panel, "div", "", { class: "actions" });
  if (handle.opens_in_place) addButton(buttons, "Open here", () => actions.open(false));
  if (handle.opens) addButton(buttons, "Open on its own page", () => actions.open(true));
  else if ("parent" in node) addButton(buttons, "Go to its creator", actions.goToOrigin);
  const code = add(panel, "div", "", { id: "code" });
  panel.children[0].after(buttons, code);
  return code;
}
