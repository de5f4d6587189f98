// Building the page. Text from a trace is only ever set as text, never as markup.
/** @import {Follow, Query, Subject} from "./types.js" */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} [text]
 * @param {Record<string, string | number>} [attributes]
 */
export function add(parent, tag, text = "", attributes = {}) {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, `${value}`);
  return child;
}

/** @param {Element} parent @param {string} text @param {() => void} action */
export function addButton(parent, text, action) {
  const button = add(parent, "button", text);
  button.addEventListener("click", action);
  return button;
}

/** Adds a link into the graph or, without a subject, plain text.
 * @param {Element} parent @param {string} text @param {Subject | null} subject @param {Follow} follow
 * @param {Query | null} query what it marks there */
export function addLink(parent, text, subject, follow, query = null) {
  return subject ? addButton(parent, text, () => follow(subject, query)) : add(parent, "span", text);
}

/** If the keyboard's focus is inside, it goes to the graph, and not back to the top of the page.
 * @param {Element} element */
export function emptyKeepingFocus(element) {
  if (element.contains(document.activeElement)) byId("graph").focus({ preventScroll: true });
  element.replaceChildren();
}

/** @param {string} selector */
export function hide(selector) {
  for (const each of document.querySelectorAll(selector)) each.setAttribute("hidden", "");
}
