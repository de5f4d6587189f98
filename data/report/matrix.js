// The matrix of who sends to whom. Where the ranks are many, a cell sums a block of them, and a click zooms in.
/** @import {Matrix} from "./types.js" */
/** @import {Cell, Square} from "./matrix_cells.js" */
import { add, addButton, byId } from "./dom.js";
import { keyOf, sumCells, waitOf } from "./matrix_cells.js";
import { listenToPointer } from "./readout.js";
import { count, counted, duration, size } from "./words.js";

const MIN_CELL_PIXELS = 6;
const MARGIN = { left: 64, top: 40, right: 20, bottom: 8 };
const ZOOM = 8;
const MIN_CELLS = 16; // on a side, when it is zoomed in
const SHADES = 5; // each has half the value of the one before
const PAIRS_LISTED = 8;

/** @typedef {{name: string, of: (cell: Cell) => number | null, words: (value: number) => string}} Measure */
/** @type {Measure[]} */
const MEASURES = [
  { name: "Bytes", of: (cell) => cell.bytes, words: size },
  { name: "Messages", of: (cell) => cell.count, words: count },
  { name: "Waiting", of: waitOf, words: duration },
];

/** @param {number | null} ns */
const waitWords = (ns) => ns === null ? "unknown" : duration(ns);

/** @param {number} number */
const powerOfTwoFrom = (number) => 2 ** Math.max(0, Math.ceil(Math.log2(number)));

/** @param {number | null} value @param {number} most */
function shadeOf(value, most) {
  if (!value) return value === null ? "unknown" : "none";
  return `${Math.min(SHADES - 1, Math.floor(Math.log2(most / value)))}`;
}

export class MatrixSection {
  /** @param {Matrix} matrix @param {number} processes */
  constructor(matrix, processes) {
    this.matrix = matrix;
    this.processes = processes;
    this.measure = MEASURES[matrix.cells.some(([, , , bytes]) => bytes) ? 0 : 1];
    /** The whole matrix, and each square that was zoomed into. @type {Square[]} */
    this.squares = [{ sender: 0, receiver: 0, side: processes }];
    this.buttons = MEASURES.map((each) => addButton(byId("matrix-measures"), each.name, () => {
      this.measure = each;
      this.draw();
    }));
    byId("matrix-out").addEventListener("click", () => {
      this.squares.pop();
      this.draw();
    });
    byId("matrix-section").hidden = false;
    this.draw();
    addEventListener("resize", () => this.draw());
    matchMedia("print").addEventListener("change", () => this.draw());
  }

  get square() {
    return this.squares[this.squares.length - 1];
  }

  /** @param {number} process */
  rankOf(process) {
    return this.matrix.ranks?.[process] ?? process;
  }

  /** @param {number} first @param {number} block */
  nameOf(first, block) {
    const last = Math.min(first + block, this.processes) - 1;
    return last > first ? `ranks ${this.rankOf(first)} to ${this.rankOf(last)}` : `rank ${this.rankOf(first)}`;
  }

  /** @param {number} sender @param {number} receiver @param {number} side a power of two */
  zoomTo(sender, receiver, side) {
    // The start is a multiple of every block that the square may be drawn with.
    const step = side / 8;
    /** @param {number} process */
    const startFor = (process) => step * Math.max(0,
      Math.min(Math.round((process - side / 2) / step), Math.ceil((this.processes - side) / step)));
    if (side === this.square.side) this.squares.pop();
    this.squares.push({ sender: startFor(sender), receiver: startFor(receiver), side });
    this.draw();
  }

  draw() {
    const figure = byId("matrix");
    const room = Math.max(figure.clientWidth, 260) - MARGIN.left - MARGIN.right;
    const block = Math.max(this.matrix.block, powerOfTwoFrom(this.square.side * MIN_CELL_PIXELS / room));
    const across = Math.ceil(this.square.side / block);
    const pixels = Math.min(56, Math.floor(room / across) || room / across);
    const cells = sumCells(this.matrix, this.square, block);
    const most = [...cells.values()].reduce((max, cell) => Math.max(max, this.measure.of(cell) ?? 0), 0);
    figure.querySelector("svg")?.remove();
    const svg = /** @type {SVGSVGElement} */ (add(figure, "svg", "", {
      viewBox: `0 0 ${MARGIN.left + room + MARGIN.right} ${MARGIN.top + across * pixels + MARGIN.bottom}`,
      role: "img", "aria-label": `${this.measure.name} from each rank to each other`,
    }));
    const shades = this.drawCells(svg, cells, most, block, pixels);
    this.drawAxes(svg, across, block, pixels);
    this.listen(svg, cells, block, pixels);
    this.showKey(shades, most);
    this.showPairs();
    MEASURES.forEach((each, i) => this.buttons[i].setAttribute("aria-pressed", `${each === this.measure}`));
    byId("matrix-out").hidden = this.squares.length === 1;
    byId("readout").hidden = true;
    byId("matrix-note").textContent = `${counted(this.matrix.pairs, "pair")} of ranks; collectives are left out.` +
      (block > 1 ? ` A cell sums ${count(block)} senders and as many receivers.` : "") +
      (block > this.matrix.block ? " Click to zoom in." : "") +
      (this.matrix.block > 1 ? " stats --csv=messages has each pair." : "");
  }

