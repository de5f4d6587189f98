// Walks along a picture's edges.
/** @import {Picture} from "./types.js" */

/** The node, and all that its edges lead to in one direction.
 * @param {Picture} picture @param {number} id
 * @param {"source" | "target"} from @param {"source" | "target"} to */
export function reachedFrom(picture, id, from, to) {
  const reached = new Set([id]);
  for (const node of reached) {
    for (const link of picture.links) if (link[from] === node) reached.add(link[to]);
  }
  return reached;
}

/** The critical nodes, each after those that it waits for. @param {Picture} picture */
export function criticalPath(picture) {
  const left = new Set(picture.nodes.filter((node) => node.critical).map((node) => node.id));
  const links = picture.links.filter((link) => left.has(link.source) && left.has(link.target));
  const path = [];
  while (left.size) {
    const waiting = new Set(links.filter((link) => left.has(link.source)).map((link) => link.target));
    // Among constructs, recursion makes cycles, on which every node waits.
    const next = [...left].find((id) => !waiting.has(id)) ?? [...left][0];
    path.push(next);
    left.delete(next);
  }
  return path;
}
