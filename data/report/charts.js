// The charts of the run.
/** @import {Data} from "./types.js" */
import { add, byId, hide } from "./dom.js";
import { Plot } from "./plot.js";
import { counted, duration } from "./words.js";

/** @param {Data} data @returns {[number, string][]} */
const timeTicks = (data) => [0, 0.25, 0.5, 0.75, 1].map((at) => [at, duration(at * data.stats.elapsed_ns)]);

/** @param {number[]} series @param {number} at from 0 up to 1 */
const valueAt = (series, at) => series[Math.floor(at * series.length)];

/** @param {Data} data @param {"running" | "ready"} name */
function plotOverTime(data, name) {
  const series = data[name].map((hundredths) => hundredths / 100);
  const plot = new Plot(byId(name));
  plot.addScale(Math.max(...series));
  plot.addTicks(timeTicks(data));
  plot.addSteps(series, (value) => plot.y(value), "work");
  plot.addReadout((at) =>
    `At ${duration(Math.round(at * data.stats.elapsed_ns))}: ${counted(valueAt(series, at), "task")} ${name}`);
}

/** @param {Data} data */
function plotSpeedup(data) {
  const points = data.stats.predicted;
  const maxCores = points[points.length - 1].cores;
  /** @param {number} cores */
  const placeOf = (cores) => Math.log2(cores) / Math.log2(maxCores);
  const plot = new Plot(byId("speedup"));
  plot.addScale(Math.max(...points.map((each) => each.speedup)));
  plot.addTicks(points.map((each) => [placeOf(each.cores), `${each.cores}`]));
  /** @param {number} cores @param {number} speedup */
  const point = (cores, speedup) => `${plot.x(placeOf(cores))},${plot.y(speedup)}`;
  const ideal = [...Array(33).keys()].map((i) => Math.min(plot.top, maxCores) ** (i / 32));
  add(plot.svg, "polyline", "", { points: ideal.map((each) => point(each, each)).join(" "), class: "ideal" });
  add(plot.svg, "polyline", "",
    { points: points.map((each) => point(each.cores, each.speedup)).join(" "), class: "line" });
  plot.addReadout((at) => {
    const { cores, speedup } = points[Math.round(at * (points.length - 1))];
    const each = data.process_count > 1 ? " for each process" : "";
    return `${counted(cores, "core")}${each}: a speed-up of ${speedup.toFixed(2)}`;
  });
}

/** @param {Data} data */
function plotLengths({ lengths }) {
  const used = [...lengths.keys()].filter((i) => lengths[i]);
  const first = used[0];
  const counts = lengths.slice(first, used[used.length - 1] + 1);
  /** @param {number} i */
  const edge = (i) => duration(2 ** (first + i));
  const plot = new Plot(byId("lengths"));
  plot.addScale(Math.max(...counts));
  plot.addTicks([...Array(counts.length + 1).keys()].map((i) => [i / counts.length, edge(i)]));
  counts.forEach((tasks, i) => {
    const height = Math.max(plot.y(0) - plot.y(tasks), tasks ? 1.5 : 0);
    add(plot.svg, "rect", "", { x: plot.x(i / counts.length) + 1, y: plot.y(0) - height, height,
      width: plot.width / counts.length - 2, class: "work" });
  });
  plot.addReadout((at) => {
    const i = Math.floor(at * counts.length);
    return `${counted(counts[i], "task")} of ${edge(i)} to ${edge(i + 1)}`;
  });
}

/** @param {Data} data */
function plotThreads(data) {
  const lanes = data.lanes;
  const height = lanes.length > 16 ? 14 : 26;
  const margin = Math.max(60, ...lanes.map((lane) => 7 * lane.name.length + 12));
  const plot = new Plot(byId("threads"), lanes.length * height + 28, margin);
  plot.addTicks(timeTicks(data));
  lanes.forEach((lane, i) => {
    /** @param {number} hundredths */
    const y = (hundredths) => (i + 1) * height - (Math.min(hundredths, 100) / 100) * (height - 3);
    plot.addLabel(lane.name, y(20));
    plot.addSteps(lane.waiting.map((each, j) => each + lane.working[j]), y, "wait");
    plot.addSteps(lane.working, y, lane.is_stream ? "device" : "work");
  });
  if (!lanes.length) return;
  plot.addReadout((at, y) => {
    const lane = lanes[Math.max(0, Math.min(Math.floor(y / height), lanes.length - 1))];
    return `${lane.name} at ${duration(Math.round(at * data.stats.elapsed_ns))}: ` +
      `${valueAt(lane.working, at)}% working, ${valueAt(lane.waiting, at)}% waiting`;
  });
}

/** @param {Data} data */
export function showCharts(data) {
  if (!data.stats.streams) hide("#stream-key");
  if (data.stats.lacks_waits) hide("#ready, #speedup");
  if (data.has_one_thread_each) hide("#speedup");
  if (!data.lengths.some(Boolean)) hide("#lengths");
  byId("no-speedup").hidden = !data.has_one_thread_each;
  byId("speedup-each").hidden = data.process_count < 2;
  const charts = {
    running: () => plotOverTime(data, "running"), ready: () => plotOverTime(data, "ready"),
    speedup: () => plotSpeedup(data), lengths: () => plotLengths(data), threads: () => plotThreads(data),
  };
  const draw = () => {
    byId("readout").hidden = true;
    for (const [id, chart] of Object.entries(charts)) if (!byId(id).hidden) chart();
  };
  draw();
  addEventListener("resize", draw);
  matchMedia("print").addEventListener("change", draw);
}
