// Shows the data that otter-graph has put into the page.
//
// After a change to any module, run scripts/bundle-report.
/** @import {Data, Follow, Level} from "./types.js" */
import { showCharts } from "./charts.js";
import { byId, hide } from "./dom.js";
import { Explorer } from "./explorer.js";
import { showFindings } from "./findings.js";
import { FunctionSection } from "./functions.js";
import { GraphSection } from "./graph.js";
import { MatrixSection } from "./matrix.js";
import { constructQuery, phaseQuery } from "./queries.js";
import { showRanks } from "./ranks.js";
import { showFigures, showRegions } from "./tables.js";
import { ThreadZoom } from "./thread_zoom.js";
import { ThreadChart } from "./threads.js";

/** @param {Data} data */
function showReport(data) {
  const stats = data.stats;
  /** @type {Follow} */
  const follow = (subject, query) => { graph.follow(subject, query); };
  showFindings(data, follow);
  if (stats.lacks_waits) hide("#span-gains");
  if (stats.samples_only) {
    hide("main > section:not(:first-child), main h3");
    return;
  }
  const lines = showFigures(data, "constructs", "Construct", follow, constructQuery);
  const functions = data.flames && new FunctionSection(data, data.flames);
  /** @param {Level} level @param {number} id */
  const onChoice = (level, id) => {
    lines.forEach((line, row) => line.classList.toggle("chosen", Boolean(level.contents[id]?.rows.includes(row))));
    functions?.choose(level, id);
  };
  const graph = data.is_served ? new Explorer(data, onChoice) : new GraphSection(data, onChoice);
  byId("phases-section").hidden = !stats.phases.length;
  showFigures(data, "phases", "Phase", follow, (row) => phaseQuery(stats.phases[row].name));
  showRanks(data, follow);
  if (data.matrix) new MatrixSection(data.matrix, data.process_count);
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