  /** Returns the shades that occur.
   * @param {Element} svg @param {Map<string, Cell>} cells @param {number} most @param {number} block
   * @param {number} pixels */
  drawCells(svg, cells, most, block, pixels) {
    /** @type {Map<string, string>} */
    const paths = new Map();
    const side = pixels - (pixels >= 12 ? 1 : 0);
    for (const cell of cells.values()) {
      const shade = shadeOf(this.measure.of(cell), most);
      const x = MARGIN.left + (cell.receiver - this.square.receiver) / block * pixels;
      const y = MARGIN.top + (cell.sender - this.square.sender) / block * pixels;
      paths.set(shade, `${paths.get(shade) ?? ""}M${x} ${y}h${side}v${side}h${-side}z`);
    }
    for (const [shade, d] of paths) add(svg, "path", "", { d, class: `shade-${shade}` });
    return [...paths.keys()].sort();
  }

  /** @param {Element} svg @param {number} across @param {number} block @param {number} pixels */
  drawAxes(svg, across, block, pixels) {
    const length = across * pixels;
    const { left, top } = MARGIN;
    add(svg, "rect", "", { x: left - 0.5, y: top - 0.5, width: length + 1, height: length + 1, class: "frame" });
    add(svg, "text", "Receiver", { x: left + length / 2, y: 12, "text-anchor": "middle" });
    add(svg, "text", "Sender", { transform: `translate(12 ${top + length / 2}) rotate(-90)`, "text-anchor": "middle" });
    const stride = powerOfTwoFrom((8 * `${this.rankOf(this.processes - 1)}`.length + 16) / pixels);
    for (let i = 0; i < across; i += stride) {
      const at = (i + 0.5) * pixels;
      const [sender, receiver] = [this.square.sender + i * block, this.square.receiver + i * block];
      if (receiver < this.processes) {
        add(svg, "text", `${this.rankOf(receiver)}`, { x: left + at, y: top - 8, "text-anchor": "middle" });
        add(svg, "line", "", { x1: left + at, x2: left + at, y1: top - 5, y2: top, class: "frame" });
      }
      if (sender < this.processes) {
        add(svg, "text", `${this.rankOf(sender)}`, { x: left - 8, y: top + at + 4, "text-anchor": "end" });
        add(svg, "line", "", { x1: left - 5, x2: left, y1: top + at, y2: top + at, class: "frame" });
      }
    }
  }

  /** @param {SVGSVGElement} svg @param {Map<string, Cell>} cells @param {number} block @param {number} pixels */
  listen(svg, cells, block, pixels) {
    /** The first sender and receiver of the cell under the pointer; null outside. @param {MouseEvent} event */
    const locate = (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
      const offsets = [y - MARGIN.top, x - MARGIN.left].map((each) => Math.floor(each / pixels) * block);
      const found = [this.square.sender + offsets[0], this.square.receiver + offsets[1]];
      const isInside = offsets.every((each, i) => each >= 0 && each < this.square.side && found[i] < this.processes);
      return isInside ? found : null;
    };
    listenToPointer(svg, (event) => {
      const at = locate(event);
      if (!at) return "";
      const cell = cells.get(keyOf(at[0], at[1]));
      const pair = `From ${this.nameOf(at[0], block)} to ${this.nameOf(at[1], block)}`;
      if (!cell) return `${pair}: no messages`;
      return `${pair}: ${counted(cell.count, "message")}, ${size(cell.bytes)}\n` +
        `Waiting: ${waitWords(cell.receiverWait)} to receive, ${waitWords(cell.senderWait)} to send`;
    });
    if (block === this.matrix.block) return;
    svg.classList.add("zooms");
    svg.addEventListener("click", (event) => {
      const at = locate(event);
      const side = Math.max(powerOfTwoFrom(this.square.side) / ZOOM, MIN_CELLS * this.matrix.block);
      if (at) this.zoomTo(at[0] + block / 2, at[1] + block / 2, side);
    });
  }

  /** @param {string[]} shades @param {number} most */
  showKey(shades, most) {
    byId("matrix-key").replaceChildren();
    for (const shade of shades) {
      const item = add(byId("matrix-key"), "li");
      add(item, "span", "", { class: `key shade-${shade}` });
      const limit = Math.floor(most / 2 ** Number(shade));
      item.append(Number.isNaN(limit) ? shade : `up to ${this.measure.words(limit)}`);
    }
  }

  /** Lists the heaviest cells in sight, as finely as the data has them. */
  showPairs() {
    const { block } = this.matrix;
    const { of, name } = this.measure;
    const heaviest = [...sumCells(this.matrix, this.square, block).values()].filter(of)
      .sort((a, b) => (of(b) ?? 0) - (of(a) ?? 0)).slice(0, PAIRS_LISTED);
    const side = MIN_CELLS * block;
    byId("matrix-caption").textContent = `Most ${name.toLowerCase()}${this.squares.length > 1 ? " in this part" : ""}`;
    byId("matrix-table").hidden = !heaviest.length;
    byId("matrix-pairs").replaceChildren();
    for (const cell of heaviest) {
      const row = add(byId("matrix-pairs"), "tr");
      const from = this.nameOf(cell.sender, block);
      if (this.processes > 2 * side) addButton(add(row, "td"), from, () => this.zoomTo(cell.sender, cell.receiver, side));
      else add(row, "td", from);
      for (const text of [this.nameOf(cell.receiver, block), count(cell.count), size(cell.bytes),
        waitWords(waitOf(cell))]) add(row, "td", text);
    }
  }
}
