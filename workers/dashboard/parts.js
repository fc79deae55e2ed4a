// Pieces that several views share.

import { h } from "./dom.js";
import { capital, count, number, prose, when } from "./format.js";
import { plot } from "./plot.js";
import { here, to } from "./route.js";

const TYPES = {
  ERROR: "error",
  CORRECTION: "correction",
  RETRY_EXCEEDED: "retry loop",
  MISUNDERSTAND: "misunderstanding",
};
const TONES = { working: "good", "no effect": "bad", held: "warm" };
const MOST_PIPS = 6;
const LONGEST_NAME = 20;

export const badge = (text, tone = TONES[text] ?? "plain") => h(`span.badge.${tone}`, text);
export const empty = (text) => h("p.empty", prose(text));
export const link = (view, parts, ...text) => h("a", { href: to(view, parts) }, text);
export const typeName = (type) => TYPES[type];

function episodeLink(id) {
  const name = id?.length > LONGEST_NAME ? `${id.slice(0, LONGEST_NAME - 1)}…` : id;
  return id && h("a", { href: to("episode", { id }), title: id }, name);
}

export function heading(title, ...notes) {
  return h(
    "div.heading",
    h("h1", title),
    notes.map((note) => note && h("p", note)),
  );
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

/** Links that each set `key` in the address. A choice is a value, a name and perhaps a count. */
export function tabs(key, current, choices) {
  const tab = ([value, name, total]) =>
    h(
      "a",
      {
        href: to(here().view, { ...here(), after: null, [key]: value }),
        "aria-current": value === current && "true",
      },
      name,
      total !== undefined && h("small", number(total)),
    );
  return h("nav.tabs", { "aria-label": "Filter" }, choices.map(tab));
}

export function pager(next) {
  const route = here();
  if (!route.after && next === null) return null;
  const page = (after, text) => link(route.view, { ...route, after }, text);
  return h(
    "nav.pager",
    { "aria-label": "Pages of this list" },
    route.after && page(null, "← First page"),
    next !== null && page(JSON.stringify(next), "Next page →"),
  );
}

export function pips(seen, threshold) {
  const label = `${seen} of ${threshold}`;
  if (threshold > MOST_PIPS) return badge(label);
  const marks = Array.from({ length: threshold }, (_, place) => h(place < seen ? "i.on" : "i"));
  return h("span.pips", { role: "img", "aria-label": label, title: label }, marks);
}

export function ruleFacts(rule) {
  return facts(
    badge(rule.effect?.verdict ?? rule.status),
    rule.count > 0 && `seen ${count(rule.count, "time")}`,
    rule.effect && `served ${count(rule.effect.served, "time")}`,
    rule.status === "active" && (rule.in_file ? "in the rule file" : "by lookup only"),
    rule.pinned && "pinned",
    rule.enforced && "enforced",
    rule.why && prose(rule.why),
  );
}

export function ruleRow(rule) {
  const text = h("p.lead", link("rule", { id: rule.id }, prose(rule.text)));
  return h("li", h("div", text, ruleFacts(rule)), rule.effect && plot(rule));
}

export function patternRow(pattern, threshold) {
  const early = pattern.reason === "below_threshold";
  return h(
    "li",
    h(
      "div",
      h("p.said", link("pattern", { id: pattern.id }, pattern.title || pattern.cause)),
      facts(
        typeName(pattern.type),
        when(pattern.last_seen),
        !early && (pattern.reason ? pattern.why : "has a rule"),
      ),
    ),
    early ? pips(pattern.count, threshold) : h("b.times", `${number(pattern.count)}×`),
  );
}

export function failureRow(record) {
  return h(
    "li",
    h(
      "div",
      h("p.said", link("pattern", { id: record.pattern }, record.title || record.cause)),
      facts(
        record.nature === "work" ? "ordinary work" : typeName(record.type),
        when(record.time),
        episodeLink(record.episode),
      ),
    ),
  );
}

/** The wordings of a cause, and its newest records. */
export function evidence({ variants, records }) {
  const variant = ({ cause, joined, occurrences }) =>
    h(
      "li",
      h("div", h("p.said", cause), joined && facts(capital(joined))),
      h("b.times", `${number(occurrences)}×`),
    );
  const record = ({ situation, cause, episode, time }) =>
    h("li", h("div", h("p.said", cause), facts(situation, when(time), episodeLink(episode))));
  const newestFirst = (one, other) => new Date(other.time) - new Date(one.time);
  return h(
    "div.halves",
    card(
      "How it shows",
      list(
        variants.filter((each) => each.occurrences),
        variant,
        "Not seen.",
      ),
    ),
    card("Latest occurrences", list(records.toSorted(newestFirst), record, "None.")),
  );
}
