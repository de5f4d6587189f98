// Shows the figures that otter-graph has put into the page. Text from a trace is only ever set as
// text, never as markup.
"use strict";

/**
 * @typedef {{id: number, kind: string, label: string, task: string, process?: number,
 *   critical: boolean} & Record<string, string | number | boolean>} GraphNode
 * @typedef {{source: number, target: number, critical: boolean}} Link
 * @typedef {{name: string, svg: string | null, nodes: GraphNode[], links: Link[],
 *   rows: number[]}} Level
 * @typedef {{name: string} & Record<string, number>} Row
 * @typedef {{name: string, kind: string, runs: number, work_ns: number, span_share: number,
 *   imbalance?: number}} Region
 * @typedef {{name: string, place?: string}} Call
 * @typedef {{call: Call, for_call?: Call, wait_ns: number, process: number,
 *   for_process: number}} MpiWait
 * @typedef {{path: string, producer: string, tasks: number, depth: number, threads: number,
 *   work_ns: number, span_ns: number, elapsed_ns: number, parallelism: number, speedup: number,
 *   span_caveats: string[], constructs: Row[], regions: Region[], notes: string[],
 *   findings: {message: string, source?: string}[], thread_time: Record<string, number>,
 *   device_ns?: number, streams?: number, lacks_waits?: boolean, samples_only?: boolean,
 *   part?: string, parallelism_note?: string,
 *   unfinished?: {message: string}[], waiting?: {message: string}[],
 *   messages: number, collectives: number, slowest_process?: number,
 *   efficiency?: Record<string, number>, processes: Record<string, number>[],
 *   mpi_waits?: MpiWait[],
 *   gains: {name: string, gain_ns: number}[], predicted: {cores: number, speedup: number}[]}} Stats
 * @typedef {{stats: Stats, recovered: boolean, levels: Level[], lengths: number[],
 *   warnings: {code: string, message: string, help: string[]}[], running: number[],
 *   ready: number[], lanes: {name: string, is_stream: boolean, working: number[], waiting: number[]}[]}} Data
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const stats = data.stats;

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} [text]
 * @param {Record<string, string | number>} [attributes]
 */
function add(parent, tag, text = "", attributes = {}) {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, `${value}`);
  return child;
}

/** @param {Element} parent @param {string} text @param {() => void} action */
function addButton(parent, text, action) {
  const button = add(parent, "button", text);
  button.addEventListener("click", action);
  return button;
}

/** @param {number} ns */
function duration(ns) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(ns * 1.0005) / 3)));
  // Rounded before it is divided, so that a half goes up as it does in the findings.
  return `${Number(ns.toPrecision(3)) / 1000 ** unit} ${["ns", "µs", "ms", "s"][unit]}`;
}

/** @param {number} number */
const count = (number) => number.toLocaleString("en");
/** @param {number} share */
const percent = (share) => `${Math.round(share * 100)}%`;

// Findings

/** The parts of threads times elapsed time. */
const threadTimeWords = {
  work_ns: "working", mpi_ns: "in MPI", lock_wait_ns: "waiting for locks",
  device_wait_ns: "waiting for devices", serial_ns: "idle outside any team",
  imbalance_ns: stats.lacks_waits ? "between tasks: idle, or in the runtime" : "idle with no task ready",
  runtime_ns: "in the runtime", elsewhere_ns: "on other parts of the run",
};

function showThreadTime() {
  /** @param {string} key */
  const share = (key) => (stats.thread_time[key] ?? 0) / (stats.threads * stats.elapsed_ns || 1);
  for (const [key, words] of Object.entries(threadTimeWords)) {
    if (share(key) <= 0.005) continue;
    const part = add(byId("time-bar"), "span", "", { class: key, title: words });
    /** @type {HTMLElement} */ (part).style.flexGrow = `${share(key)}`;
    const item = add(byId("thread-time"), "li");
    add(item, "span", "", { class: `key ${key}` });
    item.append(` ${percent(share(key))} ${words}`);
  }
  if (share("preempted_ns") > 0.005) {
    add(byId("thread-time"), "li", `Within those, ${percent(share("preempted_ns"))} ready and without a core`);
  }
}

