// Which part of a picture its frame shows.
/** @import {View} from "./types.js" */

/** In pixels for a point of the picture. */
const maxScale = 5;
/** In pixels. */
const margin = 10;

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The box around shapes, in screen coordinates. @param {Element[]} shapes */
function boxAround(shapes) {
  const boxes = shapes.map((shape) => shape.getBoundingClientRect());
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  return new DOMRect(left, top, Math.max(...boxes.map((box) => box.right)) - left,
    Math.max(...boxes.map((box) => box.bottom)) - top);
}

export class Camera {
  /** @param {HTMLElement} frame @param {SVGSVGElement} svg */
  constructor(frame, svg) {
    this.frame = frame;
    this.svg = svg;
    this.width = svg.viewBox.baseVal.width;
    this.height = svg.viewBox.baseVal.height;
  }

  /** A small graph is not blown up. */
  fit() {
    const width = Math.max(this.width, this.frame.clientWidth * 0.75);
    const height = Math.max(this.height, this.frame.clientHeight * 0.75);
    this.look((this.width - width) / 2, (this.height - height) / 2, width, height);
  }

  /** @returns {View} what `look` takes to return here */
  view() {
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    return [x, y, width, height];
  }

  /** Shows the whole picture, whatever the frame's size. Returns a function that restores the zoom. */
  showWhole() {
    const view = this.view();
    this.look(0, 0, this.width, this.height);
    return () => this.look(...view);
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  look(x, y, width, height) {
    this.svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  }

  /** Zooms about a point of the screen, then pans by pixels. The picture stays at least half as large as
   * fits, and in the middle of the frame.
   * @param {number} wanted factor @param {number} dx @param {number} dy @param {DOMPoint} [about] */
  move(wanted, dx, dy, about) {
    const toGraph = this.svg.getScreenCTM()?.inverse();
    if (!toGraph) return;
    const minScale = Math.min(1, this.frame.clientWidth / this.width, this.frame.clientHeight / this.height) / 2;
    const factor = clamp(wanted, Math.min(1, minScale * toGraph.a), Math.max(1, maxScale * toGraph.a));
    const box = this.svg.viewBox.baseVal;
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const fixed = about?.matrixTransform(toGraph) ?? middle;
    const x = clamp(fixed.x + (middle.x - fixed.x) / factor - dx * toGraph.a, 0, this.width);
    const y = clamp(fixed.y + (middle.y - fixed.y) / factor - dy * toGraph.a, 0, this.height);
    const [width, height] = [box.width / factor, box.height / factor];
    this.look(x - width / 2, y - height / 2, width, height);
  }

  /** Whether text is large enough to read. */
  isLegible() {
    return (this.svg.getScreenCTM()?.a ?? 1) >= 0.65;
  }

  /** Centres on shapes, and zooms in until their text can be read, if they still fit. @param {Element[]} shapes */
  centreOn(shapes) {
    const frame = this.frame.getBoundingClientRect();
    const small = boxAround(shapes);
    const room = 0.9 * Math.min(frame.width / small.width, frame.height / small.height);
    this.move(Math.max(1, Math.min(room, 0.9 / (this.svg.getScreenCTM()?.a ?? 1))), 0, 0);
    const box = boxAround(shapes);
    const whole = boxAround([...this.svg.children]);
    /** Stops at the picture's edge, if the picture is larger than the frame.
     * @param {"left" | "top"} near @param {"right" | "bottom"} far */
    const shift = (near, far) => {
      const [least, most] = [frame[far] - whole[far] - margin, frame[near] - whole[near] + margin];
      const centring = (frame[near] + frame[far] - box[near] - box[far]) / 2;
      return least < most ? clamp(centring, least, most) : (least + most) / 2;
    };
    this.move(1, shift("left", "right"), shift("top", "bottom"));
  }
}
