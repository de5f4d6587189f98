// The part of the panel beside the graph that says what a node waits for, and what waits for it.
/** @import {GraphNode, Level, Neighbours, Relations} from "./types.js" */
import { add, addButton } from "./dom.js";
import { count, counted, duration } from "./words.js";

/** @param {Set<number>} nodes @param {string} colour @param {boolean} hasMoreOutside */
function describe(nodes, colour, hasMoreOutside) {
  if (!nodes.size) return hasMoreOutside ? "only nodes outside this picture" : "nothing";
  return `${counted(nodes.size, "node")} (${colour})${hasMoreOutside ? " and more outside this picture" : ""}`;
}

/** @param {GraphNode} node @param {Relations} relations */
function summaryOf(node, { before, after, hasBeforeOutside, hasAfterOutside }) {
  const both = [...before].filter((id) => after.has(id)).length;
  return `${node.fold ? "Its work" : "It"} waits for ${describe(before, "orange", hasBeforeOutside)}, ` +
    `and holds up ${describe(after, "green", hasAfterOutside)}.` +
    (both ? ` For ${count(both)} of them (purple) both are true, since a node stands for several steps.` : "");
}

/** Returns the two lists, to which the explorer adds. The style hides an empty one.
 * @param {Element} panel @param {Level} level @param {GraphNode} node @param {Relations} relations
 * @param {(id: number) => void} goTo @param {(node: GraphNode) => string} nameOf */
export function showRelations(panel, level, node, relations, goTo, nameOf) {
  if (level.reach) add(panel, "p", summaryOf(node, relations), { id: "relations" });
  /** @param {string} id @param {string} title @param {"source" | "target"} own @param {"source" | "target"} far */
  function addList(id, title, own, far) {
    const list = add(panel, "ul", "", { id, class: "neighbours", "aria-label": title });
    for (const link of level.links.filter((each) => each[own] === node.id)) {
      const item = add(list, "li");
      const other = level.nodes[link[far]];
      addButton(item, nameOf(other), () => goTo(other.id));
      const kind = level.shows_creation || link.kind === "continue" ? "" : ` · ${link.kind}`;
      add(item, "small", ` ${duration(other.work_ns)}${kind}`);
    }
    return list;
  }
  return {
    before: addList("before", level.shows_creation ? "Created by" : "Waits directly for", "target", "source"),
    after: addList("after", level.shows_creation ? "Creates" : "Directly holds up", "source", "target"),
  };
}

/** @param {Element} list @param {Neighbours} neighbours @param {(member: number) => void} goTo */
export function addNeighboursOutside(list, { first, count: all }, goTo) {
  for (const { name, member } of first) {
    const item = add(list, "li");
    if (member === undefined) item.append(name);
    else addButton(item, name, () => goTo(member));
    add(item, "small", " outside");
  }
  if (all > first.length) add(list, "li", `and ${count(all - first.length)} more outside`, { class: "hint" });
}
