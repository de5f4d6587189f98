// The panel beside the graph: a node's attributes, in words.
/** @import {Data, GraphNode, Level, Relations} from "./types.js" */
import { add, byId, emptyKeepingFocus } from "./dom.js";
import { showRelations } from "./relations.js";
import { count, duration, processName, rankOf, shortFunction } from "./words.js";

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

const maxInnerSites = 8;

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
  if (typeof value === "string") return `${value}`;
  return name.endsWith("_ns") ? duration(value) : count(value);
}

/** Quotes a word for a shell. @param {string} word */
const quoted = (word) => /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {Data} data @param {GraphNode} node @param {string[]} selection that the name of its fold needs */
export function commandFor(data, node, selection = data.selection) {
  const start = `otter-graph ${quoted(data.path.replace(/^-(?=.)/, "./-"))}${data.recovered ? " --recover" : ""}`;
  if (node.fold) return [start, ...selection.map(quoted), `--open ${node.fold} -o fold.svg`].join(" ");
  const process = node.process === undefined ? "" : ` --process ${node.process}`;
  return `${start} --task ${node.task}${process} -o task.svg`;
}

export function showHelp() {
  const panel = byId("details");
  emptyKeepingFocus(panel);
  add(panel, "p", "Click a node to see its figures, what it waits for, and what waits for it.");
  add(panel, "p", "Drag to pan; hold Ctrl and scroll to zoom. On a touch screen, use two fingers.", { class: "hint" });
  add(panel, "p", "By keyboard: arrows pan, + and − zoom, and 0 fits. N and P go to the next and previous node, " +
    "C and Shift+C follow the critical path, and Esc clears.", { class: "hint" });
}

/** @param {GraphNode} node */
const titleOf = (node) => node.label.split("\n")[0];

/** @param {Level} level @param {GraphNode} node */
function isOfOneProcess(level, node) {
  const ranges = level.contents[node.id].processes ?? [];
  return ranges.length === 1 && ranges[0][1] === ranges[0][0] + 1;
}

/** The terms and values of a node's attributes. @param {Data} data @param {Level} level @param {GraphNode} node */
function listAttributes(data, level, node) {
  // A group's task is the one to ask for with --task, and may lie outside it.
  const omitted = ["id", "label", "functions", ...node.tasks ? [] : ["tasks"],
    ...node.kind === "group" ? ["task", "parent", "task_type"] : []];
  return Object.entries(node).filter(([name]) => !omitted.includes(name)).map(([name, value]) => {
    const rank = name === "process" ? rankOf(data, Number(value)) : undefined;
    const noun = rank === undefined ? name : "rank";
    const isOfFirst = node.fold && (name === "task" || (name === "process" && !isOfOneProcess(level, node)));
    return [isOfFirst ? `First ${noun}` : attributeTitle(noun),
      name === "process" ? `${rank ?? value}` : attributeText(name, value)];
  });
}

/** @param {Element} list @param {Data} data @param {Level} level @param {GraphNode} node */
function showAttributes(list, data, level, node) {
  for (const [term, value] of listAttributes(data, level, node)) {
    add(list, "dt", term);
    add(list, "dd", value);
  }
  if (node.functions) {
    add(list, "dt", "Heaviest functions", { class: "wide" });
    add(list, "dd", `${node.functions}`.split("\n").map(shortFunction).join("\n"),
      { class: "wide", title: `${node.functions}` });
  }
  const inner = level.sites.filter((each) => each.is_inner && each.nodes.includes(node.id)).map((each) => each.text);
  if (inner.length > maxInnerSites + 1) inner.push(`and ${count(inner.splice(maxInnerSites).length)} more`);
  if (!inner.length) return;
  add(list, "dt", "Inside it", { class: "wide" });
  add(list, "dd", inner.join("\n"), { class: "wide" });
}

/** Returns the lists of its neighbours.
 * @param {Data} data @param {Level} level @param {GraphNode} node @param {Relations} relations
 * @param {string | null} command @param {(id: number) => void} goTo */
export function showDetails(data, level, node, relations, command, goTo) {
  const panel = byId("details");
  emptyKeepingFocus(panel);
  panel.scrollTop = 0;
  add(panel, "h3", titleOf(node));
  showAttributes(add(panel, "dl"), data, level, node);
  const lists = showRelations(panel, level, node, relations, goTo, (other) => {
    const isElsewhere = other.process !== node.process && isOfOneProcess(level, other);
    return `${titleOf(other)}${isElsewhere ? ` in ${processName(data, other.process ?? 0)}` : ""}`;
  });
  if (command) {
    add(panel, "p", node.fold ? "To draw what it holds:" : "To draw its task:", { class: "hint" });
    add(panel, "code", command);
  }
  return lists;
}
