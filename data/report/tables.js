// The tables of constructs, phases, functions, and regions and loops.
/** @import {Data, Follow, FunctionRow, Query, Row} from "./types.js" */
import { add, addButton, addLink, byId } from "./dom.js";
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

/** Says so above a table that has only some of its rows.
 * @param {Element} part of the table @param {number} shown @param {number} all @param {string} which */
export function noteRowsLeftOut(part, shown, all, which) {
  const caption = shown < all && part.closest("table")?.createCaption();
  if (caption) caption.append(` These are ${count(shown)} of ${count(all)} rows: ${which}. stats --json has all.`);
}

/** Fills a table that can be sorted. Returns its lines, in the order of the rows.
 * @param {Element} table @param {string} title @param {Row[]} rows
 * @param {(cell: Element, row: number) => void} addName @param {Columns} columns @param {string} firstKey */
function showRows(table, title, rows, addName, columns, firstKey) {
  const [head, body] = [add(add(table, "thead"), "tr"), add(table, "tbody")];
  const lines = rows.map((row, index) => {
    const line = add(body, "tr");
    const name = add(line, "td");
    addName(name, index);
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
    // A browser repeats the headings on each printed page only if they are no buttons.
    add(heading, "span", words, { class: "printed" });
    addButton(heading, words, () => sortBy(key, heading));
    if (key === firstKey) sortBy(key, heading);
  }
  return lines;
}

/** The link shows a short path, and the whole on a pointer's rest.
 * @param {Element} cell @param {Data} data @param {"constructs" | "phases" | "regions"} list @param {number} row
 * @param {Follow} follow @param {Query | null} query */
function addRowLink(cell, { stats, subjects }, list, row, follow, query) {
  const [subject, { name, full_name = name }] = [subjects[list][row], stats[list][row]];
  addLink(cell, subject?.name ?? full_name, subject, follow, query).setAttribute("title", full_name);
}

/** Returns the table's lines, in the order of the rows.
 * @param {Data} data @param {"constructs" | "phases"} list @param {string} title @param {Follow} follow
 * @param {(row: number) => Query} queryOf */
export function showFigures(data, list, title, follow, queryOf) {
  const rows = data.stats[list];
  noteRowsLeftOut(byId(list), rows.length, data.row_counts[list], "those with the most work");
  return showRows(byId(list), title, rows, (cell, row) => addRowLink(cell, data, list, row, follow, queryOf(row)),
    figureColumns, "work_ns");
}

/** @param {FunctionRow[]} rows @param {(row: number) => void} mark */
export function showFunctions(rows, mark) {
  showRows(byId("functions"), "Function", rows, (cell, row) => {
    const { name, place, module } = rows[row];
    addButton(cell, shortFunction(name), () => mark(row)).setAttribute("title", name);
    const where = place && place !== name ? place : module;
    add(cell, "small", where.slice(where.lastIndexOf("/") + 1), { title: where });
  }, functionColumns, "critical_ns");
}

/** @param {Data} data @param {Follow} follow */
export function showRegions(data, follow) {
  const regions = data.stats.regions;
  byId("regions").hidden = !regions.length;
  noteRowsLeftOut(byId("region-rows"), regions.length, data.row_counts.regions, "those with the most work");
  regions.forEach((region, row) => {
    const line = add(byId("region-rows"), "tr");
    addRowLink(add(line, "td"), data, "regions", row, follow, null);
    for (const cell of [region.kind, count(region.runs), duration(region.work_ns), percent(region.span_share),
      region.imbalance === undefined ? "" : percent(region.imbalance)]) {
      add(line, "td", cell);
    }
  });
}
