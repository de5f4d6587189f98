// The explorer's search, which the server carries out in the whole run.
/** @import {Pane} from "./pane.js" */
/** @import {Goal, Query, Terms} from "./types.js" */
import { showNote } from "./controls.js";
import { byId } from "./dom.js";
import { Channel } from "./server.js";
import { count } from "./words.js";

export class Finder {
  /** @param {Pane} pane @param {() => Terms} scene names the one that the pane shows */
  constructor(pane, scene) {
    this.pane = pane;
    this.scene = scene;
    // Two channels, so that marking a new scene does not cancel a press of Enter.
    this.marking = new Channel(showNote);
    this.going = new Channel(showNote);
    /** @type {Query | null} */
    this.query = null;
    this.count = 0;
    /** The index of the match that was visited last, from the heaviest down; or -1. */
    this.nth = -1;
  }

  /** @param {Query | null} query */
  lookFor(query) {
    this.query = query;
    this.count = 0;
    this.nth = -1;
    this.going.drop();
    this.mark();
  }

  /** Marks the nodes that hold a match. */
  async mark() {
    if (!this.query) {
      this.marking.drop();
      this.pane.mark([]);
      byId("matches").value = "";
      return;
    }
    const found = await this.marking.ask("search", { ...this.scene(), ...this.query.terms });
    if (!found) return;
    this.count = found.count;
    this.pane.mark(found.nodes);
    this.showCount();
  }

  showCount() {
    const all = count(this.count);
    byId("matches").value = this.nth < 0 || !this.count ? `${all} found` : `${count(this.nth + 1)} of ${all}`;
  }

  /** Where the next match is. @param {1 | -1} by @returns {Promise<Goal | undefined>} */
  async next(by) {
    if (!this.query) return undefined;
    if (this.nth < 0) this.nth = by > 0 ? 0 : Math.max(0, this.count - 1);
    else if (this.count) this.nth = (this.nth + by + this.count) % this.count;
    return this.locate({ ...this.query.terms, nth: this.nth });
  }

  /** @param {Terms} terms @returns {Promise<Goal | undefined>} */
  async locate(terms) {
    const scene = this.scene();
    const found = await this.going.ask("search", { ...scene, ...terms });
    if (!found) return undefined;
    // If the scene has changed meanwhile, the answer refers to the old scene's nodes.
    if (scene.level !== this.scene().level || scene.steps !== this.scene().steps) return this.locate(terms);
    this.count = found.count;
    if (!found.count) this.nth = -1;
    this.showCount();
    return found.goal;
  }
}
