// Walks along a picture's edges.
/** @import {Picture, Relations} from "./types.js" */

/** What a node waits for, and what waits for it. A path along the picture's own edges proves neither, since it
 * may enter a fold at one member and leave from another. So without `reach`, these are only its neighbours.
 * @param {Picture} picture @param {number} id -1 for none @returns {Relations} */
export function relationsOf({ nodes, links, reach }, id) {
  if (!reach || id < 0) {
    return {
      before: new Set(links.filter((link) => link.target === id).map((link) => link.source)),
      after: new Set(links.filter((link) => link.source === id).map((link) => link.target)),
      hasBeforeOutside: false, hasAfterOutside: false,
    };
  }
  /** @param {number} from @param {number} to */
  const leads = (from, to) => from !== to && Boolean(BigInt(`0x${reach[to]}`) >> BigInt(from) & 1n);
  const [ids, outside] = [[...nodes.keys()], nodes.length];
  return {
    before: new Set(ids.filter((other) => leads(other, id))), after: new Set(ids.filter((other) => leads(id, other))),
    hasBeforeOutside: leads(outside, id), hasAfterOutside: leads(id, outside),
  };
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
