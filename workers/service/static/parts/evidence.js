// What a rule or a pattern rests on.

import { h } from "../dom.js";
import { capital, count, prose, seen, when } from "../format.js";
import { occurrenceRow, stepLink, wording } from "./failures.js";
import { card, facts, link, list } from "./layout.js";

const LATEST = 5;
const DETAILS = "A wording covers texts that differ only in details, such as names and numbers.";

export function forAndAgainst({ for: pro = [], against: contra = [] }) {
  if (!pro.length && !contra.length) return null;
  const side = (name, tone, points) =>
    h(
      `div.${tone}`,
      h("h3", name),
      points.map((point) => h("p", prose(capital(point)))),
      !points.length && h("p.quiet", "Nothing recorded"),
    );
  return h("div.weighing", side("For", "good", pro), side("Against", "bad", contra));
}

/** `occurrences` is the first page of them. `action` may give each wording a button. */
export function evidence(pattern, { variants, quotes = [] }, occurrences, action = () => null) {
  const variant = (each) =>
    h(
      "li",
      h(
        "div",
        h("p.said", wording(each)),
        facts(
          link(
            "occurrences",
            { id: pattern.id, variant: each.id },
            count(each.occurrences, "time"),
          ),
          ["last ", when(each.last_seen)],
          each.joined && prose(capital(each.joined)),
        ),
      ),
      action(each),
    );
  const quote = (each) =>
    h("li", h("div", h("p", each.text), facts(when(each.time), stepLink(each))));
  const shown = variants
    .filter((each) => each.occurrences)
    .sort((a, b) => b.occurrences - a.occurrences);
  const varies = occurrences.items.some(({ cause }) => !shown.some((each) => each.cause === cause));
  const note = h("p.note", counts(pattern, shown), varies && ` ${DETAILS}`);
  return [
    quotes.length > 0 && card("What people said", list(quotes.toReversed(), quote)),
    shown.length > 0 &&
      h(
        "div.halves",
        card("How it shows", [list(shown, variant), note]),
        card(
          "Latest occurrences",
          list(occurrences.items.slice(0, LATEST), occurrenceRow, "None is kept."),
          link("occurrences", { id: pattern.id }, "All occurrences"),
        ),
      ),
  ];
}

function counts(pattern, variants) {
  const all = `${count(pattern.occurrences, "time")} in all, in ${count(variants.length, "wording")}.`;
  if (pattern.count === pattern.occurrences) return all;
  return `${all} Repeats within a run count once, so it was ${seen(pattern.count)}.`;
}
