// The controls above the graph, which the report and the explorer share.
/** @import {Pane} from "./pane.js" */
/** @import {Data, Level} from "./types.js" */
import { addButton, byId } from "./dom.js";
import { listenToKeys } from "./keys.js";

/** @param {Data} data */
export function firstLevel({ levels, view }) {
  return levels.find((level) => level.name === (view === "constructs" ? "Constructs" : "One page")) ?? levels[0];
}

/** Returns a function that shows which level is the present one.
 * @param {Level[]} levels @param {(level: Level) => void} show */
export function showLevelButtons(levels, show) {
  const buttons = levels.map((level) => addButton(byId("levels"), level.name, () => show(level)));
  return (/** @type {string} */ name) => {
    for (const button of buttons) button.setAttribute("aria-pressed", `${button.textContent === name}`);
  };
}

/** Says why a picture is reduced or missing. @param {string} [message] as the command words it */
export function showNote(message) {
  byId("note").hidden = !message;
  byId("note").textContent = message ? message[0].toUpperCase() + message.slice(1).replace(/\.?$/, ".") : "";
}

/** @param {Pane} pane @param {(text: string) => void} search is given "" to clear the marks
 * @param {(by: 1 | -1) => void} goToMatch */
export function listenToControls(pane, search, goToMatch) {
  const [box, critical] = [byId("search"), byId("critical")];
  listenToKeys(byId("graph-section"), pane);
  critical.onchange = () => pane.frame.classList.toggle("shows-critical", critical.checked);
  box.oninput = () => search(box.value.trim());
  box.onkeydown = (event) => {
    if (event.key === "Enter") goToMatch(event.shiftKey ? -1 : 1);
  };
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    box.value = "";
    search("");
    pane.choose(-1);
  });
}
