// Figures and names, spelt as `stats` spells them.
/** @import {Data} from "./types.js" */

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

/** Undefined for a process that is no MPI rank. @param {Data} data @param {number} process */
export const rankOf = ({ ranks }, process) => ranks?.length === 0 ? process : ranks?.[process] ?? undefined;

/** @param {Data} data */
export const processNoun = (data) => data.ranks && !data.ranks.includes(null) ? "rank" : "process";

/** @param {Data} data @param {number} process */
export function processName(data, process) {
  const rank = rankOf(data, process);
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
