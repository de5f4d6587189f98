// The graph's section under `otter-graph explore`: it feeds the pane with sheets from the server.
/** @import {Data, Goal, Place, Query, Sheet, Terms} from "./types.js" */
import { showCode } from "./code.js";
import { firstLevel, listenToControls, showLevelButtons, showNote } from "./controls.js";
import { byId } from "./dom.js";
import { Finder } from "./finder.js";
import { showExplorerDetails, showExplorerHelp } from "./opening.js";
import { nodeAt, Pane } from "./pane.js";
import { addressOf, placeAfter, presentPlace, replacePlace, showTrail } from "./places.js";
import { searchQuery } from "./queries.js";
import { Channel } from "./server.js";

export class Explorer {
  /** @param {Data} data @param {(rows: number[]) => void} markRows of the chosen node's constructs */
  constructor(data, markRows) {
    this.data = data;
    this.markRows = markRows;
    /** @type {Sheet | null} what the pane shows */
    this.sheet = null;
    /** @type {Place} of that sheet */
    this.place = { level: firstLevel(data.levels).name, steps: "", node: -1 };
    this.isLoading = false;
    this.sheets = new Channel((message) => this.showFailure(message));
    this.goals = new Channel(showNote);
    this.code = new Channel(showNote);
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.finder = new Finder(this.pane, () => this.sheetTerms());
    this.press = showLevelButtons(data.levels, (level) => this.go({ level: level.name, steps: "", node: -1 }));
    byId("way").hidden = false;
    byId("search").placeholder = "task 7, file.c:40, rank 2";
    this.listen();
    this.followAddress();
  }

  listen() {
    listenToControls(this.pane, (text) => this.finder.lookFor(text ? searchQuery(this.data.stats, text) : null),
      async (by) => this.reach(await this.finder.next(by)));
    this.pane.frame.addEventListener("dblclick", (event) => {
      this.open(nodeAt(/** @type {Element} */ (event.target)), event.shiftKey);
    });
    this.pane.frame.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.open(this.pane.chosen, event.shiftKey);
    });
    addEventListener("popstate", () => this.followAddress());
  }

  sheetTerms() {
    return { level: this.place.level, steps: this.place.steps };
  }

  /** @param {boolean} isLoading */
  setLoading(isLoading) {
    this.isLoading = isLoading;
    this.pane.frame.setAttribute("aria-busy", `${isLoading}`);
    if (isLoading) byId("status").value = "Drawing…";
    else byId("status").value = this.sheet?.is_part ? "Edges to the rest of the run are left out." : "";
  }

  /** The address goes back to what is shown. @param {string} message */
  showFailure(message) {
    if (this.sheet) replacePlace(this.place);
    this.setLoading(false);
    showNote(message);
  }

  followAddress() {
    this.load(presentPlace(firstLevel(this.data.levels).name), false);
  }

  /** @param {Place} place */
  go(place) {
    const isElsewhere = !this.sheet || place.level !== this.place.level || place.steps !== this.place.steps;
    return this.load(place, isElsewhere);
  }

  /** @param {Place} place @param {boolean} entersHistory */
  async load(place, entersHistory) {
    this.setLoading(true);
    const sheet = await this.sheets.ask("sheet", { level: place.level, steps: place.steps });
    if (!sheet) return;
    if (entersHistory) history.pushState(null, "", addressOf(place));
    this.sheet = sheet;
    this.place = place;
    // Its answer would speak of the nodes of the last sheet.
    this.goals.drop();
    this.press(place.level);
    showTrail(sheet, place, (other) => this.go(other));
    showNote(sheet.note);
    this.showSheet(sheet, sheet.nodes[place.node] ? place.node : sheet.focus ?? -1);
    this.finder.mark();
  }

  /** @param {Sheet} sheet @param {number} chosen */
  showSheet(sheet, chosen) {
    const pane = this.pane;
    if (sheet.handles.some((handle) => "site" in handle)) pane.frame.parentElement?.classList.add("has-code");
    pane.show(sheet);
    const newShapes = sheet.handles.flatMap((handle, id) => (handle.is_new && pane.nodeShape(id)) || []);
    for (const shape of newShapes) shape.classList.add("new");
    this.setLoading(false);
    if (pane.camera?.isLegible()) pane.choose(chosen);
    else if (chosen >= 0) pane.goTo(chosen);
    else if (newShapes.length) pane.camera?.centreOn(newShapes);
  }

  /** @param {number} id @param {number} before @param {number} after */
  async showChoice(id, before, after) {
    const sheet = this.sheet;
    this.code.drop();
    this.markRows(sheet?.contents[id]?.rows ?? []);
    // While a sheet is on its way, the address may be that one's already.
    if (sheet && !this.isLoading) {
      this.place = { ...this.place, node: id };
      replacePlace(this.place);
    }
    if (!sheet?.nodes[id]) {
      showExplorerHelp();
      return;
    }
    const holder = showExplorerDetails(this.data, sheet, id, before, after, {
      open: (onOwnPage) => this.open(id, onOwnPage),
      goToOrigin: async () => this.reach((await this.goals.ask("origin", { ...this.sheetTerms(), node: id }))?.goal),
    });
    const site = sheet.handles[id].site;
    const code = site === undefined ? null : await this.code.ask("code", { site });
    if (code) showCode(holder, code);
  }

  /** @param {number} id @param {boolean} onOwnPage */
  open(id, onOwnPage) {
    if (!this.sheet?.handles[id]?.opens) return;
    this.pane.frame.focus({ preventScroll: true });
    this.go(placeAfter(this.place, `${onOwnPage ? "n" : "i"}${id}`));
  }

  /** @param {Goal | undefined} goal */
  async reach(goal) {
    if (!goal) return;
    this.pane.frame.scrollIntoView({ block: "nearest" });
    if ("steps" in goal) {
      await this.go({ level: this.place.level, steps: goal.steps, node: -1 });
      return;
    }
    // An earlier match may still have its sheet on the way.
    this.sheets.drop();
    this.setLoading(false);
    this.pane.goTo(goal.node);
  }

  /** @param {Query | null} query to mark, in place of the last search */
  comeIntoSight(query) {
    byId("search").value = "";
    this.finder.lookFor(query);
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
  }

  /** Marks what holds it, and goes to the heaviest match. @param {Query} query */
  async goTo(query) {
    this.comeIntoSight(query);
    await this.reach(await this.finder.next(1));
  }

  /** Goes to what a thread runs at a time. Returns false if it is idle.
   * @param {Terms} terms its row, and a short window */
  async goToRunning(terms) {
    const answer = await this.goals.ask("running", { ...this.sheetTerms(), ...terms });
    if (answer && !answer.goal) return false;
    this.comeIntoSight(null);
    await this.reach(answer?.goal);
    return true;
  }
}
