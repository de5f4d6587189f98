// The graph's section under `otter-graph explore`: it feeds the pane with scenes from the server.
/** @import {Address, Data, Goal, Level, Query, Scene, Terms} from "./types.js" */
import { showCode } from "./code.js";
import { firstLevel, listenToControls, showLevelButtons, showNote } from "./controls.js";
import { byId } from "./dom.js";
import { Finder } from "./finder.js";
import { showExplorerDetails, showExplorerHelp } from "./opening.js";
import { nodeAt, Pane } from "./pane.js";
import { hashOf, addressAfter, currentAddress, replaceAddress, showTrail } from "./address.js";
import { searchQuery } from "./queries.js";
import { Channel } from "./server.js";

export class Explorer {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.onChoice = onChoice;
    /** @type {Scene | null} what the pane shows */
    this.scene = null;
    /** @type {Address} of that scene */
    this.address = { level: firstLevel(data.levels).name, steps: "", node: -1 };
    this.isLoading = false;
    this.scenes = new Channel((message) => this.showFailure(message));
    this.goals = new Channel(showNote);
    this.code = new Channel(showNote);
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.finder = new Finder(this.pane, () => this.sceneTerms());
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

  sceneTerms() {
    return { level: this.address.level, steps: this.address.steps };
  }

  /** @param {boolean} isLoading */
  setLoading(isLoading) {
    this.isLoading = isLoading;
    this.pane.frame.setAttribute("aria-busy", `${isLoading}`);
    if (isLoading) byId("status").value = "Drawing…";
    else byId("status").value = this.scene?.is_part ? "Edges to the rest of the run are left out." : "";
  }

  /** Reports a failure, and resets the address to the scene that is shown. @param {string} message */
  showFailure(message) {
    if (this.scene) replaceAddress(this.address);
    this.setLoading(false);
    showNote(message);
  }

  followAddress() {
    this.load(currentAddress(firstLevel(this.data.levels).name), false);
  }

  /** @param {Address} address */
  go(address) {
    const isElsewhere = !this.scene || address.level !== this.address.level || address.steps !== this.address.steps;
    return this.load(address, isElsewhere);
  }

  /** @param {Address} address @param {boolean} entersHistory */
  async load(address, entersHistory) {
    this.setLoading(true);
    const scene = await this.scenes.ask("sheet", { level: address.level, steps: address.steps });
    if (!scene) return;
    if (entersHistory) history.pushState(null, "", hashOf(address));
    this.scene = scene;
    this.address = address;
    // A pending answer would refer to the nodes of the previous scene.
    this.goals.drop();
    this.press(address.level);
    showTrail(scene, address, (other) => this.go(other));
    showNote(scene.note);
    this.showScene(scene, scene.nodes[address.node] ? address.node : scene.focus ?? -1);
    this.finder.mark();
  }

  /** @param {Scene} scene @param {number} chosen */
  showScene(scene, chosen) {
    const pane = this.pane;
    if (scene.handles.some((handle) => "site" in handle)) pane.frame.parentElement?.classList.add("has-code");
    pane.show(scene);
    const newShapes = scene.handles.flatMap((handle, id) => (handle.is_new && pane.nodeShape(id)) || []);
    for (const shape of newShapes) shape.classList.add("new");
    this.setLoading(false);
    if (pane.camera?.isLegible()) pane.choose(chosen);
    else if (chosen >= 0) pane.goTo(chosen);
    else if (newShapes.length) pane.camera?.centreOn(newShapes);
  }

  /** @param {number} id @param {number} before @param {number} after */
  async showChoice(id, before, after) {
    const scene = this.scene;
    this.code.drop();
    // While the next scene loads, the browser may show its address already.
    if (scene && !this.isLoading) {
      this.address = { ...this.address, node: id };
      replaceAddress(this.address);
    }
    if (!scene?.nodes[id]) {
      showExplorerHelp();
      if (scene) this.onChoice(scene, -1);
      return;
    }
    const holder = showExplorerDetails(this.data, scene, id, before, after, {
      open: (onOwnPage) => this.open(id, onOwnPage),
      goToOrigin: async () => this.reach((await this.goals.ask("origin", { ...this.sceneTerms(), node: id }))?.goal),
    });
    this.onChoice(scene, id);
    const site = scene.handles[id].site;
    const code = site === undefined ? null : await this.code.ask("code", { site });
    if (code) showCode(holder, code);
  }

  /** @param {number} id @param {boolean} onOwnPage */
  open(id, onOwnPage) {
    if (!this.scene?.handles[id]?.opens) return;
    this.pane.frame.focus({ preventScroll: true });
    this.go(addressAfter(this.address, `${onOwnPage ? "n" : "i"}${id}`));
  }

  /** @param {Goal | undefined} goal */
  async reach(goal) {
    if (!goal) return;
    this.pane.frame.scrollIntoView({ block: "nearest" });
    if ("steps" in goal) {
      await this.go({ level: this.address.level, steps: goal.steps, node: -1 });
      return;
    }
    // The scene of an earlier match may still be loading.
    this.scenes.drop();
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

  /** Marks the nodes that contain a match, and goes to the heaviest match. @param {Query} query */
  async goTo(query) {
    this.comeIntoSight(query);
    await this.reach(await this.finder.next(1));
  }

  /** Goes to what a thread runs at a time. Returns false if it is idle.
   * @param {Terms} terms its row, and a short window */
  async goToRunning(terms) {
    const answer = await this.goals.ask("running", { ...this.sceneTerms(), ...terms });
    if (answer && !answer.goal) return false;
    this.comeIntoSight(null);
    await this.reach(answer?.goal);
    return true;
  }
}
