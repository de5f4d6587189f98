// Made by scripts/bundle-report from the modules in data/report. Do not edit.

// dom.js
var byId = (id) => (
  /** @type {HTMLInputElement} */
  document.getElementById(id)
);
function add(parent, tag, text = "", attributes = {}) {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes))
    child.setAttribute(name, `${value}`);
  return child;
}
function addButton(parent, text, action) {
  const button = add(parent, "button", text);
  button.addEventListener("click", action);
  return button;
}
function addLink(parent, text, subject, follow, query = null) {
  return subject ? addButton(parent, text, () => follow(subject, query)) : add(parent, "span", text);
}
function emptyKeepingFocus(element) {
  if (element.contains(document.activeElement))
    byId("graph").focus({ preventScroll: true });
  element.replaceChildren();
}
function hide(selector) {
  for (const each of document.querySelectorAll(selector))
    each.setAttribute("hidden", "");
}

// readout.js
function listenToPointer(chart, describe2) {
  const readout = byId("readout");
  chart.onpointermove = chart.onpointerdown = (event) => {
    readout.textContent = describe2(event);
    readout.hidden = !readout.textContent;
    readout.style.left = "0";
    const rightmost = document.documentElement.clientWidth - readout.offsetWidth - 4;
    readout.style.left = `${scrollX + Math.max(0, Math.min(event.clientX + 12, rightmost))}px`;
    readout.style.top = `${event.pageY - readout.offsetHeight - 12}px`;
  };
  chart.onpointerleave = (event) => {
    readout.hidden = event.pointerType !== "touch" || !readout.textContent;
  };
  chart.onpointercancel = () => {
    readout.hidden = true;
  };
}

// words.js
function duration(ns) {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(ns * 1.0005) / 3)));
  return `${Number(ns.toPrecision(3)) / 1e3 ** unit} ${["ns", "µs", "ms", "s"][unit]}`;
}
var count = (number) => number.toLocaleString("en");
var counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
function size(bytes) {
  const unit = Math.max(0, Math.min(5, Math.floor(Math.log10(bytes * 1.0005) / 3)));
  return `${Number(bytes.toPrecision(3)) / 1e3 ** unit} ${["B", "kB", "MB", "GB", "TB", "PB"][unit]}`;
}
var percent = (share) => `${Math.round(share * 100)}%`;
var rankOf = ({ ranks }, process) => ranks?.length === 0 ? process : ranks?.[process] ?? void 0;
var processNoun = (data) => data.ranks && !data.ranks.includes(null) ? "rank" : "process";
function processName(data, process) {
  const rank = rankOf(data, process);
  return rank === void 0 ? `process ${process}` : `rank ${rank}`;
}
function shortFunction(name) {
  if (name.length <= 50)
    return name;
  const innermost = /(?<!operator<?)<[^<>]*>/;
  let short = name.replace(/<.*….*(?<!operator[->]?)>/, "\0");
  while (innermost.test(short))
    short = short.replace(innermost, "\0");
  return short.replaceAll("\0", "<…>");
}

// plot.js
function timeTicks({ from_ns, to_ns }) {
  return [0, 0.25, 0.5, 0.75, 1].map((at) => [at, (from_ns ? "+" : "") + duration(at * (to_ns - from_ns))]);
}
var valueAt = (series, at) => series[Math.floor(at * series.length)];
var Plot = class {
  /** Replaces the figure's chart. @param {Element} figure */
  constructor(figure, height = 190, margin2 = 60) {
    const width = Math.max(figure.clientWidth, 240);
    figure.querySelector("svg")?.remove();
    const label = figure.querySelector("figcaption")?.textContent?.trim() ?? "";
    this.svg = add(figure, "svg", "", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
    this.height = height;
    this.left = Math.min(margin2, width / 2);
    this.width = width - this.left - 32;
    this.top = 1;
  }
  /** @param {number} at from 0 to 1 */
  x(at) {
    return this.left + at * this.width;
  }
  /** @param {number} value from 0 to `top` */
  y(value) {
    return this.height - 24 - value / this.top * (this.height - 34);
  }
  /** Sets `top` to a round number, and draws the grid. @param {number} maximum */
  addScale(maximum) {
    const power = 10 ** Math.floor(Math.log10(Math.max(maximum / 4, 1)));
    const step = power * ([1, 2, 5].find((each) => each * power * 4 >= maximum) ?? 10);
    this.top = Math.max(1, Math.ceil(maximum / step)) * step;
    for (let value = 0; value <= this.top; value += step) {
      const y = this.y(value);
      add(this.svg, "line", "", { x1: this.x(0), x2: this.x(1), y1: y, y2: y, class: "grid" });
      this.addLabel(count(value), y + 4);
    }
  }
  /** @param {string} text @param {number} y */
  addLabel(text, y) {
    add(this.svg, "text", text, { x: this.x(0) - 8, y, "text-anchor": "end" });
  }
  /** Draws the ticks, and skips some if there is no room for all. @param {[number, string][]} ticks evenly spaced */
  addTicks(ticks) {
    const room = 7 * Math.max(...ticks.map(([, text]) => text.length)) + 12;
    const stride = Math.ceil((ticks.length - 1) * room / this.width) || 1;
    for (const [at, text] of ticks.filter((_, i) => i % stride === 0)) {
      add(this.svg, "text", text, { x: this.x(at), y: this.height - 6, "text-anchor": "middle" });
    }
  }
  /** @param {number[]} series @param {(value: number) => number} y @param {string} kind */
  addSteps(series, y, kind) {
    const steps = series.map((value, i) => `V${y(value)}H${this.x((i + 1) / series.length)}`);
    add(this.svg, "path", "", { d: `M${this.x(0)} ${y(0)}${steps.join("")}V${y(0)}Z`, class: kind });
  }
  /** Where the pointer is: its share of the axis, and its height. @param {MouseEvent} event */
  locate(event) {
    const toChart = (
      /** @type {SVGSVGElement} */
      this.svg.getScreenCTM()?.inverse()
    );
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toChart);
    return { at: Math.max(0, Math.min((point.x - this.left) / this.width, 0.9999)), y: point.y };
  }
  /** Shows the values under the pointer. @param {(at: number, y: number) => string} describe */
  addReadout(describe2) {
    listenToPointer(
      /** @type {SVGSVGElement} */
      this.svg,
      (event) => {
        const { at, y } = this.locate(event);
        return describe2(at, y);
      }
    );
  }
};

// charts.js
function plotOverTime(data, name) {
  const series = data[name].map((hundredths) => hundredths / 100);
  const plot = new Plot(byId(name));
  plot.addScale(Math.max(...series));
  plot.addTicks(timeTicks({ from_ns: 0, to_ns: data.stats.elapsed_ns }));
  plot.addSteps(series, (value) => plot.y(value), "work");
  const [noun, state] = data.is_plain ? ["thread", "working"] : ["task", name];
  plot.addReadout((at) => `At ${duration(Math.round(at * data.stats.elapsed_ns))}: ${counted(valueAt(series, at), noun)} ${state}`);
}
function plotSpeedup(data) {
  const points = data.stats.predicted;
  const maxCores = points[points.length - 1].cores;
  const placeOf = (cores) => Math.log2(cores) / Math.log2(maxCores);
  const plot = new Plot(byId("speedup"));
  plot.addScale(Math.max(...points.map((each) => each.speedup)));
  plot.addTicks(points.map((each) => [placeOf(each.cores), `${each.cores}`]));
  const point = (cores, speedup) => `${plot.x(placeOf(cores))},${plot.y(speedup)}`;
  const ideal = [...Array(33).keys()].map((i) => Math.min(plot.top, maxCores) ** (i / 32));
  add(plot.svg, "polyline", "", { points: ideal.map((each) => point(each, each)).join(" "), class: "ideal" });
  add(
    plot.svg,
    "polyline",
    "",
    { points: points.map((each) => point(each.cores, each.speedup)).join(" "), class: "line" }
  );
  plot.addReadout((at) => {
    const { cores, speedup } = points[Math.round(at * (points.length - 1))];
    const each = data.process_count > 1 && !data.shares_cores ? ` for each ${processNoun(data)}` : "";
    return `${counted(cores, "core")}${each}: a speed-up of at most ${speedup.toFixed(2)}`;
  });
}
function plotLengths({ lengths }) {
  const used = [...lengths.keys()].filter((i) => lengths[i]);
  const first = used[0];
  const counts = lengths.slice(first, used[used.length - 1] + 1);
  const edge = (i) => duration(2 ** (first + i));
  const plot = new Plot(byId("lengths"));
  plot.addScale(Math.max(...counts));
  plot.addTicks([...Array(counts.length + 1).keys()].map((i) => [i / counts.length, edge(i)]));
  counts.forEach((tasks, i) => {
    const height = Math.max(plot.y(0) - plot.y(tasks), tasks ? 1.5 : 0);
    add(plot.svg, "rect", "", {
      x: plot.x(i / counts.length) + 1,
      y: plot.y(0) - height,
      height,
      width: plot.width / counts.length - 2,
      class: "work"
    });
  });
  plot.addReadout((at) => {
    const i = Math.floor(at * counts.length);
    return `${counted(counts[i], "task")} of ${edge(i)} to ${edge(i + 1)}`;
  });
}
function showCharts(data, drawThreads) {
  if (!data.stats.streams)
    hide("#stream-key");
  if (data.stats.lacks_waits)
    hide("#ready, #speedup");
  if (data.is_plain) {
    hide("#ready");
    byId("running-caption").textContent = "Threads working";
  }
  if (data.has_one_thread_each)
    hide("#speedup");
  if (!data.lengths.some(Boolean))
    hide("#lengths");
  byId("no-speedup").hidden = !data.has_one_thread_each;
  byId("speedup-noun").textContent = processNoun(data);
  byId("speedup-each").hidden = data.process_count < 2 || Boolean(data.shares_cores);
  const charts = {
    running: () => plotOverTime(data, "running"),
    ready: () => plotOverTime(data, "ready"),
    speedup: () => plotSpeedup(data),
    lengths: () => plotLengths(data),
    threads: drawThreads
  };
  const draw = () => {
    byId("readout").hidden = true;
    for (const [id, chart] of Object.entries(charts))
      if (!byId(id).hidden)
        chart();
  };
  draw();
  addEventListener("resize", draw);
  matchMedia("print").addEventListener("change", draw);
}

// code.js
function showCode(parent, { file, line, first_line = 1, lines }) {
  add(parent, "h4", `${file}:${line}`);
  if (!lines) {
    add(parent, "p", "The folder of --source has no such file, or a shorter one.", { class: "hint" });
    return;
  }
  const listing = add(parent, "pre", "", { tabindex: 0 });
  lines.forEach((text, i) => {
    add(listing, first_line + i === line ? "mark" : "span", text, { "data-line": first_line + i });
  });
}

// paths.js
function relationsOf({ nodes, links, reach }, id) {
  if (!reach || id < 0) {
    return {
      before: new Set(links.filter((link) => link.target === id).map((link) => link.source)),
      after: new Set(links.filter((link) => link.source === id).map((link) => link.target)),
      hasBeforeOutside: false,
      hasAfterOutside: false
    };
  }
  const leads = (from, to) => from !== to && Boolean(BigInt(`0x${reach[to]}`) >> BigInt(from) & 1n);
  const [ids, outside] = [[...nodes.keys()], nodes.length];
  return {
    before: new Set(ids.filter((other) => leads(other, id))),
    after: new Set(ids.filter((other) => leads(id, other))),
    hasBeforeOutside: leads(outside, id),
    hasAfterOutside: leads(id, outside)
  };
}
function criticalPath(picture) {
  const left = new Set(picture.nodes.filter((node) => node.critical).map((node) => node.id));
  const links = picture.links.filter((link) => left.has(link.source) && left.has(link.target));
  const path = [];
  while (left.size) {
    const waiting = new Set(links.filter((link) => left.has(link.source)).map((link) => link.target));
    const next = [...left].find((id) => !waiting.has(id)) ?? [...left][0];
    path.push(next);
    left.delete(next);
  }
  return path;
}

