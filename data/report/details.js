// The panel beside the graph: a node's attributes, in words.
/** @import {Data, GraphNode} from "./types.js" */
import { add } from "./dom.js";
import { count, counted, duration, shortFunction } from "./words.js";

/** Words for the kinds of node whose names do not explain them. @type {Record<string, string>} */
const kindWords = {
  task_begin: "start of a task", task_end: "end of a task",
  taskgroup_begin: "start of a taskgroup", taskgroup_end: "end of a taskgroup",
  parallel_begin: "start of a parallel region", parallel_end: "end of a parallel region",
  thread: "work of a thread", team: "work of a team", group: "folded part of the graph",
  send_end: "end of a send", post: "posting of a receive", meeting: "meeting of ranks or threads",
  thread_join: "join of a pthread", device: "work on a device", device_wait: "wait for a device",
  condition_wait: "wait for a signal", thread_barrier: "barrier of pthreads",
  process_spawn: "start of a child process", process_join: "wait for a child process",
};

/** @type {Record<string, string>} */
const attributeWords = {
  parent: "Parent task", task_label: "Label", count: "Nodes merged", times: "Repeats",
  min_ns: "Least", max_ns: "Greatest", longest_ns: "Longest thread", critical: "On critical path",
  stopped: "Stopped here", mpi_ns: "In MPI", lock_wait_ns: "Waiting for locks", device_ns: "On devices",
};

/** @param {string} name */
function attributeTitle(name) {
  const words = name.replace(/_ns$/, "").replaceAll("_", " ");
  return attributeWords[name] ?? words[0].toUpperCase() + words.slice(1);
}

/** @param {string} name @param {string | number | boolean} value */
function attributeText(name, value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (name === "kind") return kindWords[value] ?? `${value}`.replaceAll("_", " ");
  if (typeof value === "string" || name === "process") return `${value}`;
  return name.endsWith("_ns") ? duration(value) : count(value);
}

/** Quotes a word for a shell. @param {string} word */
const quoted = (word) => /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {Data} data @param {GraphNode} node @param {string[]} selection that the name of its fold needs */
export function commandFor(data, node, selection = data.selection) {
  const start = `otter-graph ${quoted(data.path)}${data.recovered ? " --recover" : ""}`;
  if (node.fold) return [start, ...selection.map(quoted), `--open ${node.fold} -o fold.svg`].join(" ");
  const process = node.process === undefined ? "" : ` --process ${node.process}`;
  return `${start} --task ${node.task}${process} -o task.svg`;
}

/** @param {Element} panel */
export function showHelp(panel) {
  panel.replaceChildren();
  add(panel, "p", "Click a node to see its figures, what it waits for, and what waits for it.");
  add(panel, "p", "Drag to pan; hold Ctrl and scroll to zoom. On a touch screen, use two fingers.", { class: "hint" });
  add(panel, "p", "By keyboard: arrows pan, + and − zoom, and 0 fits. N and P go to the next and previous node, " +
    "C and Shift+C follow the critical path, and Esc clears.", { class: "hint" });
}

/** @param {Element} panel @param {GraphNode} node @param {number} before @param {number} after
 * @param {string | null} command */
export function showDetails(panel, node, before, after, command) {
  panel.replaceChildren();
  add(panel, "h3", node.label.split("\n")[0]);
  const list = add(panel, "dl");
  for (const [name, value] of Object.entries(node)) {
    if (name === "id" || name === "label" || (name === "tasks" && !value)) continue;
    if (name === "functions") {
      add(list, "dt", "Heaviest functions", { class: "wide" });
      add(list, "dd", `${value}`.split("\n").map(shortFunction).join("\n"), { class: "wide", title: `${value}` });
      continue;
    }
    const isOfFirst = node.fold && (name === "task" || name === "process");
    add(list, "dt", isOfFirst ? `First ${name}` : attributeTitle(name));
    add(list, "dd", attributeText(name, value));
  }
  add(panel, "p", `It waits for ${counted(before, "node")} (orange), and holds up ${counted(after, "node")} (green).`);
  if (!command) return;
  add(panel, "p", node.fold ? "To draw what it holds:" : "To draw its task:", { class: "hint" });
  add(panel, "code", command);
}
