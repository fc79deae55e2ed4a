// The plain pieces from which every view is made.

import { h } from "../dom.js";
import { prose, sentence } from "../format.js";
import { to } from "../route.js";

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const empty = (text) => h("p.empty", prose(text));
export const link = (view, parts, ...text) => h("a", { href: to(view, parts) }, text);

export function notice(text, tone = "warm", more = null) {
  return text ? h(`p.notice.${tone}`, h("span", prose(sentence(text))), more) : null;
}

/** `more` stands at the other end of the line. */
export function heading(title, note, more) {
  return h("div.toolbar", h("div.heading", h("h1", title), note && h("p", note)), more);
}

export function card(title, body, more) {
  return h("section.card", title && h("div.title", h("h2", title), more), body);
}

export function list(items, row, nothing) {
  return items.length ? h("ul.rows", items.map(row)) : empty(nothing);
}

/** A line of small facts. Empty ones are left out. */
export function facts(...items) {
  return h(
    "p.facts",
    items.filter(Boolean).map((item) => h("span", item)),
  );
}

export function tiles(figures) {
  const tile = ([name, value]) => h("div", h("dt", name), h("dd", value));
  return h("dl.tiles", Object.entries(figures).map(tile));
}