// keys.js
function listenToKeys(section, pane) {
  const mover = (factor, dx, dy) => () => pane.camera?.move(factor, dx, dy);
  const visited = () => pane.marked.length ? pane.marked : pane.picture.nodes.map((node) => node.id);
  const actions = {
    arrowleft: mover(1, 60, 0),
    arrowright: mover(1, -60, 0),
    arrowup: mover(1, 0, 60),
    arrowdown: mover(1, 0, -60),
    "+": mover(1.3, 0, 0),
    "=": mover(1.3, 0, 0),
    "-": mover(1 / 1.3, 0, 0),
    0: () => pane.camera?.fit(),
    n: () => pane.step(visited(), 1),
    p: () => pane.step(visited(), -1),
    c: (event) => pane.step(criticalPath(pane.picture), event.shiftKey ? -1 : 1)
  };
  section.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const isForOthers = (
      /** @type {Element} */
      event.target.closest("#search, #details")
    );
    if (!action || isForOthers || event.ctrlKey || event.metaKey || event.altKey)
      return;
    event.preventDefault();
    action(event);
  });
  byId("zoom-in").onclick = actions["+"];
  byId("zoom-out").onclick = actions["-"];
  byId("zoom-fit").onclick = actions[0];
}

// controls.js
function firstLevel({ levels, view }) {
  return levels.find((level) => level.name === (view === "constructs" ? "Constructs" : "One page")) ?? levels[0];
}
function showLevelButtons(levels, show) {
  const buttons = levels.map((level) => addButton(byId("levels"), level.name, () => show(level)));
  return (name) => {
    for (const button of buttons)
      button.setAttribute("aria-pressed", `${button.textContent === name}`);
  };
}
function showNote(message) {
  byId("note").hidden = !message;
  byId("note").textContent = message ? message[0].toUpperCase() + message.slice(1).replace(/\.?$/, ".") : "";
}
function listenToControls(pane, search, goToMatch) {
  const [box, critical] = [byId("search"), byId("critical")];
  listenToKeys(byId("graph-section"), pane);
  critical.onchange = () => pane.frame.classList.toggle("shows-critical", critical.checked);
  box.oninput = () => search(box.value.trim());
  box.onkeydown = (event) => {
    if (event.key === "Enter")
      goToMatch(event.shiftKey ? -1 : 1);
  };
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape")
      return;
    box.value = "";
    search("");
    pane.choose(-1);
  });
}

// server.js
async function ask(path, terms) {
  const query = new URLSearchParams(Object.entries(terms).map(([name, value]) => [name, `${value}`]));
  const reply = await fetch(`${path}?${query}`).catch(() => {
    throw new Error("otter-graph explore does not answer. If it has stopped, start it again and open the address that it prints. If you reach it through ssh -L, check that too.");
  });
  if (!reply.ok)
    throw new Error((await reply.text()).trim());
  return reply.json();
}
var Channel = class {
  /** @param {(message: string) => void} onFailure */
  constructor(onFailure) {
    this.onFailure = onFailure;
    this.latest = 0;
    this.idle = Promise.resolve();
  }
  /** Marks the pending request as outdated. */
  drop() {
    this.latest++;
  }
  /** Gives null if the request has failed or is outdated.
   * @template {keyof Answers} Path
   * @param {Path} path @param {Terms} terms @returns {Promise<Answers[Path] | null>} */
  ask(path, terms) {
    const own = ++this.latest;
    const answered = this.idle.then(async () => {
      try {
        const answer = own === this.latest ? await ask(path, terms) : null;
        return own === this.latest ? answer : null;
      } catch (error) {
        if (own === this.latest)
          this.onFailure(
            /** @type {Error} */
            error.message
          );
        return null;
      }
    });
    this.idle = answered;
    return answered;
  }
};

// finder.js
var Finder = class {
  /** @param {Pane} pane @param {() => Terms} scene names the one that the pane shows */
  constructor(pane, scene) {
    this.pane = pane;
    this.scene = scene;
    this.marking = new Channel(showNote);
    this.going = new Channel(showNote);
    this.query = null;
    this.count = 0;
    this.nth = -1;
  }
  /** @param {Query | null} query */
  lookFor(query) {
    this.query = query;
    this.count = 0;
    this.nth = -1;
    this.going.drop();
    this.mark();
  }
  /** Marks the nodes that hold a match. */
  async mark() {
    if (!this.query) {
      this.marking.drop();
      this.pane.mark([]);
      byId("matches").value = "";
      return;
    }
    const found = await this.marking.ask("search", { ...this.scene(), ...this.query.terms });
    if (!found)
      return;
    this.count = found.count;
    this.pane.mark(found.nodes);
    this.showCount();
  }
  showCount() {
    const all = count(this.count);
    byId("matches").value = this.nth < 0 || !this.count ? `${all} found` : `${count(this.nth + 1)} of ${all}`;
  }
  /** Where the next match is. @param {1 | -1} by @returns {Promise<Goal | undefined>} */
  async next(by) {
    if (!this.query)
      return void 0;
    if (this.nth < 0)
      this.nth = by > 0 ? 0 : Math.max(0, this.count - 1);
    else if (this.count)
      this.nth = (this.nth + by + this.count) % this.count;
    return this.locate({ ...this.query.terms, nth: this.nth });
  }
  /** @param {Terms} terms @returns {Promise<Goal | undefined>} */
  async locate(terms) {
    const scene = this.scene();
    const found = await this.going.ask("search", { ...scene, ...terms });
    if (!found)
      return void 0;
    if (scene.level !== this.scene().level || scene.steps !== this.scene().steps)
      return this.locate(terms);
    this.count = found.count;
    if (!found.count)
      this.nth = -1;
    this.showCount();
    return found.goal;
  }
};

// history.js
var History = class {
  /** @param {() => Snapshot} save what is shown now
   * @param {(snapshot: Snapshot | undefined) => void} restore is given nothing for an entry that is new to this page */
  constructor(save, restore) {
    this.save = save;
    this.snapshots = /* @__PURE__ */ new Map();
    this.entry = this.nameEntry();
    addEventListener("popstate", () => {
      this.snapshots.set(this.entry, save());
      this.entry = this.nameEntry();
      restore(this.snapshots.get(this.entry));
    });
  }
  /** Entries outlive a reload, so a counter would give one name twice. @returns {number} */
  nameEntry() {
    if (history.state === null)
      history.replaceState(Math.random(), "");
    return history.state;
  }
  /** Call it before anything changes. */
  push() {
    this.snapshots.set(this.entry, this.save());
    try {
      history.pushState(Math.random(), "");
    } catch {
    }
    this.entry = history.state;
  }
};

// relations.js
function describe(nodes, colour, hasMoreOutside) {
  if (!nodes.size)
    return hasMoreOutside ? "only nodes outside this picture" : "nothing";
  return `${counted(nodes.size, "node")} (${colour})${hasMoreOutside ? " and more outside this picture" : ""}`;
}
function summaryOf(node, { before, after, hasBeforeOutside, hasAfterOutside }) {
  const both = [...before].filter((id) => after.has(id)).length;
  return `${node.fold ? "Its work" : "It"} waits for ${describe(before, "orange", hasBeforeOutside)}, and holds up ${describe(after, "green", hasAfterOutside)}.` + (both ? ` For ${count(both)} of them (purple) both are true, since a node stands for several steps.` : "");
}
function showRelations(panel, level, node, relations, goTo, nameOf) {
  if (level.reach)
    add(panel, "p", summaryOf(node, relations), { id: "relations" });
  function addList(id, title, own, far) {
    const list = add(panel, "ul", "", { id, class: "neighbours", "aria-label": title });
    for (const link of level.links.filter((each) => each[own] === node.id)) {
      const item = add(list, "li");
      const other = level.nodes[link[far]];
      addButton(item, nameOf(other), () => goTo(other.id));
      const kind = level.shows_creation || link.kind === "continue" ? "" : ` · ${link.kind}`;
      add(item, "small", ` ${duration(other.work_ns)}${kind}`);
    }
    return list;
  }
  return {
    before: addList("before", level.shows_creation ? "Created by" : "Waits directly for", "target", "source"),
    after: addList("after", level.shows_creation ? "Creates" : "Directly holds up", "source", "target")
  };
}
function addNeighboursOutside(list, { first, count: all }, goTo) {
  for (const { name, member } of first) {
    const item = add(list, "li");
    if (member === void 0)
      item.append(name);
    else
      addButton(item, name, () => goTo(member));
    add(item, "small", " outside");
  }
  if (all > first.length)
    add(list, "li", `and ${count(all - first.length)} more outside`, { class: "hint" });
}

// details.js
var kindWords = {
  task_begin: "start of a task",
  task_end: "end of a task",
  taskgroup_begin: "start of a taskgroup",
  taskgroup_end: "end of a taskgroup",
  parallel_begin: "start of a parallel region",
  parallel_end: "end of a parallel region",
  thread: "work of a thread",
  team: "work of a team",
  group: "folded part of the graph",
  send_end: "end of a send",
  post: "posting of a receive",
  meeting: "meeting of ranks or threads",
  thread_join: "join of a pthread",
  device: "work on a device",
  device_wait: "wait for a device",
  condition_wait: "wait for a signal",
  thread_barrier: "barrier of pthreads",
  process_spawn: "start of a child process",
  process_join: "wait for a child process"
};
var maxInnerSites = 8;
var attributeWords = {
  parent: "Parent task",
  task_label: "Label",
  count: "Nodes merged",
  times: "Repeats",
  min_ns: "Least",
  max_ns: "Greatest",
  longest_ns: "Longest thread",
  critical: "On critical path",
  stopped: "Stopped here",
  mpi_ns: "In MPI",
  lock_wait_ns: "Waiting for locks",
  device_ns: "On devices"
};
function attributeTitle(name) {
  const words = name.replace(/_ns$/, "").replaceAll("_", " ");
  return attributeWords[name] ?? words[0].toUpperCase() + words.slice(1);
}
function attributeText(name, value) {
  if (typeof value === "boolean")
    return value ? "yes" : "no";
  if (name === "kind")
    return kindWords[value] ?? `${value}`.replaceAll("_", " ");
  if (typeof value === "string")
    return `${value}`;
  return name.endsWith("_ns") ? duration(value) : count(value);
}
var quoted = (word) => /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
function commandFor(data, node, selection = data.selection) {
  const start = `otter-graph ${quoted(data.path.replace(/^-(?=.)/, "./-"))}${data.recovered ? " --recover" : ""}`;
  if (node.fold)
    return [start, ...selection.map(quoted), `--open ${node.fold} -o fold.svg`].join(" ");
  const process = node.process === void 0 ? "" : ` --process ${node.process}`;
  return `${start} --task ${node.task}${process} -o task.svg`;
}
function showHelp() {
  const panel = byId("details");
  emptyKeepingFocus(panel);
  add(panel, "p", "Click a node to see its figures, what it waits for, and what waits for it.");
  add(panel, "p", "Drag to pan; hold Ctrl and scroll to zoom. On a touch screen, use two fingers.", { class: "hint" });
  add(panel, "p", "By keyboard: arrows pan, + and − zoom, and 0 fits. N and P go to the next and previous node, C and Shift+C follow the critical path, and Esc clears.", { class: "hint" });
}
var titleOf = (node) => node.label.split("\n")[0];
function isOfOneProcess(level, node) {
  const ranges = level.contents[node.id].processes ?? [];
  return ranges.length === 1 && ranges[0][1] === ranges[0][0] + 1;
}
function listAttributes(data, level, node) {
  const omitted = [
    "id",
    "label",
    "functions",
    ...node.tasks ? [] : ["tasks"],
    ...node.kind === "group" ? ["task", "parent", "task_type"] : []
  ];
  return Object.entries(node).filter(([name]) => !omitted.includes(name)).map(([name, value]) => {
    const rank = name === "process" ? rankOf(data, Number(value)) : void 0;
    const noun = rank === void 0 ? name : "rank";
    const isOfFirst = node.fold && (name === "task" || name === "process" && !isOfOneProcess(level, node));
    return [
      isOfFirst ? `First ${noun}` : attributeTitle(noun),
      name === "process" ? `${rank ?? value}` : attributeText(name, value)
    ];
  });
}
function showAttributes(list, data, level, node) {
  for (const [term, value] of listAttributes(data, level, node)) {
    add(list, "dt", term);
    add(list, "dd", value);
  }
  if (node.functions) {
    add(list, "dt", "Heaviest functions", { class: "wide" });
    add(
      list,
      "dd",
      `${node.functions}`.split("\n").map(shortFunction).join("\n"),
      { class: "wide", title: `${node.functions}` }
    );
  }
  const inner = level.sites.filter((each) => each.is_inner && each.nodes.includes(node.id)).map((each) => each.text);
  if (inner.length > maxInnerSites + 1)
    inner.push(`and ${count(inner.splice(maxInnerSites).length)} more`);
  if (!inner.length)
    return;
  add(list, "dt", "Inside it", { class: "wide" });
  add(list, "dd", inner.join("\n"), { class: "wide" });
}
function showDetails(data, level, node, relations, command, goTo) {
  const panel = byId("details");
  emptyKeepingFocus(panel);
  panel.scrollTop = 0;
  add(panel, "h3", titleOf(node));
  showAttributes(add(panel, "dl"), data, level, node);
  const lists = showRelations(panel, level, node, relations, goTo, (other) => {
    const isElsewhere = other.process !== node.process && isOfOneProcess(level, other);
    return `${titleOf(other)}${isElsewhere ? ` in ${processName(data, other.process ?? 0)}` : ""}`;
  });
  if (command) {
    add(panel, "p", node.fold ? "To draw what it holds:" : "To draw its task:", { class: "hint" });
    add(panel, "code", command);
  }
  return lists;
}

