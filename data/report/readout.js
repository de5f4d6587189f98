// The note that follows the pointer over a chart.
import { byId } from "./dom.js";

/** @param {HTMLElement | SVGElement} chart @param {(event: PointerEvent) => string} describe "" shows nothing */
export function listenToPointer(chart, describe) {
  const readout = byId("readout");
  chart.onpointermove = chart.onpointerdown = (event) => {
    readout.textContent = describe(event);
    readout.hidden = !readout.textContent;
    readout.style.left = "0";
    const rightmost = document.documentElement.clientWidth - readout.offsetWidth - 4;
    readout.style.left = `${scrollX + Math.max(0, Math.min(event.clientX + 12, rightmost))}px`;
    readout.style.top = `${event.pageY - readout.offsetHeight - 12}px`;
  };
  // A finger leaves as soon as it has tapped.
  chart.onpointerleave = (event) => { readout.hidden = event.pointerType !== "touch" || !readout.textContent; };
  chart.onpointercancel = () => { readout.hidden = true; };
}
