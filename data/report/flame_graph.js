// Draws one flame graph, with its root at the top, and moves about it by pointer and keys.
/** @import {Box} from "./types.js" */
import { add } from "./dom.js";
import { listenToPointer } from "./readout.js";
import { counted, duration, shortFunction } from "./words.js";

const ROW_PIXELS = 20;
/** Of the width. Narrower callees are drawn as one box. */
const MIN_WIDTH = 0.001;

/** A function has the same colour wherever it appears. @param {string} name */
function colourOf(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return `hsl(${14 + hash % 37} 88% ${68 + hash % 11}%)`;
}

/** @param {number} share */
export const finePercent = (share) => `${Number((share * 100).toPrecision(share < 0.1 ? 2 : 3))}%`;

export class FlameGraph {
  /** @param {HTMLElement} frame @param {HTMLOutputElement | HTMLInputElement} status tells of the current box */
  constructor(frame, status) {
    this.frame = frame;
    this.status = status;
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Box | undefined} the box that fills the width */
    this.zoomed = undefined;
    /** @type {Box | undefined} where the keys are */
    this.current = undefined;
    /** @type {(box: Box) => boolean} */
    this.matches = () => false;
    /** @type {Map<Element, Box>} those that are drawn */
    this.drawn = new Map();
    /** @param {Event} event */
    const boxAt = (event) => this.drawn.get(/** @type {Element} */ (event.target));
    frame.onclick = (event) => {
      const box = boxAt(event);
      this.zoomTo(box?.isBundle ? box.caller : box);
    };
    frame.onkeydown = (event) => this.takeKey(event);
    listenToPointer(frame, (event) => this.describe(boxAt(event)));
  }

  /** @param {Box[]} boxes may be empty */
  show(boxes) {
    this.boxes = boxes;
    this.zoomed = this.current = boxes[0];
    this.draw();
  }

  /** @param {(box: Box) => boolean} matches */
  mark(matches) {
    this.matches = matches;
    this.draw();
  }

  /** @param {Box | undefined} box */
  describe(box) {
    if (!box) return "";
    const time = `${duration(box.total)}, ${finePercent(box.total / this.boxes[0].total)}`;
    if (box.isLeftOut) return `Calls that the page has no room for\n${time}`;
    return `${box.name}\n${time}${box.caller && !box.isBundle ? `; its own time is ${duration(box.own)}` : ""}`;
  }

  /** @param {Box} box @param {Box} zoomed */
  drawBox(box, zoomed) {
    const isAbove = box.depth < zoomed.depth;
    const shape = /** @type {HTMLElement} */ (add(this.frame, "div", shortFunction(box.name)));
    Object.assign(shape.style, {
      top: `${box.depth * ROW_PIXELS}px`,
      left: isAbove ? "0" : `${100 * (box.start - zoomed.start) / zoomed.total}%`,
      width: isAbove ? "100%" : `${100 * box.total / zoomed.total}%`,
    });
    if (box.caller && !box.isLeftOut && !box.isBundle) shape.style.setProperty("--colour", colourOf(box.name));
    shape.classList.toggle("above", isAbove);
    shape.classList.toggle("left-out", box.isLeftOut);
    shape.classList.toggle("match", !box.isBundle && this.matches(box));
    this.drawn.set(shape, box);
  }

  draw() {
    const zoomed = this.zoomed;
    // An emptied frame would forget how far it is scrolled.
    const scrolled = this.frame.scrollTop;
    this.frame.replaceChildren();
    this.drawn.clear();
    if (zoomed) {
      for (let box = zoomed.caller; box; box = box.caller) this.drawBox(box, zoomed);
      const wide = [zoomed];
      for (const box of wide) {
        this.drawBox(box, zoomed);
        const least = zoomed.total * MIN_WIDTH;
        wide.push(...box.callees.filter((callee) => callee.total >= least));
        const narrow = box.callees.filter((callee) => callee.total < least);
        const total = narrow.reduce((sum, callee) => sum + callee.total, 0);
        // A gap would read as the caller's own time.
        const name = counted(narrow.length, "narrow call");
        if (total >= least) this.drawBox({ ...narrow[0], name, total, isLeftOut: false, isBundle: true }, zoomed);
      }
    }
    // The height is that of the whole graph, so that a zoom does not move the page.
    const depth = this.boxes.reduce((most, box) => Math.max(most, box.depth + 1), 0);
    this.frame.style.height = `${depth * ROW_PIXELS}px`;
    this.frame.scrollTop = scrolled;
    this.markCurrent();
  }

  /** Returns the current box's element. */
  markCurrent() {
    this.status.value = this.describe(this.current).replace("\n", ": ");
    for (const [shape, box] of this.drawn) shape.classList.toggle("current", box === this.current);
    return this.frame.querySelector(".current");
  }

  /** @param {Box | null | undefined} box */
  zoomTo(box) {
    if (!box) return;
    this.zoomed = this.current = box;
    this.draw();
  }

  /** Zooms only if the box is not drawn. @param {Box | null | undefined} box */
  goTo(box) {
    if (!box) return;
    this.current = box;
    if (![...this.drawn.values()].includes(box)) this.zoomTo(box);
    this.markCurrent()?.scrollIntoView({ block: "nearest" });
  }

  /** Zooms to the next or the previous match, from the widest down. @param {1 | -1} by */
  goToMatch(by) {
    const found = this.boxes.filter(this.matches).sort((a, b) => b.total - a.total);
    let at = found.findIndex((box) => box === this.zoomed);
    if (at < 0 && by < 0) at = 0;
    this.zoomTo(found[(at + by + found.length) % found.length]);
    this.goTo(this.current);
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const current = this.current;
    if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
    const row = this.boxes.filter((box) => box.depth === current.depth).sort((a, b) => a.start - b.start);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.goTo(current.caller), ArrowDown: () => this.goTo(current.callees[0]),
      ArrowLeft: () => this.goTo(row[row.indexOf(current) - 1]),
      ArrowRight: () => this.goTo(row[row.indexOf(current) + 1]),
      Enter: () => this.zoomTo(current), 0: () => this.zoomTo(this.boxes[0]),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}
