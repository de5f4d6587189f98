// The tables of constructs, phases, functions, and regions and loops.
/** @import {FunctionRow, Region, Row} from "./types.js" */
import { add, addButton, byId } from "./dom.js";
import { count, duration, percent, shortFunction } from "./words.js";

/** @typedef {[string, string, (value: number) => string][]} Columns the key, the title and the format of each */

/** @type {Columns} */
const functionColumns = [
  ["critical_ns", "On span", duration], ["total_ns", "Total", duration], ["self_ns", "Self", duration],
  ["serial_ns", "Serial", duration],
];

/** @type {Columns} */
const figureColumns = [
  ["count", "Count", count], ["work_ns", "Work", duration],
  ["span_share", "Share of span", percent], ["min_ns", "Least", duration],
  ["median_ns", "Median", duration], ["p95_ns", "95%", duration], ["max_ns", "Greatest", duration],
];

/** Fills a table that can be sorted. Returns its lines, in the order of the rows.
 * @param {Element} table @param {string} title @param {Row[]} rows @param {(row: number) => void} goTo */
export function showRows(table, title, rows, goTo, columns = figureColumns, firstKey = "work_ns") {
  const [head, body] = [add(add(table, "thead"), "tr"), add(table, "tbody")];
  const lines = rows.map((row, index) => {
    const line = add(body, "tr");
    const name = add(line, "td");
    addButton(name, row.full_name ?? row.name, () => goTo(index));
    if (row.device) add(name, "small", " on a device");
    for (const [key, , format] of columns) add(line, "td", key in row ? format(row[key]) : "");
    return line;
  });

  /** @param {string} key @param {Element} heading */
  function sortBy(key, heading) {
    const was = heading.getAttribute("aria-sort");
    const sign = (was ? was === "descending" : key === "name") ? 1 : -1;
    for (const each of head.children) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = [...rows.keys()].sort((a, b) => sign * (key === "name"
      ? rows[a].name.localeCompare(rows[b].name, "en", { numeric: true })
      : (rows[a][key] ?? -1) - (rows[b][key] ?? -1)));
    body.append(...order.map((index) => lines[index]));
  }

  for (const [key, words] of [["name", title], ...columns]) {
    const heading = add(head, "th", "", { scope: "col" });
    addButton(heading, words, () => sortBy(key, heading));
    if (key === firstKey) sortBy(key, heading);
  }
  return lines;
}

/** @param {FunctionRow[]} rows @param {(row: number) => void} mark */
export function showFunctions(rows, mark) {
  showRows(byId("functions"), "Function", rows, mark, functionColumns, "critical_ns").forEach((line, i) => {
    const { name, place, module } = rows[i];
    Object.assign(line.children[0].children[0], { textContent: shortFunction(name), title: name });
    const where = place && place !== name ? place : module;
    add(line.children[0], "small", where.slice(where.lastIndexOf("/") + 1), { title: where });
  });
}

/** @param {Region[]} regions */
export function showRegions(regions) {
  byId("regions").hidden = !regions.length;
  for (const region of regions) {
    const row = add(byId("region-rows"), "tr");
    for (const cell of [region.full_name ?? region.name, region.kind, count(region.runs), duration(region.work_ns),
      percent(region.span_share), region.imbalance === undefined ? "" : percent(region.imbalance)]) {
      add(row, "td", cell);
    }
  }
}
