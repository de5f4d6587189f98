// A chart's axes and its readout. One unit is one pixel, so text keeps its size on any screen.
/** @import {TimeWindow} from "./types.js" */
import { add } from "./dom.js";
import { listenToPointer } from "./readout.js";
import { count, duration } from "./words.js";

/** The ticks count from the window's start, since three digits may not tell absolute times apart.
 * @param {TimeWindow} window @returns {[number, string][]} */
export function timeTicks({ from_ns, to_ns }) {
  return [0, 0.25, 0.5, 0.75, 1].map((at) => [at, (from_ns ? "+" : "") + duration(at * (to_ns - from_ns))]);
}

/** @param {number[]} series @param {number} at from 0 up to 1 */
export const valueAt = (series, at) => series[Math.floor(at * series.length)];

export class Plot {
  /** Replaces the figure's chart. @param {Element} figure */
  constructor(figure, height = 190, margin = 60) {
    // Measured first: a layout without the old chart would make the page shorter, and scroll it.
    const width = Math.max(figure.clientWidth, 240);
    figure.querySelector("svg")?.remove();
    const label = figure.querySelector("figcaption")?.textContent?.trim() ?? "";
    this.svg = add(figure, "svg", "", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
    this.height = height;
    this.left = Math.min(margin, width / 2);
    this.width = width - this.left - 32;
    this.top = 1;
  }

  /** @param {number} at from 0 to 1 */
  x(at) {
    return this.left + at * this.width;
  }

  /** @param {number} value from 0 to `top` */
  y(value) {
    return this.height - 24 - (value / this.top) * (this.height - 34);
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
    const toChart = /** @type {SVGSVGElement} */ (this.svg).getScreenCTM()?.inverse();
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toChart);
    // Just short of 1, so that it falls into the last bucket.
    return { at: Math.max(0, Math.min((point.x - this.left) / this.width, 0.9999)), y: point.y };
  }

  /** Shows the values under the pointer. @param {(at: number, y: number) => string} describe */
  addReadout(describe) {
    listenToPointer(/** @type {SVGSVGElement} */ (this.svg), (event) => {
      const { at, y } = this.locate(event);
      return describe(at, y);
    });
  }
}