// opening.js
function showExplorerHelp() {
  const panel = byId("details");
  showHelp();
  panel.children[0].after(add(
    panel,
    "p",
    "Double-click a folded or merged node to open it; with Shift, on a page of its own. Enter does the same."
  ));
}
function showExplorerDetails(data, scene, id, relations, actions) {
  const [panel, handle] = [byId("details"), scene.handles[id]];
  const node = { ...scene.nodes[id] };
  delete node.fold;
  if (handle.fold)
    node.fold = handle.fold;
  const selection = [.../* @__PURE__ */ new Set([...data.selection, ...scene.process === void 0 ? [] : [`--process=${scene.process}`]])];
  const command = handle.opens && !handle.fold ? null : commandFor(data, node, selection);
  const lists = showDetails(data, scene, node, relations, command, actions.goTo);
  const buttons = add(panel, "div", "", { class: "actions" });
  if (handle.opens_in_place)
    addButton(buttons, "Open here", () => actions.open(false));
  if (handle.opens)
    addButton(buttons, "Open on its own page", () => actions.open(true));
  else if ("parent" in node)
    addButton(buttons, "Go to its creator", actions.goToOrigin);
  const code = add(panel, "div", "", { id: "code" });
  panel.children[0].after(buttons, code);
  return { ...lists, code };
}

// camera.js
var maxScale = 5;
var margin = 10;
var clamp = (value, least, most) => Math.min(Math.max(value, least), most);
function boxAround(shapes) {
  const boxes = shapes.map((shape) => shape.getBoundingClientRect());
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  return new DOMRect(
    left,
    top,
    Math.max(...boxes.map((box) => box.right)) - left,
    Math.max(...boxes.map((box) => box.bottom)) - top
  );
}
var Camera = class {
  /** @param {HTMLElement} frame @param {SVGSVGElement} svg */
  constructor(frame, svg) {
    this.frame = frame;
    this.svg = svg;
    this.width = svg.viewBox.baseVal.width;
    this.height = svg.viewBox.baseVal.height;
  }
  /** A small graph is not blown up. */
  fit() {
    const width = Math.max(this.width, this.frame.clientWidth * 0.75);
    const height = Math.max(this.height, this.frame.clientHeight * 0.75);
    this.look((this.width - width) / 2, (this.height - height) / 2, width, height);
  }
  /** @returns {View} what `look` takes to return here */
  view() {
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    return [x, y, width, height];
  }
  /** Shows the whole picture, whatever the frame's size. Returns a function that restores the zoom. */
  showWhole() {
    const view = this.view();
    this.look(0, 0, this.width, this.height);
    return () => this.look(...view);
  }
  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  look(x, y, width, height) {
    this.svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  }
  /** Zooms about a point of the screen, then pans by pixels. The picture stays at least half as large as
   * fits, and in the middle of the frame.
   * @param {number} wanted factor @param {number} dx @param {number} dy @param {DOMPoint} [about] */
  move(wanted, dx, dy, about) {
    const toGraph = this.svg.getScreenCTM()?.inverse();
    if (!toGraph)
      return;
    const minScale = Math.min(1, this.frame.clientWidth / this.width, this.frame.clientHeight / this.height) / 2;
    const factor = clamp(wanted, Math.min(1, minScale * toGraph.a), Math.max(1, maxScale * toGraph.a));
    const box = this.svg.viewBox.baseVal;
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const fixed = about?.matrixTransform(toGraph) ?? middle;
    const x = clamp(fixed.x + (middle.x - fixed.x) / factor - dx * toGraph.a, 0, this.width);
    const y = clamp(fixed.y + (middle.y - fixed.y) / factor - dy * toGraph.a, 0, this.height);
    const [width, height] = [box.width / factor, box.height / factor];
    this.look(x - width / 2, y - height / 2, width, height);
  }
  /** Whether text is large enough to read. */
  isLegible() {
    return (this.svg.getScreenCTM()?.a ?? 1) >= 0.65;
  }
  /** Centres on shapes, and zooms in until their text can be read, if they still fit. @param {Element[]} shapes */
  centreOn(shapes) {
    const frame = this.frame.getBoundingClientRect();
    const small = boxAround(shapes);
    const room = 0.9 * Math.min(frame.width / small.width, frame.height / small.height);
    this.move(Math.max(1, Math.min(room, 0.9 / (this.svg.getScreenCTM()?.a ?? 1))), 0, 0);
    const box = boxAround(shapes);
    const whole = boxAround([...this.svg.children]);
    const shift = (near, far) => {
      const [least, most] = [frame[far] - whole[far] - margin, frame[near] - whole[near] + margin];
      const centring = (frame[near] + frame[far] - box[near] - box[far]) / 2;
      return least < most ? clamp(centring, least, most) : (least + most) / 2;
    };
    this.move(1, shift("left", "right"), shift("top", "bottom"));
  }
};

// gestures.js
function measurePinch([a, b]) {
  return {
    middle: new DOMPoint((a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2),
    distance: Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY))
  };
}
function listenToPinches(frame, move) {
  let last = null;
  const follow = (event) => {
    const now = event.touches.length === 2 ? measurePinch(event.touches) : null;
    if (now && event.cancelable)
      event.preventDefault();
    if (now && last && event.type === "touchmove") {
      move(now.distance / last.distance, now.middle.x - last.middle.x, now.middle.y - last.middle.y, now.middle);
    }
    last = now;
  };
  frame.addEventListener("touchstart", follow, { passive: false });
  frame.addEventListener("touchmove", follow, { passive: false });
  frame.addEventListener("touchend", follow);
}
function listenToGestures(frame, move, click) {
  let dragged = 0;
  frame.addEventListener("pointerdown", () => {
    dragged = 0;
  });
  frame.addEventListener("pointermove", (event) => {
    if (!event.buttons || event.pointerType === "touch")
      return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    move(1, event.movementX, event.movementY);
  });
  frame.addEventListener("click", (event) => {
    if (dragged < 5)
      click(
        /** @type {Element} */
        event.target
      );
  });
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey)
      return;
    event.preventDefault();
    move(event.deltaY < 0 ? 1.15 : 1 / 1.15, 0, 0, new DOMPoint(event.clientX, event.clientY));
  }, { passive: false });
  listenToPinches(frame, move);
}

// pane.js
var nodeAt = (element) => Number(element.closest("[data-node]")?.getAttribute("data-node") ?? -1);
var Pane = class {
  /**
   * @param {HTMLElement} frame
   * @param {(id: number, relations: Relations) => void} onChoice is told the chosen node, or -1
   */
  constructor(frame, onChoice) {
    this.frame = frame;
    this.onChoice = onChoice;
    this.picture = { svg: null, nodes: [], links: [] };
    this.camera = null;
    this.shapes = /* @__PURE__ */ new Map();
    this.chosen = -1;
    this.marked = [];
    listenToGestures(
      frame,
      (...how) => this.camera?.move(...how),
      (target) => this.choose(nodeAt(target))
    );
    let restore;
    addEventListener("beforeprint", () => {
      restore = this.camera?.showWhole();
    });
    addEventListener("afterprint", () => restore?.());
  }
  /** @param {number} id */
  nodeShape(id) {
    return this.shapes.get(`n${id}`);
  }
  /** @param {Link} link */
  linkShape(link) {
    return this.shapes.get(`n${link.source}->n${link.target}`);
  }
  /** @param {Picture} picture */
  show(picture) {
    this.picture = picture;
    this.frame.replaceChildren(picture.svg ? new DOMParser().parseFromString(picture.svg, "image/svg+xml").documentElement : "Graphviz could not lay this out.");
    const svg = this.frame.querySelector("svg");
    this.camera = svg && new Camera(this.frame, svg);
    this.shapes.clear();
    for (const title of this.frame.querySelectorAll("title")) {
      this.shapes.set(
        title.textContent ?? "",
        /** @type {Element} */
        title.parentNode
      );
      title.remove();
    }
    for (const node of picture.nodes) {
      this.nodeShape(node.id)?.classList.toggle("critical", node.critical);
      this.nodeShape(node.id)?.setAttribute("data-node", `${node.id}`);
    }
    for (const link of picture.links)
      this.linkShape(link)?.classList.toggle("critical", link.critical);
    this.camera?.fit();
    this.mark([]);
    this.choose(-1);
  }
  /** @param {number} id -1 for none */
  choose(id) {
    const relations = relationsOf(this.picture, id);
    const { before, after } = relations;
    this.chosen = id;
    for (const node of this.picture.nodes) {
      const classes = this.nodeShape(node.id)?.classList;
      classes?.toggle("chosen", node.id === id);
      classes?.toggle("before", before.has(node.id));
      classes?.toggle("after", after.has(node.id));
      classes?.toggle("dimmed", id >= 0 && node.id !== id && !before.has(node.id) && !after.has(node.id));
    }
    for (const link of this.picture.links) {
      const isOnPath = [before, after].some((side) => [link.source, link.target].every((end) => end === id || side.has(end)));
      this.linkShape(link)?.classList.toggle("dimmed", id >= 0 && !isOnPath);
    }
    this.onChoice(id, relations);
  }
  /** @param {number[]} ids */
  mark(ids) {
    for (const id of this.marked)
      this.nodeShape(id)?.classList.remove("match");
    for (const id of ids)
      this.nodeShape(id)?.classList.add("match");
    this.marked = ids;
  }
  /** Chooses a node and brings it into view. @param {number} id */
  goTo(id) {
    const shape = this.nodeShape(id);
    this.choose(id);
    if (shape)
      this.camera?.centreOn([shape]);
  }
  /** Chooses the next or the previous of `ids`, and wraps around at the ends. @param {number[]} ids @param {1 | -1} by */
  step(ids, by) {
    if (!ids.length)
      return;
    let at = ids.indexOf(this.chosen);
    if (at < 0 && by < 0)
      at = 0;
    this.goTo(ids[(at + by + ids.length) % ids.length]);
  }
};

