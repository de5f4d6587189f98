// One flame graph as a tree of boxes, built from the data that several graphs share.
/** @import {Box, Flames} from "./types.js" */

/** @param {string} name @param {Box | null} caller @returns {Box} */
function addBox(name, caller, isLeftOut = false) {
  const depth = caller ? caller.depth + 1 : 0;
  const box = { name, caller, callees: [], depth, start: 0, own: 0, total: 0, isLeftOut };
  caller?.callees.push(box);
  return box;
}

/** Returns the boxes, each before its callees. The first is the root.
 * @param {Flames} flames @param {number} graph @param {string} title of the root */
export function boxesOf(flames, graph, title) {
  const { times } = flames.graphs[graph];
  const isUsed = new Set([0]);
  for (let [frame] of times) {
    for (; !isUsed.has(frame); frame = flames.frames[frame - 1][0]) isUsed.add(frame);
  }
  const boxes = [addBox(title, null)];
  /** @type {Box[]} */
  const byFrame = [boxes[0]];
  flames.frames.forEach(([caller, name], i) => {
    if (isUsed.has(i + 1)) boxes.push(byFrame[i + 1] = addBox(flames.names[name], byFrame[caller]));
  });
  for (const [frame, own, leftOut] of times) {
    byFrame[frame].own = own;
    if (leftOut) boxes.push(Object.assign(addBox("left out", byFrame[frame], true), { own: leftOut }));
  }
  for (const box of [...boxes].reverse()) {
    box.total += box.own;
    if (box.caller) box.caller.total += box.total;
  }
  for (const box of boxes) {
    box.callees.sort((a, b) => Number(a.isLeftOut) - Number(b.isLeftOut) || b.total - a.total);
    box.callees.reduce((start, callee) => (callee.start = start) + callee.total, box.start);
  }
  return boxes;
}

/** The time in the boxes that match, and in their callees. Recursion counts once.
 * @param {Box[]} boxes @param {(box: Box) => boolean} matches */
export function timeIn(boxes, matches) {
  /** @type {Set<Box | null>} */
  const counted = new Set();
  let ns = 0;
  for (const box of boxes) {
    if (!counted.has(box.caller) && !matches(box)) continue;
    counted.add(box);
    ns += box.own;
  }
  return ns;
}
