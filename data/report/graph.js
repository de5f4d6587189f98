// The graph's section: it feeds the pane with the report's pictures, and searches those.
/** @import {Data, Level, Query, Relations, Subject} from "./types.js" */
import { firstLevel, listenToControls, showLevelButtons, showNote } from "./controls.js";
import { commandFor, showDetails, showHelp } from "./details.js";
import { add, byId } from "./dom.js";
import { History } from "./history.js";
import { Pane } from "./pane.js";
import { bestLevel, nodesHolding, searchQuery } from "./queries.js";
import { count } from "./words.js";

export class GraphSection {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.onChoice = onChoice;
    this.level = firstLevel(data);
    /** @type {Query | null} what is marked */
    this.query = null;
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.history = new History(() => this.snapshot(), (snapshot) => snapshot && this.restore(snapshot));
    this.press = showLevelButtons(data.levels, (level) => {
      if (level !== this.level) this.history.push();
      this.showLevel(level);
    });
    listenToControls(this.pane, (text) => this.mark(text ? searchQuery(data, text) : null), (by) => this.goToMatch(by));
    this.showLevel(this.level);
  }

  snapshot() {
    const { level, query, pane } = this;
    return { level, query, text: byId("search").value, chosen: pane.chosen, view: pane.camera?.view() };
  }

  /** @param {ReturnType<GraphSection["snapshot"]>} snapshot */
  restore({ level, query, text, chosen, view }) {
    byId("search").value = text;
    this.query = query;
    this.showLevel(level);
    this.pane.choose(chosen);
    if (view) this.pane.camera?.look(...view);
  }

  /** @param {number} id @param {Relations} relations */
  showChoice(id, relations) {
    const node = this.level.nodes[id];
    byId("status").value = "";
    if (node) {
      showDetails(this.data, this.level, node, relations, commandFor(this.data, node), (other) => {
        this.history.push();
        this.pane.goTo(other);
      });
    } else {
      showHelp();
    }
    this.onChoice(this.level, id);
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
    byId("trail").replaceChildren();
    if (this.data.closeups.includes(level)) add(byId("trail"), "strong", level.name);
    showNote(level.note);
    this.pane.show(level);
    this.mark(this.query);
  }

  /** Stays on this level if no other is better. @param {Query} query */
  levelFor(query) {
    return bestLevel([this.level, ...this.data.levels, ...this.data.closeups], query) ?? this.level;
  }

  /** @param {Query | null} query */
  mark(query) {
    this.query = query;
    const found = query ? nodesHolding(this.level, query) : [];
    this.pane.mark(found.map((node) => node.id));
    let text = query ? `${count(found.length)} found` : "";
    const other = query && !found.length ? this.levelFor(query) : this.level;
    if (other !== this.level) text = `None here; Enter looks in ${other.name}`;
    else if (!found.length && query?.needsServer) text = "None is drawn; otter-graph explore finds folded tasks too";
    byId("matches").value = text;
  }

  /** Goes to the first picture that shows the subject or, if none does, to the closest that holds it.
   * @param {Subject} subject @param {Query | null} query to mark */
  follow(subject, query) {
    const { levels, closeups } = this.data;
    const drawn = [...levels, ...closeups].filter((level) => level.svg && level.landings[subject.id]);
    /** @param {Level} level */
    const holderIn = (level) => level.nodes[level.landings[subject.id]?.[0] ?? 0];
    const all = [this.level, firstLevel(this.data), ...drawn]
      .filter((level) => drawn.includes(level) && level.landings[subject.id]?.[1]);
    // The group of a region shows its loop, but the loop's own node does so better.
    const showing = all.find((level) => holderIn(level).kind !== "group") ?? all[0];
    const level = showing ?? drawn.sort((a, b) => holderIn(a).work_ns - holderIn(b).work_ns)[0];
    this.history.push();
    byId("search").value = "";
    // A rank that is shown has a frame, which says more than marks on all its nodes.
    this.query = showing && subject.process !== undefined ? null : query;
    this.showLevel(level ?? this.level);
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
    if (level) this.pane.goTo(holderIn(level).id);
    if (showing) return;
    byId("status").value = `No picture here shows that by itself${level ? ", so this is the node that holds it" : ""}. ` +
      "otter-graph explore reaches every node.";
  }
}
