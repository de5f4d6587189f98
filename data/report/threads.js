// The chart of what each thread does in a window of time: as shares, or slice by slice.
/** @import {Lane, Slice, TimeWindow} from "./types.js" */
import { add, byId } from "./dom.js";
import { Plot, timeTicks, valueAt } from "./plot.js";
import { duration } from "./words.js";

/** @param {Slice} slice */
function sliceName({ task, name, wait, command, process }) {
  const ofTask = name ? `task ${task} (${name})` : `task ${task}`;
  const own = command ? `${command}, process ${process}` : ofTask;
  return wait ? `${wait} in ${own}` : own;
}

export class ThreadChart {
  /** Replaces the chart. With slices, each lane is one row.
   * @param {(Lane & {first_row?: number})[]} lanes @param {TimeWindow} window @param {Slice[]} [slices] */
  constructor(lanes, window, slices) {
    this.lanes = lanes;
    this.window = window;
    this.slices = slices;
    this.laneHeight = lanes.length > 16 ? 14 : 26;
    const margin = Math.max(60, ...lanes.map((lane) => 7 * lane.name.length + 12));
    this.plot = new Plot(byId("threads"), lanes.length * this.laneHeight + 28, margin);
    this.plot.addTicks(timeTicks(window));
    lanes.forEach((lane, i) => this.addLane(lane, i));
    for (const slice of slices ?? []) this.addSlice(slice);
    if (lanes.length) this.plot.addReadout((at, y) => this.describe(at, y));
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
    /** @param {number} hundredths */
    const y = (hundredths) => (i + 1) * this.laneHeight - (Math.min(hundredths, 100) / 100) * (this.laneHeight - 3);
    this.plot.addLabel(lane.name, y(20));
    if (this.slices) return;
    this.plot.addSteps(lane.waiting.map((each, j) => each + lane.working[j]), y, "wait");
    this.plot.addSteps(lane.working, y, lane.is_stream ? "device" : "work");
  }

  /** @param {Slice} slice */
  addSlice(slice) {
    const { from_ns, to_ns } = this.window;
    /** @param {number} ns */
    const xOf = (ns) => this.plot.x(Math.max(0, Math.min((ns - from_ns) / (to_ns - from_ns), 1)));
    const [x, lane] = [xOf(slice.start_ns), this.laneOf(slice)];
    const width = Math.max(xOf(slice.end_ns) - x, 0.5);
    const y = lane * this.laneHeight + 3;
    const work = this.lanes[lane].is_stream ? "device" : "work";
    // An outline would hide a thin slice.
    add(this.plot.svg, "rect", "", { x, y, width, height: this.laneHeight - 3, "data-task": slice.task,
      class: `${slice.wait ? "wait" : work}${width > 2 ? " slice" : ""}` });
    const label = [sliceName(slice), slice.wait ?? slice.command ?? `task ${slice.task}`]
      .find((each) => 6.5 * each.length + 6 < width);
    if (!label) return;
    add(this.plot.svg, "text", label,
      { x: x + 3, y: y + this.laneHeight / 2 + 2.5, class: slice.wait ? "on-wait" : "on-work" });
  }

  /** @param {number} at @param {number} y */
  describe(at, y) {
    const [index, ns] = [this.laneAt(y), this.timeAt(at)];
    const lane = this.lanes[index];
    if (!this.slices) {
      return `${lane.name} at ${duration(Math.round(ns))}: ` +
        `${valueAt(lane.working, at)}% working, ${valueAt(lane.waiting, at)}% waiting`;
    }
    const slice = this.slices.find((each) => this.laneOf(each) === index && each.start_ns <= ns && ns < each.end_ns);
    return `${lane.name}: ${slice ? `${sliceName(slice)}, for ${duration(slice.end_ns - slice.start_ns)}` : "no task"}`;
  }
}
