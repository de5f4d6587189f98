// The top of the page: the run's figures, and what to change.
/** @import {Data, Follow, Stats} from "./types.js" */
import { add, addLink, byId } from "./dom.js";
import { count, counted, duration, percent, processNoun } from "./words.js";

/** @param {Data} data */
function showThreadTime({ stats, thread_time_words }) {
  /** @param {string} key */
  const share = (key) => (stats.thread_time[key] ?? 0) / (stats.threads * stats.elapsed_ns || 1);
  for (const [key, words] of Object.entries(thread_time_words)) {
    if (share(key) <= 0.005) continue;
    const part = add(byId("time-bar"), "span", "", { class: key, title: words });
    /** @type {HTMLElement} */ (part).style.flexGrow = `${share(key)}`;
    const item = add(byId("thread-time"), "li");
    add(item, "span", "", { class: `key ${key}` });
    item.append(` ${percent(share(key))} ${words} (${duration(stats.thread_time[key])})`);
  }
  if (share("blocked_ns") > 0.005) {
    add(byId("thread-time"), "li", `${percent(share("blocked_ns"))} asleep or in I/O (included in working)`);
  }
  if (share("preempted_ns") > 0.005) {
    add(byId("thread-time"), "li",
      `${percent(share("preempted_ns"))} ready to run but without a core (included above)`);
  }
}

/** @param {Stats} stats */
function showFigures(stats) {
  // Several caveats would make the row of cards too tall.
  const caveats = stats.span_caveats;
  const areMany = caveats.length > 2;
  for (const each of areMany ? caveats : []) add(byId("span-caveats"), "li", `The span is ${each}.`);
  const cards = [
    ["Elapsed", duration(stats.elapsed_ns), `on ${counted(stats.threads, "thread")}`],
    ["Busy threads", stats.busy_threads.toFixed(2), "on average: work over elapsed time"],
    ["Work", duration(stats.work_ns), "the time that all tasks ran"],
    ["Span", duration(stats.span_ns), areMany ? "see the caveats below" : caveats.join("; ") || "the longest path"],
    ["Parallelism", stats.parallelism.toFixed(2), stats.parallelism_note ?? "the most speed-up there can be"],
  ];
  if (stats.streams) {
    cards.push(["On devices", duration(stats.device_ns ?? 0), `in ${counted(stats.streams, "stream")}`]);
  }
  for (const [name, value, note] of cards) {
    const card = add(byId("figures"), "div");
    add(card, "dt", name);
    add(add(card, "dd", value), "small", note);
  }
}

/** @param {Data} data */
function showTrouble(data) {
  const stats = data.stats;
  for (const warning of data.warnings) {
    const item = add(byId("warnings"), "li");
    add(item, "strong", `${warning.code}: `);
    item.append([warning.message, ...warning.help].join("; "));
  }
  const stops = stats.stop_groups ?? [...(stats.unfinished ?? []), ...(stats.waiting ?? [])];
  byId("stopped").hidden = !stops.length;
  byId("stop-verdict").hidden = !stats.stop_verdict;
  add(byId("stop-verdict"), "strong", stats.stop_verdict ?? "");
  for (const stop of stops) add(byId("stops"), "li", stop.message);
  if (stops.length >= data.max_rows) add(byId("stops"), "li", "This list ends here; stats --json has all.");
}

/** @param {Data} data @param {Follow} follow */
function showAdvice({ stats, subjects }, follow) {
  stats.findings.forEach((finding, i) => {
    const item = add(byId("advice"), "li");
    // A message begins with its subject.
    const end = Math.max(0, finding.message.indexOf(": "));
    addLink(item, finding.message.slice(0, end), subjects.findings[i], follow);
    item.append(finding.message.slice(end));
    if (finding.source) add(item, "code", finding.source);
  });
  stats.gains.forEach((gain, i) => {
    if (gain.gain_ns <= stats.span_ns / 200) return;
    const item = add(byId("gains"), "li");
    addLink(item, subjects.gains[i]?.name ?? gain.name, subjects.gains[i], follow);
    item.append(`: ${duration(gain.gain_ns)} (${percent(gain.gain_ns / stats.span_ns)})`);
  });
}

/** @param {Data} data @param {Follow} follow */
export function showFindings(data, follow) {
  const stats = data.stats;
  document.title = byId("title").textContent = data.path;
  const processes = processNoun(data) === "rank" ? counted(data.process_count, "rank")
    : `${count(data.process_count)} process${data.process_count === 1 ? "" : "es"}`;
  const size = data.is_plain ? `${processes} · ${counted(stats.pthreads ?? 0, "pthread")}`
    : `${data.process_count > 1 ? `${processes} · ` : ""}${counted(stats.tasks, "task")} · depth ${count(stats.depth)}`;
  byId("subtitle").textContent = `${stats.producer} · ${size}${stats.part ? ` · only ${stats.part}` : ""}`;
  for (const note of stats.notes) add(byId("notes"), "li", note);
  if (stats.samples_only) return;
  showFigures(stats);
  showThreadTime(data);
  showTrouble(data);
  showAdvice(data, follow);
}
