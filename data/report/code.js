// A node's code, from the folder of --source.
/** @import {Code} from "./types.js" */
import { add } from "./dom.js";

/** @param {Element} parent @param {Code} code */
export function showCode(parent, { file, line, first_line = 1, lines }) {
  add(parent, "h4", `${file}:${line}`);
  if (!lines) {
    add(parent, "p", "The folder of --source has no such file, or a shorter one.", { class: "hint" });
    return;
  }
  const listing = add(parent, "pre", "", { tabindex: 0 });
  lines.forEach((text, i) => {
    add(listing, first_line + i === line ? "mark" : "span", text, { "data-line": first_line + i });
  });
}
