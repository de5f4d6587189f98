// The graph's section: it feeds the pane with the report's levels, and searches those.
/** @import {Data, Level, Query} from "./types.js" */
import { firstLevel, listenToControls, showLevelButtons, showNote } from "./controls.js";
import { commandFor, showDetails, showHelp } from "./details.js";
import { byId } from "./dom.js";
import { Pane } from "./pane.js";
import { bestLevel, nodesHolding, searchQuery } from "./queries.js";
import { count } from "./words.js";

export class GraphSection {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.level = firstLevel(data.levels);
    /** @type {Query | null} what is marked */
    this.query = null;
    this.pane = new Pane(byId("graph"), (id, before, after) => {
      const node = this.level.nodes[id];
      if (node) showDetails(byId("details"), node, before, after, commandFor(data, node));
      else showHelp(byId("details"));
      onChoice(this.level, id);
    });
    this.press = showLevelButtons(data.levels, (level) => this.showLevel(level));
    listenToControls(this.pane, (text) => this.mark(text ? searchQuery(data.stats, text) : null),
      (by) => this.goToMatch(by));
    this.showLevel(this.level);
  }

  /** @param {1 | -1} by */
  goToMatch(by) {
    if (!this.query) return;
    if (!this.pane.marked.length) this.showLevel(this.levelFor(this.query));
    this.pane.step(this.pane.marked, by);
  }

  /** @param {Level} level */
  showLevel(level) {
    this.level = level;
    this.press(level.name);
    showNote(level.note);
    this.pane.show(level);
    this.mark(this.query);
  }

  /** Stays on this level if no other is better. @param {Query} query */
  levelFor(query) {
    return bestLevel([this.level, ...this.data.levels], query) ?? this.level;
  }

  /** @param {Query | null} query */
  mark(query) {
    this.query = query;
    const found = query ? nodesHolding(this.level, query) : [];
    this.pane.mark(found.map((node) => node.id));
    let text = query ? `${count(found.length)} found` : "";
    const other = query && !found.length ? this.levelFor(query) : this.level;
    if (other !== this.level) text = `None here; Enter looks in ${other.name}`;
    byId("matches").value = text;
  }

  /** Marks the nodes that contain a match, and goes to the heaviest that shows one best. @param {Query} query */
  goTo(query) {
    byId("search").value = "";
    this.query = query;
    this.showLevel(this.levelFor(query));
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
    const [best] = nodesHolding(this.level, query).sort(
      (a, b) => Number(query.isPlain(b)) - Number(query.isPlain(a)) || b.work_ns - a.work_ns);
    if (best) this.pane.goTo(best.id);
  }
}