/** @param {[string, string, string][]} cards */
function showFigures(cards) {
  for (const [name, value, note] of cards) {
    const card = add(byId("figures"), "div");
    add(card, "dt", name);
    add(add(card, "dd", value), "small", note);
  }
}

function showFindings() {
  document.title = byId("title").textContent = stats.path;
  byId("subtitle").textContent = `${stats.producer} · ${count(stats.tasks)} tasks · ` +
    `depth ${count(stats.depth)}${stats.part ? ` · only ${stats.part}` : ""}`;
  for (const note of stats.notes) add(byId("notes"), "li", note);
  if (stats.samples_only) return;
  showFigures([
    ["Elapsed", duration(stats.elapsed_ns), `on ${count(stats.threads)} thread${stats.threads > 1 ? "s" : ""}`],
    ["Speed-up achieved", stats.speedup.toFixed(2), "work over elapsed time"],
    ["Work", duration(stats.work_ns), "the time that all tasks ran"],
    ["Span", duration(stats.span_ns), stats.span_caveats.join("; ") || "the longest path"],
    ["Parallelism", stats.parallelism.toFixed(2), stats.parallelism_note ?? "the most speed-up there can be"],
  ]);
  if (stats.streams) {
    showFigures([["On devices", duration(stats.device_ns ?? 0), `in ${count(stats.streams)} stream${stats.streams > 1 ? "s" : ""}`]]);
  }
  showThreadTime();
  for (const warning of data.warnings) {
    const item = add(byId("warnings"), "li");
    add(item, "strong", `${warning.code}: `);
    item.append([warning.message, ...warning.help].join("; "));
  }
  const stops = [...(stats.unfinished ?? []), ...(stats.waiting ?? [])];
  byId("stopped").hidden = !stops.length;
  for (const stop of stops) add(byId("stops"), "li", stop.message);
  for (const finding of stats.findings) {
    const item = add(byId("advice"), "li", finding.message);
    if (finding.source) add(item, "code", finding.source);
  }
  for (const gain of stats.gains.filter((each) => each.gain_ns > stats.span_ns / 200)) {
    const item = add(byId("gains"), "li");
    const row = stats.constructs.findIndex((each) => each.name === gain.name);
    if (row < 0) item.append(gain.name);
    else addButton(item, gain.name, () => showConstruct(row));
    item.append(`: ${duration(gain.gain_ns)} (${percent(gain.gain_ns / stats.span_ns)})`);
  }
}

// Ranks

function showRanks() {
  const efficiency = stats.efficiency;
  byId("ranks").hidden = !efficiency;
  if (!efficiency) return;
  const factors = "transfer" in efficiency ? ["serialisation", "transfer"] : ["communication"];
  const product = ["load_balance", ...factors]
    .map((name) => `${name.replace("_", " ")} ${percent(efficiency[name])}`).join(" × ");
  byId("efficiency").textContent =
    `${count(stats.messages)} messages and ${count(stats.collectives)} collectives. ` +
    `Efficiency ${percent(efficiency.parallel)} = ${product}, without MPI_Init and MPI_Finalize. ` +
    `Process ${stats.slowest_process} has the most work.`;
  for (const each of stats.processes) {
    const row = add(byId("processes"), "tr");
    add(row, "td", `${each.process}`);
    for (const key of ["work_ns", "span_ns", "mpi_ns", "wait_ns"]) add(row, "td", duration(each[key]));
    add(row, "td", "waits_for" in each ? `process ${each.waits_for}` : "");
  }
  /** @param {Call} call */
  const named = (call) => call.place ? `${call.name} at ${call.place}` : call.name;
  for (const each of (stats.mpi_waits ?? []).slice(0, 5)) {
    const awaited = each.for_call ? ` for ${named(each.for_call)}` : "";
    add(byId("mpi-waits"), "li", `${named(each.call)} waits ${duration(each.wait_ns)}${awaited}; ` +
      `longest in process ${each.process}, for process ${each.for_process}.`);
  }
}

// The graph

