// The graph's section under `otter-graph explore`: it feeds the pane with scenes from the server.
/** @import {Address, Data, Goal, Level, Query, Relations, Scene, Subject, Terms, View} from "./types.js" */
import { showCode } from "./code.js";
import { firstLevel, listenToControls, showLevelButtons, showNote } from "./controls.js";
import { byId } from "./dom.js";
import { Finder } from "./finder.js";
import { History } from "./history.js";
import { showExplorerDetails, showExplorerHelp } from "./opening.js";
import { nodeAt, Pane } from "./pane.js";
import { addressAfter, currentAddress, isSameScene, replaceAddress, showTrail } from "./address.js";
import { searchQuery } from "./queries.js";
import { addNeighboursOutside } from "./relations.js";
import { Channel } from "./server.js";

/** @typedef {{address: Address, view?: View}} Snapshot */

export class Explorer {
  /** @param {Data} data @param {(level: Level, id: number) => void} onChoice is told the chosen node, or -1 */
  constructor(data, onChoice) {
    this.data = data;
    this.onChoice = onChoice;
    /** @type {Scene | null} what the pane shows */
    this.scene = null;
    /** @type {Address} of that scene */
    this.address = { level: firstLevel(data).name, steps: "", node: -1 };
    this.isLoading = this.hasFailed = this.usesKeys = false;
    this.scenes = new Channel((message) => this.showFailure(message));
    this.goals = new Channel(showNote);
    this.panel = new Channel(showNote);
    /** @type {number | undefined} the line of the link that is being followed, which its node then shows */
    this.wantedSite = undefined;
    /** @type {History<Snapshot>} */
    this.history = new History(() => ({ address: this.address, view: this.pane.camera?.view() }),
      (snapshot) => this.followAddress(snapshot));
    this.pane = new Pane(byId("graph"), (...choice) => this.showChoice(...choice));
    this.finder = new Finder(this.pane, () => this.sceneTerms());
    this.press = showLevelButtons(data.levels, (level) => this.go({ level: level.name, steps: "", node: -1 }));
    byId("search").placeholder = "task 7, file.c:40, rank 2";
    this.listen();
    this.followAddress();
  }

