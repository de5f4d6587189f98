// What the explorer adds to the panel beside the graph: the buttons that open a node.
/** @import {Data, Relations, Scene} from "./types.js" */
import { commandFor, showDetails, showHelp } from "./details.js";
import { add, addButton, byId } from "./dom.js";

/** @typedef {{open: (onOwnPage: boolean) => void, goToOrigin: () => void, goTo: (id: number) => void}} Actions */

export function showExplorerHelp() {
  const panel = byId("details");
  showHelp();
  panel.children[0].after(add(panel, "p",
    "Double-click a folded or merged node to open it; with Shift, on a page of its own. Enter does the same."));
}

/** Returns the lists of the node's neighbours, and the element that will show its source code.
 * @param {Data} data @param {Scene} scene @param {number} id @param {Relations} relations
 * @param {Actions} actions */
export function showExplorerDetails(data, scene, id, relations, actions) {
  const [panel, handle] = [byId("details"), scene.handles[id]];
  // --open cannot reach every scene, so only the fold name in the handle is valid for it.
  const node = { ...scene.nodes[id] };
  delete node.fold;
  if (handle.fold) node.fold = handle.fold;
  const selection = [...new Set([...data.selection, ...scene.process === undefined ? [] : [`--process=${scene.process}`]])];
  const command = handle.opens && !handle.fold ? null : commandFor(data, node, selection);
  const lists = showDetails(data, scene, node, relations, command, actions.goTo);

  const buttons = add(panel, "div", "", { class: "actions" });
  if (handle.opens_in_place) addButton(buttons, "Open here", () => actions.open(false));
  if (handle.opens) addButton(buttons, "Open on its own page", () => actions.open(true));
  else if ("parent" in node) addButton(buttons, "Go to its creator", actions.goToOrigin);
  const code = add(panel, "div", "", { id: "code" });
  panel.children[0].after(buttons, code);
  return { ...lists, code };
}