const stage = byId("graph");
const view = {
  level: data.levels[0],
  /** @type {SVGSVGElement | null} */ svg: null,
  /** @type {Map<string, SVGGElement>} by Graphviz's name for a node or an edge */
  shapes: new Map(),
  whole: [0, 0, 1, 1],
  chosen: -1,
  /** @type {number[]} */ matches: [],
};

/** @param {number} id */
const nodeShape = (id) => view.shapes.get(`n${id}`);
/** @param {Link} link */
const linkShape = (link) => view.shapes.get(`n${link.source}->n${link.target}`);

/** @param {Level} level */
function showLevel(level) {
  Object.assign(view, { level, svg: null, shapes: new Map() });
  for (const button of byId("levels").children) {
    button.setAttribute("aria-pressed", `${button.textContent === level.name}`);
  }
  stage.replaceChildren(level.svg ? "" : "Graphviz could not lay out this level.");
  if (level.svg) {
    stage.append(new DOMParser().parseFromString(level.svg, "image/svg+xml").documentElement);
    view.svg = stage.querySelector("svg");
    view.whole = (view.svg?.getAttribute("viewBox") ?? "").split(" ").map(Number);
  }
  for (const title of stage.querySelectorAll("title")) {
    view.shapes.set(title.textContent ?? "", /** @type {SVGGElement} */ (title.parentNode));
    title.remove();
  }
  for (const node of level.nodes) {
    nodeShape(node.id)?.classList.toggle("critical", node.critical);
    nodeShape(node.id)?.setAttribute("data-node", `${node.id}`);
  }
  for (const link of level.links) linkShape(link)?.classList.toggle("critical", link.critical);
  fit();
  choose(-1);
  search();
}

/** A small graph is not blown up. */
function fit() {
  const [, , width, height] = view.whole;
  const shown = [Math.max(width, stage.clientWidth * 0.75), Math.max(height, stage.clientHeight * 0.75)];
  view.svg?.setAttribute("viewBox", `${(width - shown[0]) / 2} ${(height - shown[1]) / 2} ${shown.join(" ")}`);
}

/** Zooms about a point of the screen, then pans by pixels.
 * @param {number} factor @param {number} dx @param {number} dy @param {DOMPoint} [about] */
function move(factor, dx, dy, about) {
  const toGraph = view.svg?.getScreenCTM()?.inverse();
  if (!view.svg || !toGraph) return;
  const box = view.svg.viewBox.baseVal;
  const fixed = about?.matrixTransform(toGraph) ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  view.svg.setAttribute("viewBox", [
    fixed.x - (fixed.x - box.x) / factor - dx * toGraph.a,
    fixed.y - (fixed.y - box.y) / factor - dy * toGraph.a,
    box.width / factor, box.height / factor].join(" "));
}

/** Brings a node to the middle, large enough to read. @param {number} id */
function bringIntoView(id) {
  const [shape, frame] = [nodeShape(id), stage.getBoundingClientRect()];
  if (!shape) return;
  move(Math.max(1, 0.9 / (view.svg?.getScreenCTM()?.a ?? 1)), 0, 0);
  const box = shape.getBoundingClientRect();
  move(1, (frame.left + frame.right - box.left - box.right) / 2,
    (frame.top + frame.bottom - box.top - box.bottom) / 2);
}

/** @param {number} id @param {"source" | "target"} from @param {"source" | "target"} to */
function reachedFrom(id, from, to) {
  const reached = new Set([id]);
  for (const node of reached) {
    for (const link of view.level.links) if (link[from] === node) reached.add(link[to]);
  }
  return reached;
}

/** @param {number} id -1 for none */
function choose(id) {
  const [before, after] = [reachedFrom(id, "target", "source"), reachedFrom(id, "source", "target")];
  view.chosen = id;
  for (const node of view.level.nodes) {
    const classes = nodeShape(node.id)?.classList;
    classes?.toggle("chosen", node.id === id);
    classes?.toggle("before", before.has(node.id));
    classes?.toggle("after", after.has(node.id));
    classes?.toggle("dimmed", id >= 0 && !before.has(node.id) && !after.has(node.id));
  }
  for (const link of view.level.links) {
    linkShape(link)?.classList.toggle("dimmed", id >= 0 && !before.has(link.target) && !after.has(link.source));
  }
  markRow(view.level.rows[id]);
  showDetails(view.level.nodes[id], before.size - 1, after.size - 1);
}

