// Shows one picture, with a chosen node and marked ones. It knows nothing of where pictures come from.
/** @import {Link, Picture, Relations} from "./types.js" */
import { Camera } from "./camera.js";
import { listenToGestures } from "./gestures.js";
import { relationsOf } from "./paths.js";

/** The node that an element belongs to, or -1. @param {Element} element */
export const nodeAt = (element) => Number(element.closest("[data-node]")?.getAttribute("data-node") ?? -1);

export class Pane {
  /**
   * @param {HTMLElement} frame
   * @param {(id: number, relations: Relations) => void} onChoice is told the chosen node, or -1
   */
  constructor(frame, onChoice) {
    this.frame = frame;
    this.onChoice = onChoice;
    /** @type {Picture} */
    this.picture = { svg: null, nodes: [], links: [] };
    /** @type {Camera | null} */
    this.camera = null;
    /** @type {Map<string, Element>} by Graphviz's name for a node or an edge */
    this.shapes = new Map();
    this.chosen = -1;
    /** @type {number[]} */
    this.marked = [];
    listenToGestures(frame, (...how) => this.camera?.move(...how),
      (target) => this.choose(nodeAt(target)));
    /** @type {(() => void) | undefined} */
    let restore;
    addEventListener("beforeprint", () => { restore = this.camera?.showWhole(); });
    addEventListener("afterprint", () => restore?.());
  }

  /** @param {number} id */
  nodeShape(id) {
    return this.shapes.get(`n${id}`);
  }

  /** @param {Link} link */
  linkShape(link) {
    return this.shapes.get(`n${link.source}->n${link.target}`);
  }

  /** @param {Picture} picture */
  show(picture) {
    this.picture = picture;
    this.frame.replaceChildren(picture.svg
      ? new DOMParser().parseFromString(picture.svg, "image/svg+xml").documentElement
      : "Graphviz could not lay this out.");
    const svg = this.frame.querySelector("svg");
    this.camera = svg && new Camera(this.frame, svg);
    this.shapes.clear();
    for (const title of this.frame.querySelectorAll("title")) {
      this.shapes.set(title.textContent ?? "", /** @type {Element} */ (title.parentNode));
      title.remove();
    }
    for (const node of picture.nodes) {
      this.nodeShape(node.id)?.classList.toggle("critical", node.critical);
      this.nodeShape(node.id)?.setAttribute("data-node", `${node.id}`);
    }
    for (const link of picture.links) this.linkShape(link)?.classList.toggle("critical", link.critical);
    this.camera?.fit();
    this.mark([]);
    this.choose(-1);
  }

  /** @param {number} id -1 for none */
  choose(id) {
    const relations = relationsOf(this.picture, id);
    const { before, after } = relations;
    this.chosen = id;
    for (const node of this.picture.nodes) {
      const classes = this.nodeShape(node.id)?.classList;
      classes?.toggle("chosen", node.id === id);
      classes?.toggle("before", before.has(node.id));
      classes?.toggle("after", after.has(node.id));
      classes?.toggle("dimmed", id >= 0 && node.id !== id && !before.has(node.id) && !after.has(node.id));
    }
    for (const link of this.picture.links) {
      const isOnPath = [before, after].some((side) =>
        [link.source, link.target].every((end) => end === id || side.has(end)));
      this.linkShape(link)?.classList.toggle("dimmed", id >= 0 && !isOnPath);
    }
    this.onChoice(id, relations);
  }

  /** @param {number[]} ids */
  mark(ids) {
    for (const id of this.marked) this.nodeShape(id)?.classList.remove("match");
    for (const id of ids) this.nodeShape(id)?.classList.add("match");
    this.marked = ids;
  }

  /** Chooses a node and brings it into view. @param {number} id */
  goTo(id) {
    const shape = this.nodeShape(id);
    this.choose(id);
    if (shape) this.camera?.centreOn([shape]);
  }

  /** Chooses the next or the previous of `ids`, and wraps around at the ends. @param {number[]} ids @param {1 | -1} by */
  step(ids, by) {
    if (!ids.length) return;
    let at = ids.indexOf(this.chosen);
    if (at < 0 && by < 0) at = 0;
    this.goTo(ids[(at + by + ids.length) % ids.length]);
  }
}
