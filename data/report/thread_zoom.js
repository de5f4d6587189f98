// Lets the explorer's thread chart zoom and pan, and lead to the graph.
/** @import {Lane, Lanes, Terms, TimeWindow} from "./types.js" */
import { add, byId } from "./dom.js";
import { Channel } from "./server.js";
import { ThreadChart } from "./threads.js";
import { count, duration } from "./words.js";

const shortestWindowNs = 20;
const clickPixels = 4;

export class ThreadZoom {
  /** @param {Lane[]} lanes to show until the server has answered @param {TimeWindow} whole
   * @param {(terms: Terms) => Promise<boolean>} goToRunning */
  constructor(lanes, whole, goToRunning) {
    this.whole = whole;
    this.goToRunning = goToRunning;
    /** The window that was requested last. Zero rows means all threads. */
    this.wanted = { ...whole, first_row: 0, rows: 0 };
    /** @type {TimeWindow & {lanes: (Lane & Partial<Lanes["lanes"][0]>)[], slices?: Lanes["slices"]}} */
    this.shown = { ...whole, lanes };
    this.channel = new Channel((message) => { byId("time-window").value = message; });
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
    if (!answer) return;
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
    const svg = /** @type {SVGSVGElement} */ (chart.plot.svg);
    svg.classList.add("zooms");
    svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.5 : 1 / 1.5, chart.plot.locate(event).at);
    }, { passive: false });
    this.listenToBrush(chart, svg);
  }

  /** @param {ThreadChart} chart @param {SVGSVGElement} svg */
  listenToBrush(chart, svg) {
    const plot = chart.plot;
    const brush = add(svg, "rect", "", { class: "brush", height: plot.height - 24, width: 0 });
    /** @type {number | null} where the pointer went down */
    let start = null;
    const stop = () => {
      start = null;
      brush.setAttribute("width", "0");
    };
    svg.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      start = plot.locate(event).at;
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => {
      if (start === null) return;
      const at = plot.locate(event).at;
      brush.setAttribute("x", `${plot.x(Math.min(start, at))}`);
      brush.setAttribute("width", `${Math.abs(at - start) * plot.width}`);
    });
    svg.addEventListener("pointercancel", stop);
    svg.addEventListener("pointerup", (event) => {
      if (start === null) return;
      const { at, y } = plot.locate(event);
      const [from, to] = [chart.timeAt(Math.min(start, at)), chart.timeAt(Math.max(start, at))];
      if (Math.abs(at - start) * plot.width > clickPixels) this.showTime(from, to - from);
      else this.click(chart, at, y);
      stop();
    });
  }

  /** @param {ThreadChart} chart @param {number} at @param {number} y */
  async click(chart, at, y) {
    const { name, first_row, rows } = this.shown.lanes[chart.laneAt(y)];
    if (first_row === undefined || rows === undefined) return;
    if (rows > 1) {
      this.show({ first_row, rows });
      return;
    }
    const ns = Math.floor(chart.timeAt(at));
    const reach = Math.min(ns, Math.floor(chart.timeAt(clickPixels / chart.plot.width) - chart.timeAt(0)));
    if (await this.goToRunning({ row: first_row, from_ns: ns - reach, to_ns: ns + reach + 1 })) return;
    byId("time-window").value = `At that time, ${name} runs no task of this graph.`;
  }
}