// address.js
var isSameScene = (a, b) => a.level === b.level && a.steps === b.steps;
function currentAddress(level) {
  const terms = new URLSearchParams(location.hash.slice(1));
  return { level: terms.get("level") ?? level, steps: terms.get("steps") ?? "", node: Number(terms.get("node") ?? -1) };
}
function hashOf({ level, steps, node }) {
  const terms = new URLSearchParams({ level });
  if (steps)
    terms.set("steps", steps);
  if (node >= 0)
    terms.set("node", `${node}`);
  return `#${terms}`;
}
function replaceAddress(address) {
  try {
    history.replaceState(history.state, "", hashOf(address));
  } catch {
  }
}
function addressAfter({ level, steps }, step) {
  return { level, steps: steps ? `${steps}.${step}` : step, node: -1 };
}
function addressBefore({ level, steps }) {
  const all = steps.split(".");
  return { level, steps: all.slice(0, -1).join("."), node: openedBy(all[all.length - 1]) };
}
var openedBy = (step) => /^[in]/.test(step) ? Number(step.slice(1)) : -1;
function showTrail(scene, address, go) {
  const trail = byId("trail");
  emptyKeepingFocus(trail);
  for (const { title, steps } of scene.trail.slice(0, -1)) {
    const [next] = address.steps.slice(steps.length).split(".").filter(Boolean);
    add(add(trail, "span"), "a", title, { href: hashOf({ level: address.level, steps, node: openedBy(next) }) });
  }
  add(add(trail, "span"), "strong", scene.name, { "aria-current": "page" });
  if (scene.is_in_place)
    addButton(trail, "Close the last group", () => go(addressBefore(address)));
}

// queries.js
var isUnfolded = (node) => node.kind !== "group";
function constructQuery(row) {
  return { holds: (node, level) => level.contents[node.id].rows.includes(row), isPlain: isUnfolded, terms: { row } };
}
function phaseQuery(name) {
  return { holds: (node) => node.phase === name, isPlain: isUnfolded, terms: { phase: name } };
}
function processQuery(process) {
  return {
    holds: (node, level) => (node.process ?? 0) === process || (level.contents[node.id].processes ?? []).some(([first, end]) => first <= process && process < end),
    isPlain: (node) => (node.process ?? 0) === process,
    terms: { text: `process ${process}` }
  };
}
function taskQuery(id) {
  return {
    holds: (node, level) => node.task === id || (level.contents[node.id].tasks ?? []).includes(id),
    isPlain: (node) => node.task === id && isUnfolded(node) && !node.count,
    terms: { text: `task ${id}` },
    needsServer: true
  };
}
function nameQuery({ stats, ranks }, name) {
  const row = stats.constructs.findIndex((each) => each.name === name);
  if (row >= 0)
    return constructQuery(row);
  const [, noun = "task", digits] = /^(task|process|rank)? *(\d[\d,]*)$/.exec(name.toLowerCase()) ?? [];
  if (!digits)
    return null;
  const number = digits.replaceAll(",", "");
  if (noun === "task")
    return taskQuery(number);
  const process = noun === "rank" && ranks?.length ? ranks.indexOf(Number(number)) : Number(number);
  return { ...processQuery(process), terms: { text: name } };
}
function searchQuery(data, text) {
  const words = text.toLowerCase();
  const hasWords = (value) => typeof value === "string" && value.toLowerCase().includes(words);
  const named = nameQuery(data, text);
  if (named)
    return { ...named, holds: (node, level) => named.holds(node, level) || node.task_label === text };
  return {
    holds: (node, level) => Object.values(node).some(hasWords) || level.sites.some((site) => site.nodes.includes(node.id) && hasWords(site.text)),
    isPlain: isUnfolded,
    terms: { text }
  };
}
function nodesHolding(level, query) {
  return level.nodes.filter((node) => query.holds(node, level)).sort((a, b) => Number(query.isPlain(b)) - Number(query.isPlain(a)));
}
function bestLevel(levels, query) {
  const drawn = levels.filter((level) => level.svg);
  return drawn.find((level) => nodesHolding(level, query).some(query.isPlain)) ?? drawn.find((level) => nodesHolding(level, query).length);
}

// explorer.js
var Explorer = class {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.onChoice = onChoice;
    this.scene = null;
    this.address = { level: firstLevel(data).name, steps: "", node: -1 };
    this.isLoading = this.hasFailed = this.usesKeys = false;
    this.scenes = new Channel((message) => this.showFailure(message));
    this.goals = new Channel(showNote);
    this.panel = new Channel(showNote);
    this.wantedSite = void 0;
    this.history = new History(
      () => ({ address: this.address, view: this.pane.camera?.view() }),
      (snapshot) => this.followAddress(snapshot)
    );
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.finder = new Finder(this.pane, () => this.sceneTerms());
    this.press = showLevelButtons(data.levels, (level) => this.go({ level: level.name, steps: "", node: -1 }));
    byId("search").placeholder = "task 7, file.c:40, rank 2";
    this.listen();
    this.followAddress();
  }
  listen() {
    listenToControls(
      this.pane,
      (text) => this.finder.lookFor(text ? searchQuery(this.data, text) : null),
      async (by) => this.jumpTo(await this.finder.next(by))
    );
    addEventListener("keydown", () => {
      this.usesKeys = true;
    }, { capture: true });
    addEventListener("pointerdown", () => {
      this.usesKeys = false;
    }, { capture: true });
    this.pane.frame.addEventListener("dblclick", (event) => {
      this.open(nodeAt(
        /** @type {Element} */
        event.target
      ), event.shiftKey);
    });
    this.pane.frame.addEventListener("keydown", (event) => {
      if (event.key === "Enter")
        this.open(this.pane.chosen, event.shiftKey);
    });
  }
  sceneTerms() {
    return { level: this.address.level, steps: this.address.steps };
  }
  /** @param {boolean} isLoading */
  setLoading(isLoading) {
    this.isLoading = isLoading;
    this.pane.frame.setAttribute("aria-busy", `${isLoading}`);
    const isPart = (this.scene?.reach?.[this.scene.nodes.length] ?? "0") !== "0";
    if (isLoading)
      byId("status").value = "Drawing…";
    else
      byId("status").value = isPart ? "Edges to the rest of the run are left out; a node lists its own." : "";
  }
  /** Reports a failure, and resets the address to the scene that is shown, or else to the first.
   * @param {string} message */
  async showFailure(message) {
    replaceAddress(this.address);
    this.setLoading(false);
    if (!this.scene && !this.hasFailed) {
      this.hasFailed = true;
      await this.load(this.address);
    }
    showNote(message);
  }
  /** @param {Snapshot} [snapshot] of the last visit to this entry of the history */
  async followAddress(snapshot) {
    const address = currentAddress(firstLevel(this.data).name);
    if (await this.load(address) && snapshot?.view && isSameScene(snapshot.address, address)) {
      this.pane.camera?.look(...snapshot.view);
    }
  }
  /** @param {Address} address */
  go(address) {
    return this.load(address, !this.scene || !isSameScene(address, this.address));
  }
  /** Returns whether the scene is shown. @param {Address} address */
  async load(address, entersHistory = false) {
    this.setLoading(true);
    const scene = await this.scenes.ask("sheet", { level: address.level, steps: address.steps });
    if (!scene)
      return false;
    if (entersHistory)
      this.history.push();
    this.scene = scene;
    this.address = address;
    this.goals.drop();
    this.press(address.level);
    showTrail(scene, address, (other) => this.go(other));
    showNote(scene.note);
    this.showScene(scene, scene.nodes[address.node] ? address.node : scene.focus ?? -1);
    this.finder.mark();
    return true;
  }
  /** @param {Scene} scene @param {number} chosen */
  showScene(scene, chosen) {
    const pane = this.pane;
    if (scene.handles.some((handle) => "site" in handle))
      pane.frame.parentElement?.classList.add("has-code");
    pane.show(scene);
    const newShapes = scene.handles.flatMap((handle, id) => handle.is_new && pane.nodeShape(id) || []);
    for (const shape of newShapes)
      shape.classList.add("new");
    this.setLoading(false);
    if (pane.camera?.isLegible())
      pane.choose(chosen);
    else if (chosen >= 0)
      pane.goTo(chosen);
    else {
      pane.choose(-1);
      if (newShapes.length)
        pane.camera?.centreOn(newShapes);
    }
  }
  /** @param {number} id @param {Relations} relations */
  async showChoice(id, relations) {
    const scene = this.scene;
    this.panel.drop();
    if (scene && !this.isLoading) {
      this.address = { ...this.address, node: id };
      replaceAddress(this.address);
    }
    if (!scene?.nodes[id]) {
      showExplorerHelp();
      if (scene)
        this.onChoice(scene, -1);
      return;
    }
    const parts = showExplorerDetails(this.data, scene, id, relations, {
      open: (onOwnPage) => this.open(id, onOwnPage),
      goToOrigin: async () => this.jumpTo(await this.locate("origin", { node: id })),
      goTo: (node) => this.jumpTo({ node })
    });
    this.onChoice(scene, id);
    const site = this.wantedSite ?? scene.handles[id].site;
    if (site !== void 0) {
      const code = await this.panel.ask("code", { site });
      if (!code)
        return;
      showCode(parts.code, code);
    }
    if (relations.hasBeforeOutside || relations.hasAfterOutside)
      this.listNeighboursOutside(id, parts);
  }
  /** @param {number} node @param {{before: Element, after: Element}} lists */
  async listNeighboursOutside(node, lists) {
    const outside = await this.panel.ask("neighbours", { ...this.sceneTerms(), node });
    if (!outside)
      return;
    const goTo = async (member) => this.jumpTo(await this.locate("member", { member }));
    addNeighboursOutside(lists.before, outside.before, goTo);
    addNeighboursOutside(lists.after, outside.after, goTo);
  }
  /** @param {number} id @param {boolean} onOwnPage */
  async open(id, onOwnPage) {
    if (!this.scene?.handles[id]?.opens)
      return;
    this.pane.frame.focus({ preventScroll: true });
    if (!await this.go(addressAfter(this.address, `${onOwnPage ? "n" : "i"}${id}`)) || !this.usesKeys)
      return;
    const { nodes, handles, is_in_place } = this.scene;
    const [heaviest] = nodes.filter((node) => !is_in_place || handles[node.id].is_new).sort((a, b) => b.work_ns - a.work_ns);
    this.pane.goTo(heaviest.id);
  }
  /** @param {"origin" | "member"} path @param {Terms} terms */
  async locate(path, terms) {
    const answer = await this.goals.ask(path, { ...this.sceneTerms(), ...terms });
    if (answer && !answer.goal)
      showNote("That lies outside the part of the run that is explored.");
    return answer?.goal;
  }
  /** Makes an entry for Back, and goes to the goal. @param {Goal | undefined} goal */
  jumpTo(goal) {
    if (goal)
      this.history.push();
    return this.reach(goal);
  }
  /** @param {Goal | undefined} goal */
  async reach(goal) {
    if (!goal)
      return;
    this.pane.frame.scrollIntoView({ block: "nearest" });
    if ("steps" in goal) {
      await this.load({ level: this.address.level, steps: goal.steps, node: -1 });
      return;
    }
    this.scenes.drop();
    this.setLoading(false);
    this.pane.goTo(goal.node);
  }
  /** Makes an entry for Back. @param {Query | null} query to mark, in place of the last search */
  comeIntoSight(query) {
    this.history.push();
    byId("search").value = "";
    this.finder.lookFor(query);
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
  }
  /** @param {Subject} subject @param {Query | null} query to mark */
  async follow({ member, process, site }, query) {
    this.comeIntoSight(process === void 0 ? query : null);
    const goal = process === void 0 ? await this.locate("member", { member }) : { steps: `p${process}` };
    this.wantedSite = site;
    await this.reach(goal);
    this.wantedSite = void 0;
  }
  /** Goes to what a thread runs at a time. Returns false if it is idle.
   * @param {Terms} terms its row, and a short window */
  async goToRunning(terms) {
    const answer = await this.goals.ask("running", { ...this.sceneTerms(), ...terms });
    if (answer && !answer.goal)
      return false;
    this.comeIntoSight(null);
    await this.reach(answer?.goal);
    return true;
  }
};

