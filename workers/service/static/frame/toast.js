// The line at the foot of the page that says how a change went.

import { byId, fill, h } from "../dom.js";
import { prose } from "../format.js";

const MILLISECONDS = 6000;
let fading;

/** Good news fades. A failure stays until it is closed, or the reader moves on. */
export function toast(text, { failed = false } = {}) {
  clearTimeout(fading);
  byId("toast").classList.toggle("failed", failed);
  fill(byId("toast"), h("span", prose(text)), h("button", { onclick: clearToast }, "Close"));
  if (!failed) fading = setTimeout(clearToast, MILLISECONDS);
}

export const clearToast = () => fill(byId("toast"));
