// The charts of the run.
/** @import {Data} from "./types.js" */
import { add, byId, hide } from "./dom.js";
import { Plot, timeTicks, valueAt } from "./plot.js";
import { counted, duration, processNoun } from "./words.js";

/** @param {Data} data @param {"running" | "ready"} name */
function plotOverTime(data, name) {
  const series = data[name].map((hundredths) => hundredths / 100);
  const plot = new Plot(byId(name));
  plot.addScale(Math.max(...series));
  plot.addTicks(timeTicks({ from_ns: 0, to_ns: data.stats.elapsed_ns }));
  plot.addSteps(series, (value) => plot.y(value), "work");
  const [noun, state] = data.is_plain ? ["thread", "working"] : ["task", name];
  plot.addReadout((at) =>
    `At ${duration(Math.round(at * data.stats.elapsed_ns))}: ${counted(valueAt(series, at), noun)} ${state}`);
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
    const each = data.process_count > 1 && !data.shares_cores ? ` for each ${processNoun(data)}` : "";
    return `${counted(cores, "core")}${each}: a speed-up of at most ${speedup.toFixed(2)}`;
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

/** @param {Data} data @param {() => void} drawThreads */
export function showCharts(data, drawThreads) {
  if (!data.stats.streams) hide("#stream-key");
  if (data.stats.lacks_waits) hide("#ready, #speedup");
  if (data.is_plain) {
    hide("#ready");
    byId("running-caption").textContent = "Threads working";
  }
  if (data.has_one_thread_each) hide("#speedup");
  if (!data.lengths.some(Boolean)) hide("#lengths");
  byId("no-speedup").hidden = !data.has_one_thread_each;
  byId("speedup-noun").textContent = processNoun(data);
  byId("speedup-each").hidden = data.process_count < 2 || Boolean(data.shares_cores);
  const charts = {
    running: () => plotOverTime(data, "running"), ready: () => plotOverTime(data, "ready"),
    speedup: () => plotSpeedup(data), lengths: () => plotLengths(data), threads: drawThreads,
  };
  const draw = () => {
    byId("readout").hidden = true;
    for (const [id, chart] of Object.entries(charts)) if (!byId(id).hidden) chart();
  };
  draw();
  addEventListener("resize", draw);
  matchMedia("print").addEventListener("change", draw);
}