  listen() {
    listenToControls(this.pane, (text) => this.finder.lookFor(text ? searchQuery(this.data, text) : null),
      async (by) => this.jumpTo(await this.finder.next(by)));
    addEventListener("keydown", () => { this.usesKeys = true; }, { capture: true });
    addEventListener("pointerdown", () => { this.usesKeys = false; }, { capture: true });
    this.pane.frame.addEventListener("dblclick", (event) => {
      this.open(nodeAt(/** @type {Element} */ (event.target)), event.shiftKey);
    });
    this.pane.frame.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.open(this.pane.chosen, event.shiftKey);
    });
  }

  sceneTerms() {
    return { level: this.address.level, steps: this.address.steps };
  }

  /** @param {boolean} isLoading */
  setLoading(isLoading) {
    this.isLoading = isLoading;
    this.pane.frame.setAttribute("aria-busy", `${isLoading}`);
    // The last row of `reach` is for what the scene leaves out.
    const isPart = (this.scene?.reach?.[this.scene.nodes.length] ?? "0") !== "0";
    if (isLoading) byId("status").value = "Drawing…";
    else byId("status").value = isPart ? "Edges to the rest of the run are left out; a node lists its own." : "";
  }

  /** Reports a failure, and resets the address to the scene that is shown, or else to the first.
   * @param {string} message */
  async showFailure(message) {
    replaceAddress(this.address);
    this.setLoading(false);
    if (!this.scene && !this.hasFailed) {
      this.hasFailed = true;
      await this.load(this.address);
    }
    showNote(message);
  }

  /** @param {Snapshot} [snapshot] of the last visit to this entry of the history */
  async followAddress(snapshot) {
    const address = currentAddress(firstLevel(this.data).name);
    if (await this.load(address) && snapshot?.view && isSameScene(snapshot.address, address)) {
      this.pane.camera?.look(...snapshot.view);
    }
  }

  /** @param {Address} address */
  go(address) {
    return this.load(address, !this.scene || !isSameScene(address, this.address));
  }

  /** Returns whether the scene is shown. @param {Address} address */
  async load(address, entersHistory = false) {
    this.setLoading(true);
    const scene = await this.scenes.ask("sheet", { level: address.level, steps: address.steps });
    if (!scene) return false;
    if (entersHistory) this.history.push();
    this.scene = scene;
    this.address = address;
    // A pending answer would refer to the nodes of the previous scene.
    this.goals.drop();
    this.press(address.level);
    showTrail(scene, address, (other) => this.go(other));
    showNote(scene.note);
    this.showScene(scene, scene.nodes[address.node] ? address.node : scene.focus ?? -1);
    this.finder.mark();
    return true;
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
    else {
      pane.choose(-1);
      if (newShapes.length) pane.camera?.centreOn(newShapes);
    }
  }

  /** @param {number} id @param {Relations} relations */
  async showChoice(id, relations) {
    const scene = this.scene;
    this.panel.drop();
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
    const parts = showExplorerDetails(this.data, scene, id, relations, {
      open: (onOwnPage) => this.open(id, onOwnPage),
      goToOrigin: async () => this.jumpTo(await this.locate("origin", { node: id })),
      goTo: (node) => this.jumpTo({ node }),
    });
    this.onChoice(scene, id);
    const site = this.wantedSite ?? scene.handles[id].site;
    if (site !== undefined) {
      const code = await this.panel.ask("code", { site });
      if (!code) return;
      showCode(parts.code, code);
    }
    if (relations.hasBeforeOutside || relations.hasAfterOutside) this.listNeighboursOutside(id, parts);
  }

  /** @param {number} node @param {{before: Element, after: Element}} lists */
  async listNeighboursOutside(node, lists) {
    const outside = await this.panel.ask("neighbours", { ...this.sceneTerms(), node });
    if (!outside) return;
    /** @param {number} member */
    const goTo = async (member) => this.jumpTo(await this.locate("member", { member }));
    addNeighboursOutside(lists.before, outside.before, goTo);
    addNeighboursOutside(lists.after, outside.after, goTo);
  }

  /** @param {number} id @param {boolean} onOwnPage */
  async open(id, onOwnPage) {
    if (!this.scene?.handles[id]?.opens) return;
    this.pane.frame.focus({ preventScroll: true });
    if (!await this.go(addressAfter(this.address, `${onOwnPage ? "n" : "i"}${id}`)) || !this.usesKeys) return;
    // The keys go on from the heaviest of what has come out.
    const { nodes, handles, is_in_place } = this.scene;
    const [heaviest] = nodes.filter((node) => !is_in_place || handles[node.id].is_new)
      .sort((a, b) => b.work_ns - a.work_ns);
    this.pane.goTo(heaviest.id);
  }

  /** @param {"origin" | "member"} path @param {Terms} terms */
  async locate(path, terms) {
    const answer = await this.goals.ask(path, { ...this.sceneTerms(), ...terms });
    if (answer && !answer.goal) showNote("That lies outside the part of the run that is explored.");
    return answer?.goal;
  }

  /** Makes an entry for Back, and goes to the goal. @param {Goal | undefined} goal */
  jumpTo(goal) {
    if (goal) this.history.push();
    return this.reach(goal);
  }

  /** @param {Goal | undefined} goal */
  async reach(goal) {
    if (!goal) return;
    this.pane.frame.scrollIntoView({ block: "nearest" });
    if ("steps" in goal) {
      await this.load({ level: this.address.level, steps: goal.steps, node: -1 });
      return;
    }
    // The scene of an earlier match may still be loading.
    this.scenes.drop();
    this.setLoading(false);
    this.pane.goTo(goal.node);
  }

  /** Makes an entry for Back. @param {Query | null} query to mark, in place of the last search */
  comeIntoSight(query) {
    this.history.push();
    byId("search").value = "";
    this.finder.lookFor(query);
    byId("graph-section").scrollIntoView();
    this.pane.frame.focus({ preventScroll: true });
  }

  /** @param {Subject} subject @param {Query | null} query to mark */
  async follow({ member, process, site }, query) {
    this.comeIntoSight(process === undefined ? query : null);
    const goal = process === undefined ? await this.locate("member", { member }) : { steps: `p${process}` };
    this.wantedSite = site;
    await this.reach(goal);
    this.wantedSite = undefined;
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
