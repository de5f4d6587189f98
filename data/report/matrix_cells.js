// Sums of messages over blocks of senders and receivers.
/** @import {Matrix} from "./types.js" */

/**
 * @typedef {object} Cell
 * @property {number} sender the first process of its block
 * @property {number} receiver
 * @property {number} count
 * @property {number} bytes
 * @property {number | null} receiverWait null if it is unknown
 * @property {number | null} senderWait
 */

/** A square of the matrix. @typedef {{sender: number, receiver: number, side: number}} Square */

/** A sum of which nothing is known is not 0. @param {number | null} a @param {number | null} b */
const addWaits = (a, b) => (a ?? 0) + (b ?? 0) || (a === null || b === null ? null : 0);

/** @param {Cell} cell */
export const waitOf = (cell) => addWaits(cell.receiverWait, cell.senderWait);

/** @param {number} sender @param {number} receiver */
export const keyOf = (sender, receiver) => `${sender} ${receiver}`;

/** The cells of a square that have any messages or waiting, by keyOf.
 * @param {Matrix} matrix @param {Square} square @param {number} block a multiple of the matrix's */
export function sumCells(matrix, square, block) {
  /** @type {Map<string, Cell>} */
  const cells = new Map();
  /** @param {number} process @param {number} first */
  const isInside = (process, first) => process >= first && process < first + square.side;
  for (const [from, to, count, bytes, receiverWait, senderWait] of matrix.cells) {
    const [sender, receiver] = [from, to].map((each) => Math.floor(each * matrix.block / block) * block);
    if (!isInside(sender, square.sender) || !isInside(receiver, square.receiver)) continue;
    const sum = cells.get(keyOf(sender, receiver)) ??
      { sender, receiver, count: 0, bytes: 0, receiverWait: 0, senderWait: 0 };
    sum.count += count;
    sum.bytes += bytes;
    sum.receiverWait = addWaits(sum.receiverWait, receiverWait);
    sum.senderWait = addWaits(sum.senderWait, senderWait);
    cells.set(keyOf(sender, receiver), sum);
  }
  return cells;
}
