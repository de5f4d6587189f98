// The section on functions: the flame graph, what narrows it, and the table beside it.
/** @import {Box, Data, Flames, Level} from "./types.js" */
import { addButton, byId, hide } from "./dom.js";
import { finePercent, FlameGraph } from "./flame_graph.js";
import { boxesOf, timeIn } from "./flame_tree.js";
import { noteRowsLeftOut, showFunctions } from "./tables.js";
import { counted, duration } from "./words.js";

/** The first three are in the order of the run's graphs. */
const scopes = [
  { name: "All work", ifEmpty: "No sample lies in this work." },
  { name: "Critical path", ifEmpty: "No sample lies on the critical path." },
  { name: "Serial time", ifEmpty: "No sample lies in a time in which one thread works alone." },
  { name: "Chosen node", ifEmpty: "No sample lies in the chosen node." },
];
const [ALL, CRITICAL, NODE] = [0, 1, 3];
/** As OG_MIN_SAMPLES. */
const MIN_SAMPLES = 20;

export class FunctionSection {
  /** @param {Data} data @param {Flames} flames of the run */
  constructor(data, flames) {
    this.flames = flames;
    this.wholeNs = boxesOf(flames, ALL, "")[0].total;
    this.scope = ALL;
    /** @type {{flames: Flames, id: number, title: string} | null} */
    this.chosen = null;
    /** @type {((name: string) => boolean) | null} */
    this.query = null;
    this.graph = new FlameGraph(byId("flame"), byId("flame-status"));
    this.buttons = scopes.map(({ name }, scope) => addButton(byId("flame-scopes"), name, () => this.show(scope)));
    this.buttons[CRITICAL].toggleAttribute("hidden", Boolean(data.stats.lacks_waits));
    const rows = data.stats.functions ?? [];
    showFunctions(rows, (row) => this.markFunction(rows[row].name));
    if (!rows.length) hide("#function-table");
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
      if (event.key === "Enter") this.graph.goToMatch(event.shiftKey ? -1 : 1);
    };
    const zoomOut = byId("flame-whole").onclick = () => this.graph.zoomTo(this.graph.boxes[0]);
    byId("functions-section").onkeydown = (event) => {
      if (event.key !== "Escape") return;
      // Elsewhere, Esc clears the chosen node.
      event.stopPropagation();
      box.value = "";
      this.mark(null);
      zoomOut();
    };
  }

  /** Call it after the node's details are shown. @param {Level} level @param {number} id -1 for none */
  choose({ flames, nodes }, id) {
    this.chosen = flames && nodes[id] ? { flames, id, title: nodes[id].label.split("\n")[0] } : null;
    if (this.scope === NODE) this.show(NODE);
    if (!flames?.graphs[id]?.times.length) return;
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
    byId("flame-note").textContent = shown
      ? this.describe(boxes, shown.flames.graphs[shown.id].samples)
      : "Choose a node in the graph above.";
  }

  /** @param {Box[]} boxes @param {number | undefined} samples */
  describe(boxes, samples) {
    const total = boxes[0].total;
    if (!total) return scopes[this.scope].ifEmpty;
    const whole = this.flames.graphs[ALL];
    let text = `${duration(total)} ${whole.samples ? "of CPU time" : "in instrumented functions"}`;
    const count = samples ?? Math.ceil(total * (whole.samples ?? 0) / this.wholeNs);
    if (count) text += `, from ${samples ? "" : "about "}${counted(count, "sample")}`;
    if (count && count < MIN_SAMPLES) text += ": too few to trust";
    text += ". Callees lie below their caller. Click a box to zoom in.";
    const leftOut = timeIn(boxes, (box) => box.isLeftOut);
    if (!leftOut) return text;
    return `${text} The narrowest calls, with ${finePercent(leftOut / total)} of the time, are left out and hatched; ` +
      "-T folded writes every stack.";
  }

  /** @param {((name: string) => boolean) | null} query */
  mark(query) {
    this.query = query;
    /** @param {Box} box */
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
}