// findings.js
function showThreadTime({ stats, thread_time_words }) {
  const share = (key) => (stats.thread_time[key] ?? 0) / (stats.threads * stats.elapsed_ns || 1);
  for (const [key, words] of Object.entries(thread_time_words)) {
    if (share(key) <= 5e-3)
      continue;
    const part = add(byId("time-bar"), "span", "", { class: key, title: words });
    part.style.flexGrow = `${share(key)}`;
    const item = add(byId("thread-time"), "li");
    add(item, "span", "", { class: `key ${key}` });
    item.append(` ${percent(share(key))} ${words} (${duration(stats.thread_time[key])})`);
  }
  if (share("blocked_ns") > 5e-3) {
    add(byId("thread-time"), "li", `${percent(share("blocked_ns"))} asleep or in I/O (included in working)`);
  }
  if (share("preempted_ns") > 5e-3) {
    add(
      byId("thread-time"),
      "li",
      `${percent(share("preempted_ns"))} ready to run but without a core (included above)`
    );
  }
}
function showFigures(stats) {
  const caveats = stats.span_caveats;
  const areMany = caveats.length > 2;
  for (const each of areMany ? caveats : [])
    add(byId("span-caveats"), "li", `The span is ${each}.`);
  const cards = [
    ["Elapsed", duration(stats.elapsed_ns), `on ${counted(stats.threads, "thread")}`],
    ["Busy threads", stats.busy_threads.toFixed(2), "on average: work over elapsed time"],
    ["Work", duration(stats.work_ns), "the time that all tasks ran"],
    ["Span", duration(stats.span_ns), areMany ? "see the caveats below" : caveats.join("; ") || "the longest path"],
    ["Parallelism", stats.parallelism.toFixed(2), stats.parallelism_note ?? "the most speed-up there can be"]
  ];
  if (stats.streams) {
    cards.push(["On devices", duration(stats.device_ns ?? 0), `in ${counted(stats.streams, "stream")}`]);
  }
  for (const [name, value, note] of cards) {
    const card = add(byId("figures"), "div");
    add(card, "dt", name);
    add(add(card, "dd", value), "small", note);
  }
}
function showTrouble(data) {
  const stats = data.stats;
  for (const warning of data.warnings) {
    const item = add(byId("warnings"), "li");
    add(item, "strong", `${warning.code}: `);
    item.append([warning.message, ...warning.help].join("; "));
  }
  const stops = stats.stop_groups ?? [...stats.unfinished ?? [], ...stats.waiting ?? []];
  byId("stopped").hidden = !stops.length;
  byId("stop-verdict").hidden = !stats.stop_verdict;
  add(byId("stop-verdict"), "strong", stats.stop_verdict ?? "");
  for (const stop of stops)
    add(byId("stops"), "li", stop.message);
  if (stops.length >= data.max_rows)
    add(byId("stops"), "li", "This list ends here; stats --json has all.");
}
function showAdvice({ stats, subjects }, follow) {
  stats.findings.forEach((finding, i) => {
    const item = add(byId("advice"), "li");
    const end = Math.max(0, finding.message.indexOf(": "));
    addLink(item, finding.message.slice(0, end), subjects.findings[i], follow);
    item.append(finding.message.slice(end));
    if (finding.source)
      add(item, "code", finding.source);
  });
  stats.gains.forEach((gain, i) => {
    if (gain.gain_ns <= stats.span_ns / 200)
      return;
    const item = add(byId("gains"), "li");
    addLink(item, subjects.gains[i]?.name ?? gain.name, subjects.gains[i], follow);
    item.append(`: ${duration(gain.gain_ns)} (${percent(gain.gain_ns / stats.span_ns)})`);
  });
}
function showFindings(data, follow) {
  const stats = data.stats;
  document.title = byId("title").textContent = data.path;
  const processes = processNoun(data) === "rank" ? counted(data.process_count, "rank") : `${count(data.process_count)} process${data.process_count === 1 ? "" : "es"}`;
  const size2 = data.is_plain ? `${processes} · ${counted(stats.pthreads ?? 0, "pthread")}` : `${data.process_count > 1 ? `${processes} · ` : ""}${counted(stats.tasks, "task")} · depth ${count(stats.depth)}`;
  byId("subtitle").textContent = `${stats.producer} · ${size2}${stats.part ? ` · only ${stats.part}` : ""}`;
  for (const note of stats.notes)
    add(byId("notes"), "li", note);
  if (stats.samples_only)
    return;
  showFigures(stats);
  showThreadTime(data);
  showTrouble(data);
  showAdvice(data, follow);
}

// flame_graph.js
var ROW_PIXELS = 20;
var MIN_WIDTH = 1e-3;
function colourOf(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return `hsl(${14 + hash % 37} 88% ${68 + hash % 11}%)`;
}
var finePercent = (share) => `${Number((share * 100).toPrecision(share < 0.1 ? 2 : 3))}%`;
var FlameGraph = class {
  /** @param {HTMLElement} frame @param {HTMLOutputElement | HTMLInputElement} status tells of the current box */
  constructor(frame, status) {
    this.frame = frame;
    this.status = status;
    this.boxes = [];
    this.zoomed = void 0;
    this.current = void 0;
    this.matches = () => false;
    this.drawn = /* @__PURE__ */ new Map();
    const boxAt = (event) => this.drawn.get(
      /** @type {Element} */
      event.target
    );
    frame.onclick = (event) => {
      const box = boxAt(event);
      this.zoomTo(box?.isBundle ? box.caller : box);
    };
    frame.onkeydown = (event) => this.takeKey(event);
    listenToPointer(frame, (event) => this.describe(boxAt(event)));
  }
  /** @param {Box[]} boxes may be empty */
  show(boxes) {
    this.boxes = boxes;
    this.zoomed = this.current = boxes[0];
    this.draw();
  }
  /** @param {(box: Box) => boolean} matches */
  mark(matches) {
    this.matches = matches;
    this.draw();
  }
  /** @param {Box | undefined} box */
  describe(box) {
    if (!box)
      return "";
    const time = `${duration(box.total)}, ${finePercent(box.total / this.boxes[0].total)}`;
    if (box.isLeftOut)
      return `Calls that the page has no room for
${time}`;
    return `${box.name}
${time}${box.caller && !box.isBundle ? `; its own time is ${duration(box.own)}` : ""}`;
  }
  /** @param {Box} box @param {Box} zoomed */
  drawBox(box, zoomed) {
    const isAbove = box.depth < zoomed.depth;
    const shape = (
      /** @type {HTMLElement} */
      add(this.frame, "div", shortFunction(box.name))
    );
    Object.assign(shape.style, {
      top: `${box.depth * ROW_PIXELS}px`,
      left: isAbove ? "0" : `${100 * (box.start - zoomed.start) / zoomed.total}%`,
      width: isAbove ? "100%" : `${100 * box.total / zoomed.total}%`
    });
    if (box.caller && !box.isLeftOut && !box.isBundle)
      shape.style.setProperty("--colour", colourOf(box.name));
    shape.classList.toggle("above", isAbove);
    shape.classList.toggle("left-out", box.isLeftOut);
    shape.classList.toggle("match", !box.isBundle && this.matches(box));
    this.drawn.set(shape, box);
  }
  draw() {
    const zoomed = this.zoomed;
    const scrolled = this.frame.scrollTop;
    this.frame.replaceChildren();
    this.drawn.clear();
    if (zoomed) {
      for (let box = zoomed.caller; box; box = box.caller)
        this.drawBox(box, zoomed);
      const wide = [zoomed];
      for (const box of wide) {
        this.drawBox(box, zoomed);
        const least = zoomed.total * MIN_WIDTH;
        wide.push(...box.callees.filter((callee) => callee.total >= least));
        const narrow = box.callees.filter((callee) => callee.total < least);
        const total = narrow.reduce((sum, callee) => sum + callee.total, 0);
        const name = counted(narrow.length, "narrow call");
        if (total >= least)
          this.drawBox({ ...narrow[0], name, total, isLeftOut: false, isBundle: true }, zoomed);
      }
    }
    const depth = this.boxes.reduce((most, box) => Math.max(most, box.depth + 1), 0);
    this.frame.style.height = `${depth * ROW_PIXELS}px`;
    this.frame.scrollTop = scrolled;
    this.markCurrent();
  }
  /** Returns the current box's element. */
  markCurrent() {
    this.status.value = this.describe(this.current).replace("\n", ": ");
    for (const [shape, box] of this.drawn)
      shape.classList.toggle("current", box === this.current);
    return this.frame.querySelector(".current");
  }
  /** @param {Box | null | undefined} box */
  zoomTo(box) {
    if (!box)
      return;
    this.zoomed = this.current = box;
    this.draw();
  }
  /** Zooms only if the box is not drawn. @param {Box | null | undefined} box */
  goTo(box) {
    if (!box)
      return;
    this.current = box;
    if (![...this.drawn.values()].includes(box))
      this.zoomTo(box);
    this.markCurrent()?.scrollIntoView({ block: "nearest" });
  }
  /** Zooms to the next or the previous match, from the widest down. @param {1 | -1} by */
  goToMatch(by) {
    const found = this.boxes.filter(this.matches).sort((a, b) => b.total - a.total);
    let at = found.findIndex((box) => box === this.zoomed);
    if (at < 0 && by < 0)
      at = 0;
    this.zoomTo(found[(at + by + found.length) % found.length]);
    this.goTo(this.current);
  }
  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const current = this.current;
    if (!current || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const row = this.boxes.filter((box) => box.depth === current.depth).sort((a, b) => a.start - b.start);
    const actions = {
      ArrowUp: () => this.goTo(current.caller),
      ArrowDown: () => this.goTo(current.callees[0]),
      ArrowLeft: () => this.goTo(row[row.indexOf(current) - 1]),
      ArrowRight: () => this.goTo(row[row.indexOf(current) + 1]),
      Enter: () => this.zoomTo(current),
      0: () => this.zoomTo(this.boxes[0])
    };
    if (!actions[event.key])
      return;
    event.preventDefault();
    actions[event.key]();
  }
};

// flame_tree.js
function addBox(name, caller, isLeftOut = false) {
  const depth = caller ? caller.depth + 1 : 0;
  const box = { name, caller, callees: [], depth, start: 0, own: 0, total: 0, isLeftOut };
  caller?.callees.push(box);
  return box;
}
function boxesOf(flames, graph, title) {
  const { times } = flames.graphs[graph];
  const isUsed = /* @__PURE__ */ new Set([0]);
  for (let [frame] of times) {
    for (; !isUsed.has(frame); frame = flames.frames[frame - 1][0])
      isUsed.add(frame);
  }
  const boxes = [addBox(title, null)];
  const byFrame = [boxes[0]];
  flames.frames.forEach(([caller, name], i) => {
    if (isUsed.has(i + 1))
      boxes.push(byFrame[i + 1] = addBox(flames.names[name], byFrame[caller]));
  });
  for (const [frame, own, leftOut] of times) {
    byFrame[frame].own = own;
    if (leftOut)
      boxes.push(Object.assign(addBox("left out", byFrame[frame], true), { own: leftOut }));
  }
  for (const box of [...boxes].reverse()) {
    box.total += box.own;
    if (box.caller)
      box.caller.total += box.total;
  }
  for (const box of boxes) {
    box.callees.sort((a, b) => Number(a.isLeftOut) - Number(b.isLeftOut) || b.total - a.total);
    box.callees.reduce((start, callee) => (callee.start = start) + callee.total, box.start);
  }
  return boxes;
}
function timeIn(boxes, matches) {
  const counted2 = /* @__PURE__ */ new Set();
  let ns = 0;
  for (const box of boxes) {
    if (!counted2.has(box.caller) && !matches(box))
      continue;
    counted2.add(box);
    ns += box.own;
  }
  return ns;
}

