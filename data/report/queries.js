// What a name or a search means in the graph.
/** @import {Data, GraphNode, Level, Query} from "./types.js" */

/** @param {GraphNode} node */
const isUnfolded = (node) => node.kind !== "group";

/** @param {number} row @returns {Query} */
export function constructQuery(row) {
  return { holds: (node, level) => level.contents[node.id].rows.includes(row), isPlain: isUnfolded, terms: { row } };
}

/** @param {string} name @returns {Query} */
export function phaseQuery(name) {
  return { holds: (node) => node.phase === name, isPlain: isUnfolded, terms: { phase: name } };
}

/** @param {number} process @returns {Query} */
export function processQuery(process) {
  return {
    holds: (node, level) => (node.process ?? 0) === process ||
      (level.contents[node.id].processes ?? []).some(([first, end]) => first <= process && process < end),
    isPlain: (node) => (node.process ?? 0) === process,
    terms: { text: `process ${process}` },
  };
}

/** @param {string} id @returns {Query} */
function taskQuery(id) {
  return {
    holds: (node, level) => node.task === id || (level.contents[node.id].tasks ?? []).includes(id),
    isPlain: (node) => node.task === id && isUnfolded(node) && !node.count,
    terms: { text: `task ${id}` },
    needsServer: true,
  };
}

/** For a construct, "task 7" or "7", "process 1" or "rank 1"; else null. @param {Data} data @param {string} name */
function nameQuery({ stats, ranks }, name) {
  const row = stats.constructs.findIndex((each) => each.name === name);
  if (row >= 0) return constructQuery(row);
  const [, noun = "task", digits] = /^(task|process|rank)? *(\d[\d,]*)$/.exec(name.toLowerCase()) ?? [];
  if (!digits) return null;
  const number = digits.replaceAll(",", "");
  if (noun === "task") return taskQuery(number);
  const process = noun === "rank" && ranks?.length ? ranks.indexOf(Number(number)) : Number(number);
  return { ...processQuery(process), terms: { text: name } };
}

/** @param {Data} data @param {string} text @returns {Query} */
export function searchQuery(data, text) {
  const words = text.toLowerCase();
  /** @param {unknown} value */
  const hasWords = (value) => typeof value === "string" && value.toLowerCase().includes(words);
  const named = nameQuery(data, text);
  // A program may itself label a task "task 7".
  if (named) return { ...named, holds: (node, level) => named.holds(node, level) || node.task_label === text };
  return {
    holds: (node, level) => Object.values(node).some(hasWords) ||
      level.sites.some((site) => site.nodes.includes(node.id) && hasWords(site.text)),
    isPlain: isUnfolded,
    terms: { text },
  };
}

/** Those that show a match come before those that only hold one. @param {Level} level @param {Query} query */
export function nodesHolding(level, query) {
  return level.nodes.filter((node) => query.holds(node, level))
    .sort((a, b) => Number(query.isPlain(b)) - Number(query.isPlain(a)));
}

/** The first level that shows a match as a node, or else the first that has one folded.
 * @param {Level[]} levels @param {Query} query */
export function bestLevel(levels, query) {
  const drawn = levels.filter((level) => level.svg);
  return drawn.find((level) => nodesHolding(level, query).some(query.isPlain)) ??
    drawn.find((level) => nodesHolding(level, query).length);
}
