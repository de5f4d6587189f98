// The section on an MPI run's ranks.
/** @import {Call, Data, Follow} from "./types.js" */
import { add, addLink, byId } from "./dom.js";
import { processQuery } from "./queries.js";
import { noteRowsLeftOut } from "./tables.js";
import { counted, duration, percent, processName, processNoun } from "./words.js";

/** @param {Call} call */
const callName = (call) => call.place ? `${call.name} at ${call.place.replace(/^.*\//, "")}` : call.name;

/** @param {Data} data @param {Follow} follow */
export function showRanks(data, follow) {
  const { stats, slowest, subjects, process_count } = data;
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
  addLink(byId("slowest"), slowest.name, subjects.slowest[0], follow, processQuery(stats.slowest_process ?? 0));
  byId("slowest").append(`, with ${duration(slowest.work_ns)} of work` +
    `${stats.threads > process_count ? " per thread" : ""}; the mean is ${duration(slowest.mean_ns)}.`);
  if (processNoun(data) !== "rank") byId("process-heading").textContent = "Process";
  noteRowsLeftOut(byId("processes"), stats.processes.length, process_count, "the first");
  for (const each of stats.processes) {
    const row = add(byId("processes"), "tr");
    const name = add(row, "td");
    addLink(name, processName(data, each.process), subjects.processes[each.process], follow, processQuery(each.process));
    if (each.process === stats.slowest_process) add(name, "small", " slowest");
    for (const key of ["work_ns", "span_ns", "start_ns", "mpi_ns", "wait_ns"]) add(row, "td", duration(each[key]));
    add(row, "td", "waits_for" in each ? processName(data, each.waits_for) : "");
  }
  for (const each of (stats.mpi_waits ?? []).slice(0, 5)) {
    const awaited = each.for_call ? ` for ${callName(each.for_call)}` : "";
    const cause = each.for_process === undefined ? "" : `, for ${processName(data, each.for_process)}`;
    add(byId("mpi-waits"), "li", `${callName(each.call)} waits ${duration(each.wait_ns)}${awaited}; ` +
      `longest in ${processName(data, each.process)}${cause}.`);
  }
}