// tables.js
var functionColumns = [
  ["critical_ns", "On span", duration],
  ["total_ns", "Total", duration],
  ["self_ns", "Self", duration],
  ["serial_ns", "Serial", duration]
];
var figureColumns = [
  ["count", "Count", count],
  ["work_ns", "Work", duration],
  ["span_share", "Share of span", percent],
  ["min_ns", "Least", duration],
  ["median_ns", "Median", duration],
  ["p95_ns", "95%", duration],
  ["max_ns", "Greatest", duration]
];
function noteRowsLeftOut(part, shown, all, which) {
  const caption = shown < all && part.closest("table")?.createCaption();
  if (caption)
    caption.append(` These are ${count(shown)} of ${count(all)} rows: ${which}. stats --json has all.`);
}
function showRows(table, title, rows, addName, columns, firstKey) {
  const [head, body] = [add(add(table, "thead"), "tr"), add(table, "tbody")];
  const lines = rows.map((row, index) => {
    const line = add(body, "tr");
    const name = add(line, "td");
    addName(name, index);
    if (row.device)
      add(name, "small", " on a device");
    for (const [key, , format] of columns)
      add(line, "td", key in row ? format(row[key]) : "");
    return line;
  });
  function sortBy(key, heading) {
    const was = heading.getAttribute("aria-sort");
    const sign = (was ? was === "descending" : key === "name") ? 1 : -1;
    for (const each of head.children)
      each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = [...rows.keys()].sort((a, b) => sign * (key === "name" ? rows[a].name.localeCompare(rows[b].name, "en", { numeric: true }) : (rows[a][key] ?? -1) - (rows[b][key] ?? -1)));
    body.append(...order.map((index) => lines[index]));
  }
  for (const [key, words] of [["name", title], ...columns]) {
    const heading = add(head, "th", "", { scope: "col" });
    add(heading, "span", words, { class: "printed" });
    addButton(heading, words, () => sortBy(key, heading));
    if (key === firstKey)
      sortBy(key, heading);
  }
  return lines;
}
function addRowLink(cell, { stats, subjects }, list, row, follow, query) {
  const [subject, { name, full_name = name }] = [subjects[list][row], stats[list][row]];
  addLink(cell, subject?.name ?? full_name, subject, follow, query).setAttribute("title", full_name);
}
function showFigures2(data, list, title, follow, queryOf) {
  const rows = data.stats[list];
  noteRowsLeftOut(byId(list), rows.length, data.row_counts[list], "those with the most work");
  return showRows(
    byId(list),
    title,
    rows,
    (cell, row) => addRowLink(cell, data, list, row, follow, queryOf(row)),
    figureColumns,
    "work_ns"
  );
}
function showFunctions(rows, mark) {
  showRows(byId("functions"), "Function", rows, (cell, row) => {
    const { name, place, module } = rows[row];
    addButton(cell, shortFunction(name), () => mark(row)).setAttribute("title", name);
    const where = place && place !== name ? place : module;
    add(cell, "small", where.slice(where.lastIndexOf("/") + 1), { title: where });
  }, functionColumns, "critical_ns");
}
function showRegions(data, follow) {
  const regions = data.stats.regions;
  byId("regions").hidden = !regions.length;
  noteRowsLeftOut(byId("region-rows"), regions.length, data.row_counts.regions, "those with the most work");
  regions.forEach((region, row) => {
    const line = add(byId("region-rows"), "tr");
    addRowLink(add(line, "td"), data, "regions", row, follow, null);
    for (const cell of [
      region.kind,
      count(region.runs),
      duration(region.work_ns),
      percent(region.span_share),
      region.imbalance === void 0 ? "" : percent(region.imbalance)
    ]) {
      add(line, "td", cell);
    }
  });
}

// functions.js
var scopes = [
  { name: "All work", ifEmpty: "No sample lies in this work." },
  { name: "Critical path", ifEmpty: "No sample lies on the critical path." },
  { name: "Serial time", ifEmpty: "No sample lies in a time in which one thread works alone." },
  { name: "Chosen node", ifEmpty: "No sample lies in the chosen node." }
];
var [ALL, CRITICAL, NODE] = [0, 1, 3];
var MIN_SAMPLES = 20;
var FunctionSection = class {
  /** @param {Data} data @param {Flames} flames of the run */
  constructor(data, flames) {
    this.flames = flames;
    this.wholeNs = boxesOf(flames, ALL, "")[0].total;
    this.scope = ALL;
    this.chosen = null;
    this.query = null;
    this.graph = new FlameGraph(byId("flame"), byId("flame-status"));
    this.buttons = scopes.map(({ name }, scope) => addButton(byId("flame-scopes"), name, () => this.show(scope)));
    this.buttons[CRITICAL].toggleAttribute("hidden", Boolean(data.stats.lacks_waits));
    const rows = data.stats.functions ?? [];
    showFunctions(rows, (row) => this.markFunction(rows[row].name));
    if (!rows.length)
      hide("#function-table");
    noteRowsLeftOut(byId("functions"), rows.length, data.row_counts.functions, "the longest on the span");
    byId("functions-section").hidden = false;
    this.listen();
    this.show(ALL);
  }
  listen() {
    const box = byId("flame-search");
    box.oninput = () => {
      const text = box.value.trim().toLowerCase();
      this.mark(text ? (name) => name.toLowerCase().includes(text) : null);
    };
    box.onkeydown = (event) => {
      if (event.key === "Enter")
        this.graph.goToMatch(event.shiftKey ? -1 : 1);
    };
    const zoomOut = byId("flame-whole").onclick = () => this.graph.zoomTo(this.graph.boxes[0]);
    byId("functions-section").onkeydown = (event) => {
      if (event.key !== "Escape")
        return;
      event.stopPropagation();
      box.value = "";
      this.mark(null);
      zoomOut();
    };
  }
  /** Call it after the node's details are shown. @param {Level} level @param {number} id -1 for none */
  choose({ flames, nodes }, id) {
    this.chosen = flames && nodes[id] ? { flames, id, title: nodes[id].label.split("\n")[0] } : null;
    if (this.scope === NODE)
      this.show(NODE);
    if (!flames?.graphs[id]?.times.length)
      return;
    const panel = byId("details");
    panel.querySelector("dl")?.after(addButton(panel, "Show its flame graph", () => {
      this.show(NODE);
      byId("functions-section").scrollIntoView();
      this.graph.frame.focus({ preventScroll: true });
    }));
  }
  /** @param {number} scope */
  show(scope) {
    this.scope = scope;
    this.buttons.forEach((button, i) => button.setAttribute("aria-pressed", `${i === scope}`));
    const shown = scope === NODE ? this.chosen : { flames: this.flames, id: scope, title: scopes[scope].name };
    const boxes = shown ? boxesOf(shown.flames, shown.id, shown.title) : [];
    this.graph.show(boxes[0]?.total ? boxes : []);
    this.mark(this.query);
    byId("flame-note").textContent = shown ? this.describe(boxes, shown.flames.graphs[shown.id].samples) : "Choose a node in the graph above.";
  }
  /** @param {Box[]} boxes @param {number | undefined} samples */
  describe(boxes, samples) {
    const total = boxes[0].total;
    if (!total)
      return scopes[this.scope].ifEmpty;
    const whole = this.flames.graphs[ALL];
    let text = `${duration(total)} ${whole.samples ? "of CPU time" : "in instrumented functions"}`;
    const count2 = samples ?? Math.ceil(total * (whole.samples ?? 0) / this.wholeNs);
    if (count2)
      text += `, from ${samples ? "" : "about "}${counted(count2, "sample")}`;
    if (count2 && count2 < MIN_SAMPLES)
      text += ": too few to trust";
    text += ". Callees lie below their caller. Click a box to zoom in.";
    const leftOut = timeIn(boxes, (box) => box.isLeftOut);
    if (!leftOut)
      return text;
    return `${text} The narrowest calls, with ${finePercent(leftOut / total)} of the time, are left out and hatched; -T folded writes every stack.`;
  }
  /** @param {((name: string) => boolean) | null} query */
  mark(query) {
    this.query = query;
    const matches = (box) => Boolean(query && box.caller && !box.isLeftOut && query(box.name));
    const boxes = this.graph.boxes;
    const ns = timeIn(boxes, matches);
    const found = ns ? `${duration(ns)}, ${finePercent(ns / boxes[0].total)}` : "None found";
    const mayBeMore = timeIn(boxes, (box) => box.isLeftOut || matches(box)) > ns;
    this.graph.mark(matches);
    byId("flame-matches").value = query ? found + (mayBeMore ? "; what is left out is not searched" : "") : "";
  }
  /** @param {string} wanted */
  markFunction(wanted) {
    byId("flame-search").value = wanted;
    this.mark((name) => name === wanted);
    this.graph.zoomTo(this.graph.boxes[0]);
  }
};

// graph.js
var GraphSection = class {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.onChoice = onChoice;
    this.level = firstLevel(data);
    this.query = null;
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.history = new History(() => this.snapshot(), (snapshot) => snapshot && this.restore(snapshot));
    this.press = showLevelButtons(data.levels, (level) => {
      if (level !== this.level)
        this.history.push();
      this.showLevel(level);
    });
    listenToControls(this.pane, (text) => this.mark(text ? searchQuery(data, text) : null), (by) => this.goToMatch(by));
    this.showLevel(this.level);
  }
  snapshot() {
    const { level, query, pane } = this;
    return { level, query, text: byId("search").value, chosen: pane.chosen, view: pane.camera?.view() };
  }
  /** @param {ReturnType<GraphSection["snapshot"]>} snapshot */
  restore({ level, query, text, chosen, view }) {
    byId("search").value = text;
    this.query = query;
    this.showLevel(level);
    this.pane.choose(chosen);
    if (view)
      this.pane.camera?.look(...view);
  }
  /** @param {number} id @param {Relations} relations */
  showChoice(id, relations) {
    const node = this.level.nodes[id];
    byId("status").value = "";
    if (node) {
      showDetails(this.data, this.level, node, relations, commandFor(this.data, node), (other) => {
        this.history.push();
        this.pane.goTo(other);
      });
    } else {
      showHelp();
    }
    this.onChoice(this.level, id);
  }
  /** @param {1 | -1} by */
  goToMatch(by) {
    if (!this.query)
      return;
    if (!this.pane.marked.length)
      this.showLevel(this.levelFor(this.query));
    this.pane.step(this.pane.marked, by);
  }
  /** @param {Level} level */
  showLevel(level) {
    this.level = level;
    this.press(level.name);
    byId("trail").replaceChildren();
    if (this.data.closeups.includes(level))
      add(byId("trail"), "strong", level.name);
    showNote(level.note);
    this.pane.show(level);
    this.mark(this.query);
  }
  /** Stays on this level if no other is better. @param {Query} query */
  levelFor(query) {
    return bestLevel([this.level, ...this.data.levels, ...this.data.closeups], query) ?? this.level;
  }
  /** @param {Query | null} query */
  mark(query) {
    this.query = query;
    const found = query ? nodesHolding(this.level, query) : [];
    this.pane.mark(found.map((node) => node.id));
    let text = query ? `${count(found.length)} found` : "";
    const other = query && !found.length ? this.levelFor(query) : this.level;
    if (other !== this.level)
      text = `None here; Enter looks in ${other.name}`;
    else if (!found.length && query?.needsServer)
      text = "None is drawn; otter-graph explore finds folded tasks too";
    byId("matches").value = text;
  }
  /** Goes to the first picture that shows the subject or, if none does, to the closest that holds it.
   * @param {Subject} subject @param {Query | null} query to mark */
  follow(subject, query) {
    const { levels, closeups } = this.data;
    const drawn = [...levels, ...closeups].filter((level2) => level2.svg && level2.landings[subject.id]);
    const holderIn = (level2) => level2.nodes[level2.landings[subject.id]?.[0] ?? 0];
    const all = [this.level, firstLevel(this.data), ...drawn].filter((level2) => drawn.includes(level2) && level2.landings[subject.id]?.[1]);
    const showing = all.find((level2) => holderIn(level2).kind !== "group") ?? all[0];
    const level = showing ?? drawn.sort((a, b) => holderIn(a).work_ns - holderIn(b).work_ns)[0];
    this.history.push();
    byId("search").value = "";
    this.query = showing && subject.process !== void 0 ? null : query;
    this.showLevel(level ?? this.level);
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
    if (level)
      this.pane.goTo(holderIn(level).id);
    if (showing)
      return;
    byId("status").value = `No picture here shows that by itself${level ? ", so this is the node that holds it" : ""}. otter-graph explore reaches every node.`;
  }
};

