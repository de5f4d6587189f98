// Shows the data that otter-graph has put into the page.
//
// After a change to any module, run scripts/bundle-report.
/** @import {Data, Level, Query} from "./types.js" */
import { showCharts } from "./charts.js";
import { byId, hide } from "./dom.js";
import { Explorer } from "./explorer.js";
import { showFindings } from "./findings.js";
import { FunctionSection } from "./functions.js";
import { GraphSection } from "./graph.js";
import { MatrixSection } from "./matrix.js";
import { constructQuery, phaseQuery } from "./queries.js";
import { showRanks } from "./ranks.js";
import { showRegions, showRows } from "./tables.js";
import { ThreadZoom } from "./thread_zoom.js";
import { ThreadChart } from "./threads.js";

/** @param {Data} data */
function showReport(data) {
  const stats = data.stats;
  /** @param {Query} query */
  const goTo = (query) => graph.goTo(query);
  showFindings(data, goTo);
  if (stats.lacks_waits) hide("#span-gains");
  if (stats.samples_only) {
    hide("main > section:not(:first-child), main h3");
    return;
  }
  const lines = showRows(byId("constructs"), "Construct", stats.constructs, (row) => goTo(constructQuery(row)));
  const functions = data.flames && new FunctionSection(data, data.flames);
  /** @param {Level} level @param {number} id */
  const onChoice = (level, id) => {
    lines.forEach((line, row) => line.classList.toggle("chosen", Boolean(level.contents[id]?.rows.includes(row))));
    functions?.choose(level, id);
  };
  const graph = data.is_served ? new Explorer(data, onChoice) : new GraphSection(data, onChoice);
  byId("phases-section").hidden = !stats.phases.length;
  showRows(byId("phases"), "Phase", stats.phases, (row) => goTo(phaseQuery(stats.phases[row].name)));
  showRanks(data, goTo);
  if (data.matrix) new MatrixSection(data.matrix, data.process_count);
  showRegions(stats.regions);
  const whole = { from_ns: 0, to_ns: stats.elapsed_ns };
  if (graph instanceof Explorer && data.lanes.length && stats.elapsed_ns) {
    const zoom = new ThreadZoom(data.lanes, whole, (terms) => graph.goToRunning(terms));
    showCharts(data, () => zoom.draw());
  } else {
    showCharts(data, () => new ThreadChart(data.lanes, whole));
  }
}

showReport(JSON.parse(byId("data").textContent ?? ""));