/** @param {GraphNode | undefined} node @param {number} before @param {number} after */
function showDetails(node, before, after) {
  const panel = byId("details");
  panel.replaceChildren();
  if (!node) {
    add(panel, "p", "Click a node to see its figures, what it waits for, and what waits for it.");
    add(panel, "p", "Drag to pan; hold Ctrl and scroll to zoom. By keyboard: arrows pan, + and − zoom, " +
      "0 fits, N and P go to the next and previous node, and Esc clears.", { class: "hint" });
    return;
  }
  add(panel, "h3", node.label.split("\n")[0]);
  const list = add(panel, "dl");
  for (const [name, value] of Object.entries(node)) {
    if (name === "id" || name === "label") continue;
    add(list, "dt", name.replace(/_ns$/, "").replace("_", " "));
    add(list, "dd", name.endsWith("_ns") ? duration(Number(value)) : value.toLocaleString("en"));
  }
  add(panel, "p", `${count(before)} nodes lead to it (orange), and ${count(after)} follow (green).`);
  add(panel, "p", "To draw its task:", { class: "hint" });
  const path = /^[\w./-]+$/.test(stats.path) ? stats.path : `'${stats.path.replace(/'/g, "'\\''")}'`;
  const process = node.process === undefined ? "" : ` --process ${node.process}`;
  add(panel, "code",
    `otter-graph ${path}${data.recovered ? " --recover" : ""} --task ${node.task}${process} -o task.svg`);
}

/** @param {(node: GraphNode) => boolean} isMatch */
function markMatches(isMatch) {
  view.matches = view.level.nodes.filter(isMatch).map((node) => node.id);
  for (const node of view.level.nodes) {
    nodeShape(node.id)?.classList.toggle("match", view.matches.includes(node.id));
  }
  byId("matches").value = `${count(view.matches.length)} found`;
}

function search() {
  const words = byId("search").value.toLowerCase();
  markMatches((node) => words !== "" && Object.values(node).some(
    (value) => typeof value === "string" && value.toLowerCase().includes(words)));
  if (!words) byId("matches").value = "";
}

/** @param {number[]} ids @param {number} by */
function stepThrough(ids, by) {
  if (!ids.length) return;
  const at = ids.indexOf(view.chosen);
  choose(ids[(Math.max(at, by < 0 ? 0 : -1) + by + ids.length) % ids.length]);
  bringIntoView(view.chosen);
}

function listenToPointer() {
  let dragged = 0;
  stage.addEventListener("pointerdown", () => { dragged = 0; });
  stage.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    move(1, event.movementX, event.movementY);
  });
  stage.addEventListener("click", (event) => {
    const shape = /** @type {Element} */ (event.target).closest("[data-node]");
    if (dragged < 5) choose(Number(shape?.getAttribute("data-node") ?? -1));
  });
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(event.deltaY < 0 ? 1.15 : 1 / 1.15, 0, 0, new DOMPoint(event.clientX, event.clientY));
  }, { passive: false });
}

function setUpGraph() {
  const allNodes = () => view.level.nodes.map((node) => node.id);
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => move(1, 60, 0), ArrowRight: () => move(1, -60, 0),
    ArrowUp: () => move(1, 0, 60), ArrowDown: () => move(1, 0, -60),
    "+": () => move(1.3, 0, 0), "=": () => move(1.3, 0, 0), "-": () => move(1 / 1.3, 0, 0), 0: fit,
    n: () => stepThrough(allNodes(), 1), p: () => stepThrough(allNodes(), -1),
    Escape: () => choose(-1),
  };
  stage.addEventListener("keydown", (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  listenToPointer();
  byId("zoom-in").onclick = keys["+"];
  byId("zoom-out").onclick = keys["-"];
  byId("zoom-fit").onclick = fit;
  byId("critical").onchange = () => stage.classList.toggle("shows-critical", byId("critical").checked);
  byId("search").oninput = search;
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter") stepThrough(view.matches, event.shiftKey ? -1 : 1);
  };
  for (const level of data.levels) addButton(byId("levels"), level.name, () => showLevel(level));
  showLevel(data.levels[1]);
}