// matrix_cells.js
var addWaits = (a, b) => (a ?? 0) + (b ?? 0) || (a === null || b === null ? null : 0);
var waitOf = (cell) => addWaits(cell.receiverWait, cell.senderWait);
var keyOf = (sender, receiver) => `${sender} ${receiver}`;
function sumCells(matrix, square, block) {
  const cells = /* @__PURE__ */ new Map();
  const isInside = (process, first) => process >= first && process < first + square.side;
  for (const [from, to, count2, bytes, receiverWait, senderWait] of matrix.cells) {
    const [sender, receiver] = [from, to].map((each) => Math.floor(each * matrix.block / block) * block);
    if (!isInside(sender, square.sender) || !isInside(receiver, square.receiver))
      continue;
    const sum = cells.get(keyOf(sender, receiver)) ?? { sender, receiver, count: 0, bytes: 0, receiverWait: 0, senderWait: 0 };
    sum.count += count2;
    sum.bytes += bytes;
    sum.receiverWait = addWaits(sum.receiverWait, receiverWait);
    sum.senderWait = addWaits(sum.senderWait, senderWait);
    cells.set(keyOf(sender, receiver), sum);
  }
  return cells;
}

// matrix.js
var MIN_CELL_PIXELS = 6;
var MARGIN = { left: 64, top: 40, right: 20, bottom: 8 };
var ZOOM = 8;
var MIN_CELLS = 16;
var SHADES = 5;
var PAIRS_LISTED = 8;
var MEASURES = [
  { name: "Bytes", of: (cell) => cell.bytes, words: size },
  { name: "Messages", of: (cell) => cell.count, words: count },
  { name: "Waiting", of: waitOf, words: duration }
];
var waitWords = (ns) => ns === null ? "unknown" : duration(ns);
var powerOfTwoFrom = (number) => 2 ** Math.max(0, Math.ceil(Math.log2(number)));
function shadeOf(value, most) {
  if (!value)
    return value === null ? "unknown" : "none";
  return `${Math.min(SHADES - 1, Math.floor(Math.log2(most / value)))}`;
}
var MatrixSection = class {
  /** @param {Matrix} matrix @param {number} processes */
  constructor(matrix, processes) {
    this.matrix = matrix;
    this.processes = processes;
    this.measure = MEASURES[matrix.cells.some(([, , , bytes]) => bytes) ? 0 : 1];
    this.squares = [{ sender: 0, receiver: 0, side: processes }];
    this.buttons = MEASURES.map((each) => addButton(byId("matrix-measures"), each.name, () => {
      this.measure = each;
      this.draw();
    }));
    byId("matrix-out").addEventListener("click", () => {
      this.squares.pop();
      this.draw();
    });
    byId("matrix-section").hidden = false;
    this.draw();
    addEventListener("resize", () => this.draw());
    matchMedia("print").addEventListener("change", () => this.draw());
  }
  get square() {
    return this.squares[this.squares.length - 1];
  }
  /** @param {number} process */
  rankOf(process) {
    return this.matrix.ranks?.[process] ?? process;
  }
  /** @param {number} first @param {number} block */
  nameOf(first, block) {
    const last = Math.min(first + block, this.processes) - 1;
    return last > first ? `ranks ${this.rankOf(first)} to ${this.rankOf(last)}` : `rank ${this.rankOf(first)}`;
  }
  /** @param {number} sender @param {number} receiver @param {number} side a power of two */
  zoomTo(sender, receiver, side) {
    const step = side / 8;
    const startFor = (process) => step * Math.max(
      0,
      Math.min(Math.round((process - side / 2) / step), Math.ceil((this.processes - side) / step))
    );
    if (side === this.square.side)
      this.squares.pop();
    this.squares.push({ sender: startFor(sender), receiver: startFor(receiver), side });
    this.draw();
  }
  draw() {
    const figure = byId("matrix");
    const room = Math.max(figure.clientWidth, 260) - MARGIN.left - MARGIN.right;
    const block = Math.max(this.matrix.block, powerOfTwoFrom(this.square.side * MIN_CELL_PIXELS / room));
    const across = Math.ceil(this.square.side / block);
    const pixels = Math.min(56, Math.floor(room / across) || room / across);
    const cells = sumCells(this.matrix, this.square, block);
    const most = [...cells.values()].reduce((max, cell) => Math.max(max, this.measure.of(cell) ?? 0), 0);
    figure.querySelector("svg")?.remove();
    const svg = (
      /** @type {SVGSVGElement} */
      add(figure, "svg", "", {
        viewBox: `0 0 ${MARGIN.left + room + MARGIN.right} ${MARGIN.top + across * pixels + MARGIN.bottom}`,
        role: "img",
        "aria-label": `${this.measure.name} from each rank to each other`
      })
    );
    const shades = this.drawCells(svg, cells, most, block, pixels);
    this.drawAxes(svg, across, block, pixels);
    this.listen(svg, cells, block, pixels);
    this.showKey(shades, most);
    this.showPairs();
    MEASURES.forEach((each, i) => this.buttons[i].setAttribute("aria-pressed", `${each === this.measure}`));
    byId("matrix-out").hidden = this.squares.length === 1;
    byId("readout").hidden = true;
    byId("matrix-note").textContent = `${counted(this.matrix.pairs, "pair")} of ranks; collectives are left out.` + (block > 1 ? ` A cell sums ${count(block)} senders and as many receivers.` : "") + (block > this.matrix.block ? " Click to zoom in." : "") + (this.matrix.block > 1 ? " stats --csv=messages has each pair." : "");
  }
  /** Returns the shades that occur.
   * @param {Element} svg @param {Map<string, Cell>} cells @param {number} most @param {number} block
   * @param {number} pixels */
  drawCells(svg, cells, most, block, pixels) {
    const paths = /* @__PURE__ */ new Map();
    const side = pixels - (pixels >= 12 ? 1 : 0);
    for (const cell of cells.values()) {
      const shade = shadeOf(this.measure.of(cell), most);
      const x = MARGIN.left + (cell.receiver - this.square.receiver) / block * pixels;
      const y = MARGIN.top + (cell.sender - this.square.sender) / block * pixels;
      paths.set(shade, `${paths.get(shade) ?? ""}M${x} ${y}h${side}v${side}h${-side}z`);
    }
    for (const [shade, d] of paths)
      add(svg, "path", "", { d, class: `shade-${shade}` });
    return [...paths.keys()].sort();
  }
  /** @param {Element} svg @param {number} across @param {number} block @param {number} pixels */
  drawAxes(svg, across, block, pixels) {
    const length = across * pixels;
    const { left, top } = MARGIN;
    add(svg, "rect", "", { x: left - 0.5, y: top - 0.5, width: length + 1, height: length + 1, class: "frame" });
    add(svg, "text", "Receiver", { x: left + length / 2, y: 12, "text-anchor": "middle" });
    add(svg, "text", "Sender", { transform: `translate(12 ${top + length / 2}) rotate(-90)`, "text-anchor": "middle" });
    const stride = powerOfTwoFrom((8 * `${this.rankOf(this.processes - 1)}`.length + 16) / pixels);
    for (let i = 0; i < across; i += stride) {
      const at = (i + 0.5) * pixels;
      const [sender, receiver] = [this.square.sender + i * block, this.square.receiver + i * block];
      if (receiver < this.processes) {
        add(svg, "text", `${this.rankOf(receiver)}`, { x: left + at, y: top - 8, "text-anchor": "middle" });
        add(svg, "line", "", { x1: left + at, x2: left + at, y1: top - 5, y2: top, class: "frame" });
      }
      if (sender < this.processes) {
        add(svg, "text", `${this.rankOf(sender)}`, { x: left - 8, y: top + at + 4, "text-anchor": "end" });
        add(svg, "line", "", { x1: left - 5, x2: left, y1: top + at, y2: top + at, class: "frame" });
      }
    }
  }
  /** @param {SVGSVGElement} svg @param {Map<string, Cell>} cells @param {number} block @param {number} pixels */
  listen(svg, cells, block, pixels) {
    const locate = (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
      const offsets = [y - MARGIN.top, x - MARGIN.left].map((each) => Math.floor(each / pixels) * block);
      const found = [this.square.sender + offsets[0], this.square.receiver + offsets[1]];
      const isInside = offsets.every((each, i) => each >= 0 && each < this.square.side && found[i] < this.processes);
      return isInside ? found : null;
    };
    listenToPointer(svg, (event) => {
      const at = locate(event);
      if (!at)
        return "";
      const cell = cells.get(keyOf(at[0], at[1]));
      const pair = `From ${this.nameOf(at[0], block)} to ${this.nameOf(at[1], block)}`;
      if (!cell)
        return `${pair}: no messages`;
      return `${pair}: ${counted(cell.count, "message")}, ${size(cell.bytes)}
Waiting: ${waitWords(cell.receiverWait)} to receive, ${waitWords(cell.senderWait)} to send`;
    });
    if (block === this.matrix.block)
      return;
    svg.classList.add("zooms");
    svg.addEventListener("click", (event) => {
      const at = locate(event);
      const side = Math.max(powerOfTwoFrom(this.square.side) / ZOOM, MIN_CELLS * this.matrix.block);
      if (at)
        this.zoomTo(at[0] + block / 2, at[1] + block / 2, side);
    });
  }
  /** @param {string[]} shades @param {number} most */
  showKey(shades, most) {
    byId("matrix-key").replaceChildren();
    for (const shade of shades) {
      const item = add(byId("matrix-key"), "li");
      add(item, "span", "", { class: `key shade-${shade}` });
      const limit = Math.floor(most / 2 ** Number(shade));
      item.append(Number.isNaN(limit) ? shade : `up to ${this.measure.words(limit)}`);
    }
  }
  /** Lists the heaviest cells in sight, as finely as the data has them. */
  showPairs() {
    const { block } = this.matrix;
    const { of, name } = this.measure;
    const heaviest = [...sumCells(this.matrix, this.square, block).values()].filter(of).sort((a, b) => (of(b) ?? 0) - (of(a) ?? 0)).slice(0, PAIRS_LISTED);
    const side = MIN_CELLS * block;
    byId("matrix-caption").textContent = `Most ${name.toLowerCase()}${this.squares.length > 1 ? " in this part" : ""}`;
    byId("matrix-table").hidden = !heaviest.length;
    byId("matrix-pairs").replaceChildren();
    for (const cell of heaviest) {
      const row = add(byId("matrix-pairs"), "tr");
      const from = this.nameOf(cell.sender, block);
      if (this.processes > 2 * side)
        addButton(add(row, "td"), from, () => this.zoomTo(cell.sender, cell.receiver, side));
      else
        add(row, "td", from);
      for (const text of [
        this.nameOf(cell.receiver, block),
        count(cell.count),
        size(cell.bytes),
        waitWords(waitOf(cell))
      ])
        add(row, "td", text);
    }
  }
};

