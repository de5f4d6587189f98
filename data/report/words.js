// Figures and names, spelt as `stats` spells them.
/** @import {Stats} from "./types.js" */

/** @param {number} ns */
export function duration(ns) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(ns * 1.0005) / 3)));
  // Rounded before it is divided, so that a half goes up as it does in the findings.
  return `${Number(ns.toPrecision(3)) / 1000 ** unit} ${["ns", "µs", "ms", "s"][unit]}`;
}

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const unit = Math.max(0, Math.min(5, Math.floor(Math.log10(bytes * 1.0005) / 3)));
  return `${Number(bytes.toPrecision(3)) / 1000 ** unit} ${["B", "kB", "MB", "GB", "TB", "PB"][unit]}`;
}

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {Stats} stats @param {number} process */
export function processName(stats, process) {
  const rank = stats.processes[process]?.rank;
  return rank === undefined ? `process ${process}` : `rank ${rank}`;
}

/** A long C++ name without the arguments of its templates. @param {string} name */
export function shortFunction(name) {
  if (name.length <= 50) return name;
  const innermost = /(?<!operator<?)<[^<>]*>/;
  // The middle of a very long name is missing, so its brackets may not pair.
  let short = name.replace(/<.*….*(?<!operator[->]?)>/, "\0");
  while (innermost.test(short)) short = short.replace(innermost, "\0");
  return short.replaceAll("\0", "<…>");
}
