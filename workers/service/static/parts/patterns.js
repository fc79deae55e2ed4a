// A pattern in a line.

import { h } from "../dom.js";
import { count, number, prose, when } from "../format.js";
import { session } from "../session.js";
import { TYPES, wording } from "./failures.js";
import { badge, facts, link } from "./layout.js";

const STATES = {
  rule: ["has a rule", "good"],
  held: ["held for review", "warm"],
  retired: ["rule retired"],
  no_remedy: ["open problem", "warm"],
  ignored: ["ignored"],
};
const MOST_PIPS = 6;

export const stateBadge = ({ state }) => STATES[state] && badge(...STATES[state]);

/** How near a rule it is. Only a pattern that more repeats would make one has this. */
export function pips(pattern) {
  const { threshold } = session.standing;
  const label = `${pattern.count} of ${threshold}`;
  if (threshold > MOST_PIPS) return badge(label);
  const mark = (_, place) => h(place < pattern.count ? "i.on" : "i");
  const marks = Array.from({ length: threshold }, mark);
  return h("span.pips", { role: "img", "aria-label": label, title: label }, marks);
}

export function patternRow(pattern, checkbox = null) {
  const { id, matched, wordings } = pattern;
  const text = wording(pattern);
  const total = session.standing.counts_runs
    ? count(pattern.count, "run")
    : `${number(pattern.count)}×`;
  return h(
    "li",
    checkbox,
    h(
      "div",
      h("p.said", link("pattern", { id }, text)),
      matched && !text.includes(matched) ? h("p.said.quiet", `also: ${matched}`) : null,
      facts(
        stateBadge(pattern),
        TYPES[pattern.type],
        wordings > 1 && `one of ${count(wordings, "wording")}`,
        when(pattern.last_seen),
        !pattern.nearing && pattern.why && prose(pattern.why),
      ),
    ),
    pattern.nearing ? pips(pattern) : h("b.times", total),
  );
}
