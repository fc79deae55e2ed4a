// The reader's place: the keyboard's focus across a redraw, and the scroll position across Back.

import { byId, fill } from "../dom.js";

const STOPS = "a, button, input, textarea, summary, [tabindex]";
const places = new Map();
let entry = null;

/** Replace an element's children. If the item in focus is gone, the next one takes the focus. */
export function refill(element, ...children) {
  const mark = focusIn(element);
  fill(element, ...children);
  if (mark) refocus(element, mark);
}

/** Call before the view of an entry in the browser's history is taken off the screen. */
export function leave(main) {
  if (entry) places.set(entry, { top: scrollY, mark: focusIn(main) });
  entry = null;
}

/** Call after the view of the present entry is first drawn. */
export function arrive(main) {
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  entry = history.state.entry;
  const place = places.get(entry);
  const start = main.querySelector("[data-start]");
  if (place?.mark) refocus(main, place.mark);
  else if (!document.activeElement.matches("textarea, select"))
    start?.focus({ preventScroll: true });
  scrollTo(0, place?.top ?? 0);
  if (!place && start?.dataset.start === "scroll") start.scrollIntoView({ block: "start" });
}

const nameOf = (stop) => stop.id || stop.getAttribute("href") || stop.textContent;
const namesakes = (element, name) =>
  [...element.querySelectorAll(STOPS)].filter((stop) => nameOf(stop) === name);

function focusIn(element) {
  const focused = document.activeElement;
  if (focused === element || !element.contains(focused)) return null;
  const items = [...element.querySelectorAll(".item")].map((item) => item.id);
  const at = items.indexOf(focused.closest(".item")?.id);
  const name = nameOf(focused);
  return {
    name,
    nth: namesakes(element, name).indexOf(focused),
    caret: focused.selectionStart,
    heirs: at < 0 ? [] : [...items.slice(at), ...items.slice(0, at).reverse()],
  };
}

function refocus(element, { name, nth, caret, heirs }) {
  const same = namesakes(element, name)[nth];
  const heir = same ? null : heirs.map(byId).find(Boolean);
  (same ?? heir ?? element).focus({ preventScroll: true });
  if (same && typeof caret === "number") same.setSelectionRange(caret, caret);
  heir?.scrollIntoView({ block: "nearest" });
}
