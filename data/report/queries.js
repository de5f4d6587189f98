// What a name or a search means in the graph.
/** @import {GraphNode, Level, Query, Stats} from "./types.js" */

/** @param {GraphNode} node */
const isUnfolded = (node) => node.kind !== "group";

/** @param {number} row @returns {Query} */
export function constructQuery(row) {
  return { holds: (_, contents) => contents.rows.includes(row), isPlain: isUnfolded, terms: { row } };
}

/** @param {string} name @returns {Query} */
export function phaseQuery(name) {
  return { holds: (node) => node.phase === name, isPlain: isUnfolded, terms: { phase: name } };
}

/** @param {number} process @returns {Query} */
export function processQuery(process) {
  return {
    holds: (node, contents) => (node.process ?? 0) === process ||
      (contents.processes ?? []).some(([first, end]) => first <= process && process < end),
    isPlain: (node) => (node.process ?? 0) === process,
    terms: { text: `process ${process}` },
  };
}

/** @param {string} id @returns {Query} */
function taskQuery(id) {
  return {
    holds: (node, contents) => node.task === id || (contents.tasks ?? []).includes(id),
    isPlain: (node) => node.task === id && isUnfolded(node) && !node.count,
    terms: { text: `task ${id}` },
  };
}

/** For a construct, "task 7", "process 1" or "rank 1"; else null.
 * @param {Stats} stats @param {string} name */
export function nameQuery(stats, name) {
  const row = stats.constructs.findIndex((each) => each.name === name);
  if (row >= 0) return constructQuery(row);
  const [, noun, number] = /^(task|process|rank) +(\d+)$/.exec(name.toLowerCase()) ?? [];
  if (!noun) return null;
  if (noun === "task") return taskQuery(number);
  const ranked = stats.processes.find((each) => noun === "rank" && each.rank === Number(number));
  // The page lists only some of the ranks, but the server knows them all.
  return { ...processQuery(ranked?.process ?? Number(number)), terms: { text: name } };
}

/** @param {Stats} stats @param {string} text @returns {Query} */
export function searchQuery(stats, text) {
  const words = text.toLowerCase();
  /** @param {unknown} value */
  const hasWords = (value) => typeof value === "string" && value.toLowerCase().includes(words);
  const named = nameQuery(stats, text);
  return {
    holds(node, contents) {
      if (!named) return Object.values(node).some(hasWords);
      // A program may itself label a task "task 7".
      return named.holds(node, contents) || node.task_label === text;
    },
    isPlain: named?.isPlain ?? isUnfolded,
    terms: named?.terms ?? { text },
  };
}

/** @param {Level} level @param {Query} query */
export function nodesHolding(level, query) {
  return level.nodes.filter((node) => query.holds(node, level.contents[node.id]));
}

/** The first level that shows a match as a node, or else the first that has one folded.
 * @param {Level[]} levels @param {Query} query */
export function bestLevel(levels, query) {
  const drawn = levels.filter((level) => level.svg);
  return drawn.find((level) => nodesHolding(level, query).some(query.isPlain)) ??
    drawn.find((level) => nodesHolding(level, query).length);
}