// The table of constructs

/** @type {[string, string, (value: number) => string][]} */
const columns = [
  ["name", "Construct", String], ["count", "Count", count], ["work_ns", "Work", duration],
  ["span_share", "Share of span", percent], ["min_ns", "Least", duration],
  ["median_ns", "Median", duration], ["p95_ns", "95%", duration], ["max_ns", "Greatest", duration],
];
/** @type {Element[]} in the order of stats.constructs */
const tableRows = [];

/** @param {number | undefined} row */
function markRow(row) {
  tableRows.forEach((each, index) => each.classList.toggle("chosen", index === row));
}

/** Goes to a level that has the construct, if this one has folded it away. @param {number} row */
function showConstruct(row) {
  const level = [view.level, ...data.levels.slice(1)].find((each) => each.rows.includes(row));
  byId("search").value = "";
  showLevel(level ?? view.level);
  markMatches((node) => view.level.rows[node.id] === row);
  markRow(row);
  stage.focus();
}

/** @param {string} key @param {Element} heading */
function sortBy(key, heading) {
  const was = heading.getAttribute("aria-sort");
  const sign = (was ? was === "descending" : key === "name") ? 1 : -1;
  for (const each of byId("constructs").querySelectorAll("th")) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = stats.constructs;
  const order = [...rows.keys()].sort((a, b) => sign * (key === "name"
    ? rows[a].name.localeCompare(rows[b].name, "en", { numeric: true })
    : (rows[a][key] ?? -1) - (rows[b][key] ?? -1)));
  byId("constructs").lastElementChild?.append(...order.map((index) => tableRows[index]));
}

function showTable() {
  const [head, body] = byId("constructs").children;
  stats.constructs.forEach((construct, index) => {
    const row = add(body, "tr");
    tableRows.push(row);
    const name = add(row, "td");
    addButton(name, construct.name, () => showConstruct(index));
    if (construct.device) add(name, "small", " on a device");
    for (const [key, , format] of columns.slice(1)) {
      add(row, "td", key in construct ? format(construct[key]) : "");
    }
  });
  for (const [key, title] of columns) {
    const heading = add(head.children[0], "th", "", { scope: "col" });
    addButton(heading, title, () => sortBy(key, heading));
    if (key === "work_ns") sortBy(key, heading);
  }
}

function showRegions() {
  byId("regions").hidden = !stats.regions.length;
  for (const region of stats.regions) {
    const row = add(byId("region-rows"), "tr");
    for (const cell of [region.name, region.kind, count(region.runs), duration(region.work_ns),
      percent(region.span_share), region.imbalance === undefined ? "" : percent(region.imbalance)]) {
      add(row, "td", cell);
    }
  }
}

// Plots

/**
 * Draws the axes, and returns the scales: x from 0 to 1, y from 0 to at least `most`.
 * @param {string} id @param {number} most @param {[number, string][]} ticks
 */
