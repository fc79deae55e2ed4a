// The view on the screen, and when newer data may take its place.

import { byId, setText } from "../dom.js";
import { number } from "../format.js";
import { here } from "../route.js";
import { arrive, leave, refill } from "./place.js";

const main = byId("main");
let shown = null;
let waiting = null;
let paused = false;

/** The data on the screen, if it is this view's. */
export const shownData = (view) =>
  shown?.view === view && shown.project === here().project ? shown.data : null;

/** Draw the data, unless that would disturb a reader who has not `asked` for it. */
export function offer(view, data, asked) {
  const offered = { view, data, address: location.hash, project: here().project };
  const isHere = shown?.address === offered.address && shown.view === view;
  waiting = null;
  if (!isHere || asked) return draw(offered);
  if (JSON.stringify(data) === JSON.stringify(shown.data)) return;
  if (!view.urgent && (paused || isInUse() || view.holds?.(shown.data, data))) waiting = offered;
  else draw(offered);
}

export function redraw() {
  if (shown?.address === location.hash) draw(shown);
}

/** Take off the screen whatever belongs to another address, or with `all` everything. */
export function clear({ all = false } = {}) {
  if (!all && shown?.address === location.hash) return;
  leave(main);
  main.replaceChildren();
  main.ariaBusy = false;
  shown = waiting = null;
}

/** Show the update that waits, or else pause or resume. */
export function pressLive() {
  paused = !paused && !waiting;
  if (waiting) offer(waiting.view, waiting.data, true);
}

/** Say whether the screen is current. */
export function drawLive(isInTrouble) {
  const states = { stale: isInTrouble, paused, news: waiting, live: true };
  const state = Object.keys(states).find((name) => states[name]);
  const added = state === "news" ? (waiting.view.news ?? newItems)(shown.data, waiting.data) : 0;
  const news = added > 0 ? `${number(added)} new` : "Show changes";
  byId("live").dataset.state = state;
  setText(byId("live"), { stale: "Not live", paused: "Paused", news, live: "Live" }[state]);
}

function draw(next) {
  const moved = shown?.address !== next.address;
  if (moved) leave(main);
  shown = next;
  refill(main, next.view.render(next.data, here()));
  main.ariaBusy = false;
  if (moved) arrive(main);
}

/** A redraw would take away a selection, a click that has begun, or words being typed. */
function isInUse() {
  const selection = getSelection();
  const filters = [...main.querySelectorAll("input[type=search]")];
  return (
    (!selection.isCollapsed && selection.containsNode(main, true)) ||
    main.matches(":active, :has(textarea:focus)") ||
    filters.some((box) => box.value !== box.defaultValue)
  );
}

function newItems(old, fresh) {
  const id = (item) => item.id ?? item.episode;
  const known = new Set(old.items?.map(id));
  return fresh.items?.filter((item) => !known.has(id(item))).length;
}