// ranks.js
var callName = (call) => call.place ? `${call.name} at ${call.place.replace(/^.*\//, "")}` : call.name;
function showRanks(data, follow) {
  const { stats, slowest, subjects, process_count } = data;
  const efficiency = stats.efficiency;
  if (!efficiency || !slowest)
    return;
  byId("ranks").hidden = false;
  const factors = "transfer" in efficiency ? ["serialisation", "transfer"] : ["communication"];
  const product = ["load_balance", ...factors].map((name) => `${name.replace("_", " ")} ${percent(efficiency[name])}`).join(" × ");
  byId("efficiency").textContent = `${counted(stats.messages, "message")} and ${counted(stats.collectives, "collective")}. Efficiency ${percent(efficiency.parallel)} = ${product}, without MPI_Init and MPI_Finalize.`;
  byId("slowest").append("The slowest is ");
  addLink(byId("slowest"), slowest.name, subjects.slowest[0], follow, processQuery(stats.slowest_process ?? 0));
  byId("slowest").append(`, with ${duration(slowest.work_ns)} of work${stats.threads > process_count ? " per thread" : ""}; the mean is ${duration(slowest.mean_ns)}.`);
  if (processNoun(data) !== "rank")
    byId("process-heading").textContent = "Process";
  noteRowsLeftOut(byId("processes"), stats.processes.length, process_count, "the first");
  for (const each of stats.processes) {
    const row = add(byId("processes"), "tr");
    const name = add(row, "td");
    addLink(name, processName(data, each.process), subjects.processes[each.process], follow, processQuery(each.process));
    if (each.process === stats.slowest_process)
      add(name, "small", " slowest");
    for (const key of ["work_ns", "span_ns", "start_ns", "mpi_ns", "wait_ns"])
      add(row, "td", duration(each[key]));
    add(row, "td", "waits_for" in each ? processName(data, each.waits_for) : "");
  }
  for (const each of (stats.mpi_waits ?? []).slice(0, 5)) {
    const awaited = each.for_call ? ` for ${callName(each.for_call)}` : "";
    const cause = each.for_process === void 0 ? "" : `, for ${processName(data, each.for_process)}`;
    add(byId("mpi-waits"), "li", `${callName(each.call)} waits ${duration(each.wait_ns)}${awaited}; longest in ${processName(data, each.process)}${cause}.`);
  }
}

// threads.js
function sliceName({ task, name, wait, command, process }) {
  const ofTask = name ? `task ${task} (${name})` : `task ${task}`;
  const own = command ? `${command}, process ${process}` : ofTask;
  return wait ? `${wait} in ${own}` : own;
}
var ThreadChart = class {
  /** Replaces the chart. With slices, each lane is one row.
   * @param {(Lane & {first_row?: number})[]} lanes @param {TimeWindow} window @param {Slice[]} [slices] */
  constructor(lanes, window, slices) {
    this.lanes = lanes;
    this.window = window;
    this.slices = slices;
    this.laneHeight = lanes.length > 16 ? 14 : 26;
    const margin2 = Math.max(60, ...lanes.map((lane) => 7 * lane.name.length + 12));
    this.plot = new Plot(byId("threads"), lanes.length * this.laneHeight + 28, margin2);
    this.plot.addTicks(timeTicks(window));
    lanes.forEach((lane, i) => this.addLane(lane, i));
    for (const slice of slices ?? [])
      this.addSlice(slice);
    if (lanes.length)
      this.plot.addReadout((at, y) => this.describe(at, y));
  }
  /** @param {number} at from 0 to 1 */
  timeAt(at) {
    return this.window.from_ns + at * (this.window.to_ns - this.window.from_ns);
  }
  /** @param {number} y */
  laneAt(y) {
    return Math.max(0, Math.min(Math.floor(y / this.laneHeight), this.lanes.length - 1));
  }
  /** @param {Slice} slice */
  laneOf(slice) {
    return slice.row - (this.lanes[0].first_row ?? 0);
  }
  /** @param {Lane} lane @param {number} i */
  addLane(lane, i) {
    const y = (hundredths) => (i + 1) * this.laneHeight - Math.min(hundredths, 100) / 100 * (this.laneHeight - 3);
    this.plot.addLabel(lane.name, y(20));
    if (this.slices)
      return;
    this.plot.addSteps(lane.waiting.map((each, j) => each + lane.working[j]), y, "wait");
    this.plot.addSteps(lane.working, y, lane.is_stream ? "device" : "work");
  }
  /** @param {Slice} slice */
  addSlice(slice) {
    const { from_ns, to_ns } = this.window;
    const xOf = (ns) => this.plot.x(Math.max(0, Math.min((ns - from_ns) / (to_ns - from_ns), 1)));
    const [x, lane] = [xOf(slice.start_ns), this.laneOf(slice)];
    const width = Math.max(xOf(slice.end_ns) - x, 0.5);
    const y = lane * this.laneHeight + 3;
    const work = this.lanes[lane].is_stream ? "device" : "work";
    add(this.plot.svg, "rect", "", {
      x,
      y,
      width,
      height: this.laneHeight - 3,
      "data-task": slice.task,
      class: `${slice.wait ? "wait" : work}${width > 2 ? " slice" : ""}`
    });
    const label = [sliceName(slice), slice.wait ?? slice.command ?? `task ${slice.task}`].find((each) => 6.5 * each.length + 6 < width);
    if (!label)
      return;
    add(
      this.plot.svg,
      "text",
      label,
      { x: x + 3, y: y + this.laneHeight / 2 + 2.5, class: slice.wait ? "on-wait" : "on-work" }
    );
  }
  /** @param {number} at @param {number} y */
  describe(at, y) {
    const [index, ns] = [this.laneAt(y), this.timeAt(at)];
    const lane = this.lanes[index];
    if (!this.slices) {
      return `${lane.name} at ${duration(Math.round(ns))}: ${valueAt(lane.working, at)}% working, ${valueAt(lane.waiting, at)}% waiting`;
    }
    const slice = this.slices.find((each) => this.laneOf(each) === index && each.start_ns <= ns && ns < each.end_ns);
    return `${lane.name}: ${slice ? `${sliceName(slice)}, for ${duration(slice.end_ns - slice.start_ns)}` : "no task"}`;
  }
};

// thread_zoom.js
var shortestWindowNs = 20;
var clickPixels = 4;
var ThreadZoom = class {
  /** @param {Lane[]} lanes to show until the server has answered @param {TimeWindow} whole
   * @param {(terms: Terms) => Promise<boolean>} goToRunning */
  constructor(lanes, whole, goToRunning) {
    this.whole = whole;
    this.goToRunning = goToRunning;
    this.wanted = { ...whole, first_row: 0, rows: 0 };
    this.shown = { ...whole, lanes };
    this.channel = new Channel((message) => {
      byId("time-window").value = message;
    });
    byId("time-tools").hidden = false;
    byId("time-in").onclick = () => this.zoom(3, 0.5);
    byId("time-out").onclick = () => this.zoom(1 / 3, 0.5);
    byId("time-earlier").onclick = () => this.pan(-0.5);
    byId("time-later").onclick = () => this.pan(0.5);
    byId("time-whole").onclick = () => this.show({ ...whole, first_row: 0, rows: 0 });
    this.show({});
  }
  /** @param {Partial<ThreadZoom["wanted"]>} change */
  async show(change) {
    const wanted = this.wanted = { ...this.wanted, ...change };
    byId("threads").setAttribute("aria-busy", "true");
    const answer = await this.channel.ask("lanes", wanted);
    if (!answer)
      return;
    byId("threads").setAttribute("aria-busy", "false");
    this.shown = { ...wanted, ...answer };
    this.draw();
  }
  /** Keeps the window within the run. @param {number} from @param {number} length */
  showTime(from, length) {
    const ns = Math.min(Math.max(Math.round(length), shortestWindowNs), this.whole.to_ns);
    const from_ns = Math.max(0, Math.min(Math.round(from), this.whole.to_ns - ns));
    this.show({ from_ns, to_ns: from_ns + ns });
  }
  /** @param {number} factor @param {number} at the share of the window that stays in its place */
  zoom(factor, at) {
    const length = this.wanted.to_ns - this.wanted.from_ns;
    const next = Math.max(length / factor, shortestWindowNs);
    this.showTime(this.wanted.from_ns + at * (length - next), next);
  }
  /** @param {number} windows */
  pan(windows) {
    const length = this.wanted.to_ns - this.wanted.from_ns;
    this.showTime(this.wanted.from_ns + windows * length, length);
  }
  draw() {
    const { from_ns, to_ns, lanes, slices } = this.shown;
    const chart = new ThreadChart(lanes, { from_ns, to_ns }, slices);
    const window = to_ns - from_ns < this.whole.to_ns ? `${duration(to_ns - from_ns)} from ${count(from_ns)} ns. ` : "";
    const click = (lanes[0].rows ?? 1) > 1 ? "Click a row to see its threads." : "Click to find a task in the graph.";
    byId("time-window").value = `${window}Drag across the chart to zoom. ${click}`;
    byId("readout").hidden = true;
    const svg = (
      /** @type {SVGSVGElement} */
      chart.plot.svg
    );
    svg.classList.add("zooms");
    svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey)
        return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.5 : 1 / 1.5, chart.plot.locate(event).at);
    }, { passive: false });
    this.listenToBrush(chart, svg);
  }
  /** @param {ThreadChart} chart @param {SVGSVGElement} svg */
  listenToBrush(chart, svg) {
    const plot = chart.plot;
    const brush = add(svg, "rect", "", { class: "brush", height: plot.height - 24, width: 0 });
    let start = null;
    const stop = () => {
      start = null;
      brush.setAttribute("width", "0");
    };
    svg.addEventListener("pointerdown", (event) => {
      if (event.button)
        return;
      start = plot.locate(event).at;
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => {
      if (start === null)
        return;
      const at = plot.locate(event).at;
      brush.setAttribute("x", `${plot.x(Math.min(start, at))}`);
      brush.setAttribute("width", `${Math.abs(at - start) * plot.width}`);
    });
    svg.addEventListener("pointercancel", stop);
    svg.addEventListener("pointerup", (event) => {
      if (start === null)
        return;
      const { at, y } = plot.locate(event);
      const [from, to] = [chart.timeAt(Math.min(start, at)), chart.timeAt(Math.max(start, at))];
      if (Math.abs(at - start) * plot.width > clickPixels)
        this.showTime(from, to - from);
      else
        this.click(chart, at, y);
      stop();
    });
  }
  /** @param {ThreadChart} chart @param {number} at @param {number} y */
  async click(chart, at, y) {
    const { name, first_row, rows } = this.shown.lanes[chart.laneAt(y)];
    if (first_row === void 0 || rows === void 0)
      return;
    if (rows > 1) {
      this.show({ first_row, rows });
      return;
    }
    const ns = Math.floor(chart.timeAt(at));
    const reach = Math.min(ns, Math.floor(chart.timeAt(clickPixels / chart.plot.width) - chart.timeAt(0)));
    if (await this.goToRunning({ row: first_row, from_ns: ns - reach, to_ns: ns + reach + 1 }))
      return;
    byId("time-window").value = `At that time, ${name} runs no task of this graph.`;
  }
};

// main.js
function showReport(data) {
  const stats = data.stats;
  const follow = (subject, query) => {
    graph.follow(subject, query);
  };
  showFindings(data, follow);
  if (stats.lacks_waits)
    hide("#span-gains");
  if (stats.samples_only) {
    hide("main > section:not(:first-child), main h3");
    return;
  }
  const lines = showFigures2(data, "constructs", "Construct", follow, constructQuery);
  const functions = data.flames && new FunctionSection(data, data.flames);
  const onChoice = (level, id) => {
    lines.forEach((line, row) => line.classList.toggle("chosen", Boolean(level.contents[id]?.rows.includes(row))));
    functions?.choose(level, id);
  };
  const graph = data.is_served ? new Explorer(data, onChoice) : new GraphSection(data, onChoice);
  byId("phases-section").hidden = !stats.phases.length;
  showFigures2(data, "phases", "Phase", follow, (row) => phaseQuery(stats.phases[row].name));
  showRanks(data, follow);
  if (data.matrix)
    new MatrixSection(data.matrix, data.process_count);
  showRegions(data, follow);
  const whole = { from_ns: 0, to_ns: stats.elapsed_ns };
  if (graph instanceof Explorer && data.lanes.length && stats.elapsed_ns) {
    const zoom = new ThreadZoom(data.lanes, whole, (terms) => graph.goToRunning(terms));
    showCharts(data, () => zoom.draw());
  } else {
    showCharts(data, () => new ThreadChart(data.lanes, whole));
  }
}
showReport(JSON.parse(byId("data").textContent ?? ""));