function addPlot(id, most, ticks, width = 620, height = 190, margin = 75) {
  const label = byId(id).textContent?.trim() ?? "";
  const svg = add(byId(id), "svg", "", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = power * ([1, 2, 5].find((each) => each * power * 4 >= most) ?? 10);
  const top = Math.max(1, Math.ceil(most / step)) * step;
  /** @param {number} at */
  const x = (at) => margin + at * (width - margin - 35);
  /** @param {number} value */
  const y = (value) => height - 24 - (value / top) * (height - 34);
  for (let value = 0; value <= top && most >= 0; value += step) {
    add(svg, "line", "", { x1: x(0), x2: x(1), y1: y(value), y2: y(value), class: "grid" });
    add(svg, "text", count(value), { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" });
  }
  for (const [at, text] of ticks) add(svg, "text", text, { x: x(at), y: height - 6, "text-anchor": "middle" });
  return { svg, x, y, top };
}

/** @param {Element} svg @param {number[]} series @param {(at: number) => number} x
 * @param {(value: number) => number} y @param {string} kind */
function addSteps(svg, series, x, y, kind) {
  const steps = series.map((value, i) => `V${y(value)}H${x((i + 1) / series.length)}`);
  add(svg, "path", "", { d: `M${x(0)} ${y(0)}${steps.join("")}V${y(0)}Z`, class: kind });
}

/** @type {[number, string][]} */
const timeTicks = [0, 0.25, 0.5, 0.75, 1].map((at) => [at, duration(at * stats.elapsed_ns)]);

/** @param {"running" | "ready"} name */
function plotOverTime(name) {
  const series = data[name].map((hundredths) => hundredths / 100);
  const { svg, x, y } = addPlot(name, Math.max(...series), timeTicks);
  addSteps(svg, series, x, y, "work");
}

function plotSpeedup() {
  const points = stats.predicted;
  const last = Math.log2(points[points.length - 1].cores);
  const { svg, x, y, top } = addPlot("speedup", Math.max(...points.map((each) => each.speedup)),
    points.map((each) => [Math.log2(each.cores) / last, `${each.cores}`]));
  const ideal = [...Array(33).keys()].map((i) => Math.min(top, 2 ** last) ** (i / 32));
  /** @param {number} cores @param {number} speedup */
  const point = (cores, speedup) => `${x(Math.log2(cores) / last)},${y(speedup)}`;
  add(svg, "polyline", "", { points: ideal.map((each) => point(each, each)).join(" "), class: "ideal" });
  add(svg, "polyline", "", { points: points.map((each) => point(each.cores, each.speedup)).join(" "), class: "line" });
}

function plotLengths() {
  const used = [...data.lengths.keys()].filter((i) => data.lengths[i]);
  const first = used[0] ?? 0;
  const counts = data.lengths.slice(first, (used[used.length - 1] ?? 0) + 1);
  const edges = [...Array(counts.length + 1).keys()].filter((i) => i % Math.ceil(counts.length / 6) === 0);
  const { svg, x, y } = addPlot("lengths", Math.max(...counts),
    edges.map((i) => [i / counts.length, duration(2 ** (first + i))]));
  counts.forEach((tasks, i) => {
    const height = Math.max(y(0) - y(tasks), tasks ? 1.5 : 0);
    const bar = add(svg, "rect", "", { x: x(i / counts.length) + 1, y: y(0) - height, height,
      width: (x(1) - x(0)) / counts.length - 2, class: "work" });
    add(bar, "title", `${count(tasks)} from ${duration(2 ** (first + i))}`);
  });
}

function plotThreads() {
  const height = data.lanes.length > 16 ? 14 : 26;
  const margin = Math.max(75, ...data.lanes.map((lane) => 7 * lane.name.length + 12));
  const { svg, x } = addPlot("threads", -1, timeTicks, 1300, data.lanes.length * height + 28, margin);
  byId("stream-key").hidden = !stats.streams;
  data.lanes.forEach((lane, i) => {
    /** @param {number} hundredths */
    const y = (hundredths) => (i + 1) * height - (Math.min(hundredths, 100) / 100) * (height - 3);
    add(svg, "text", lane.name, { x: x(0) - 8, y: y(20), "text-anchor": "end" });
    addSteps(svg, lane.waiting.map((each, j) => each + lane.working[j]), x, y, "wait");
    addSteps(svg, lane.working, x, y, lane.is_stream ? "device" : "work");
  });
}

/** Leaves out what the trace cannot tell. @param {string} selector */
function hide(selector) {
  for (const each of document.querySelectorAll(selector)) each.setAttribute("hidden", "");
}

showFindings();
if (stats.samples_only) {
  hide("main > section:not(:first-child), main h3");
} else {
  showRanks();
  showTable();
  showRegions();
  setUpGraph();
  plotOverTime("running");
  plotLengths();
  plotThreads();
}
if (stats.lacks_waits) {
  hide("#ready, #speedup, #span-gains");
} else {
  plotOverTime("ready");
  plotSpeedup();
}
