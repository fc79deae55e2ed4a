// A rule in a line.

import { h } from "../dom.js";
import { count, prose, seen } from "../format.js";
import { badge, facts, link } from "./layout.js";
import { plot } from "./plot.js";

const TONES = { working: "good", "no effect": "bad", held: "warm" };

/** Without an episode on either side, there is nothing to plot. */
export const hasPlot = (rule) => Boolean(rule.effect?.before.hits || rule.effect?.after.hits);

export function ruleFacts(rule) {
  const state = hasPlot(rule) ? rule.effect.verdict : rule.status;
  const place = rule.in_file ? "in the rule file" : "by lookup only";
  return facts(
    badge(state, TONES[state]),
    rule.flag && badge("may be obsolete", "warm"),
    rule.proposed && badge("new words wait", "warm"),
    rule.not_written && badge("not written", "bad"),
    rule.count > 0 && seen(rule.count),
    rule.effect && `served ${count(rule.effect.served, "time")}`,
    rule.status === "active" && !rule.not_written && place,
    rule.status === "held" && rule.in_file && badge("still in the rule file", "bad"),
    rule.pinned && "pinned",
    rule.enforced && "enforced",
    rule.why && prose(rule.why),
  );
}

export function ruleRow(rule) {
  const text = h("p.lead", link("rule", { id: rule.id }, prose(rule.text)));
  return h("li", h("div", text, ruleFacts(rule)), hasPlot(rule) && plot(rule));
}
