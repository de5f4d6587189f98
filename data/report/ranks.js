// The section on an MPI run's ranks.
/** @import {Call, Data, Query} from "./types.js" */
import { add, addButton, byId } from "./dom.js";
import { processQuery } from "./queries.js";
import { counted, duration, percent, processName } from "./words.js";

/** @param {Call} call */
const callName = (call) => call.place ? `${call.name} at ${call.place}` : call.name;

/** @param {Data} data @param {(query: Query) => void} goTo */
export function showRanks({ stats, slowest, process_count }, goTo) {
  const efficiency = stats.efficiency;
  if (!efficiency || !slowest) return;
  byId("ranks").hidden = false;
  const factors = "transfer" in efficiency ? ["serialisation", "transfer"] : ["communication"];
  const product = ["load_balance", ...factors]
    .map((name) => `${name.replace("_", " ")} ${percent(efficiency[name])}`).join(" × ");
  byId("efficiency").textContent =
    `${counted(stats.messages, "message")} and ${counted(stats.collectives, "collective")}. ` +
    `Efficiency ${percent(efficiency.parallel)} = ${product}, without MPI_Init and MPI_Finalize.`;
  byId("slowest").append("The slowest is ");
  addButton(byId("slowest"), slowest.name, () => goTo(processQuery(stats.slowest_process ?? 0)));
  byId("slowest").append(`, with ${duration(slowest.work_ns)} of work` +
    `${stats.threads > process_count ? " a thread" : ""}; the mean is ${duration(slowest.mean_ns)}.`);
  for (const each of stats.processes) {
    const row = add(byId("processes"), "tr");
    const name = add(row, "td");
    addButton(name, processName(stats, each.process), () => goTo(processQuery(each.process)));
    if (each.process === stats.slowest_process) add(name, "small", " slowest");
    for (const key of ["work_ns", "span_ns", "start_ns", "mpi_ns", "wait_ns"]) add(row, "td", duration(each[key]));
    add(row, "td", "waits_for" in each ? processName(stats, each.waits_for) : "");
  }
  for (const each of (stats.mpi_waits ?? []).slice(0, 5)) {
    const awaited = each.for_call ? ` for ${callName(each.for_call)}` : "";
    const cause = each.for_process === undefined ? "" : `, for ${processName(stats, each.for_process)}`;
    add(byId("mpi-waits"), "li", `${callName(each.call)} waits ${duration(each.wait_ns)}${awaited}; ` +
      `longest in ${processName(stats, each.process)}${cause}.`);
  }
}
