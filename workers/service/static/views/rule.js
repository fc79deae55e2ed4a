import { notWritten } from "../actions/change.js";
import { ruleActions } from "../actions/rules.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { count, number, percent, prose, when } from "../format.js";
import { evidence, forAndAgainst } from "../parts/evidence.js";
import { stepLink } from "../parts/failures.js";
import { card, facts, link, list, notice, tiles } from "../parts/layout.js";
import { plot } from "../parts/plot.js";
import { hasPlot, ruleFacts } from "../parts/rules.js";

export const rule = {
  menu: "rules",
  needsId: true,
  async load({ id }) {
    const found = await call("dashboard.rule", { id });
    const [occurrences, denials] = await Promise.all([
      call("patterns.occurrences", { id: found.pattern }),
      call("rules.denials", { rule: found.id }),
    ]);
    return { ...found, occurrences, denials };
  },
  holds: (old, fresh) => old.version !== fresh.version,
  news: (old, fresh) => fresh.occurrences.total - old.occurrences.total,
  render: (found) => [
    h(
      "div.heading.item",
      { id: "rule", tabindex: -1 },
      h("h1.wording", prose(found.text)),
      ruleFacts(found),
      ruleActions(found),
    ),
    notices(found),
    enforcement(found),
    hasPlot(found) && effect(found),
    reasons(found),
    evidence(found.evidence, found, found.occurrences),
    card(
      "History",
      list(found.history.toReversed(), act, "No changes."),
      link("pattern", { id: found.pattern }, "Its pattern"),
    ),
  ],
};

function notices({ not_written, flag, left_out, proposed, replaces }) {
  return [
    not_written && notice(notWritten(not_written), "bad"),
    notice(flag),
    !not_written && notice(left_out),
    notice(proposed && `New words wait: ${proposed}`, "warm", link("review", {}, "Review →")),
    replaces.map(({ id, text }) =>
      notice(`Approving it retires this rule: ${text}`, "warm", link("rule", { id }, "Open →")),
    ),
  ];
}

function enforcement({ enforced, requires, denials }) {
  if (!enforced && !denials.length) return null;
  const starts = enforced.split("; ").map((start, at) => [at > 0 && " or ", h("code", start)]);
  const until = requires && [", until ", h("code", requires), " has passed since the last edit"];
  const denial = (each) =>
    h("li", h("div", h("p.said", each.command), facts("denied", when(each.time), stepLink(each))));
  return card("What is denied", [
    h(
      "p.body",
      enforced ? ["Commands that start with ", starts, until, "."] : "Nothing at present.",
    ),
    list(denials, denial, "No call has been denied yet."),
  ]);
}

function effect(found) {
  const { before, after, served, prevented, summary } = found.effect;
  const share = ({ share, low, high }) =>
    share === null ? "–" : [percent(share), h("small", `${percent(low)} to ${percent(high)}`)];
  return [
    tiles({
      Before: share(before),
      After: share(after),
      Served: number(served),
      "Mistakes prevented": [number(prevented), h("small", "estimated")],
    }),
    card("Episodes with the mistake", [
      h("figure", h("figcaption", summary), plot(found, true)),
      h("p.note", `Bands are 95% intervals, without the hit that made the rule. ${found.caveat}`),
    ]),
  ];
}

function reasons(found) {
  const { fix } = found;
  const weighing = forAndAgainst(found);
  return [
    weighing && card("Evidence", h("div.body", weighing)),
    fix &&
      card(
        `What worked, in ${number(fix.runs)} of the ${count(fix.tried, "run")} that tried it`,
        list(fix.quotes, (quote) => h("li", h("p.said", quote)), "Nothing to quote."),
      ),
  ];
}

function act({ action, by, time, text, why }) {
  return h(
    "li",
    h("div", h("p", prose(text)), facts(h("b", action), `by ${by}`, when(time), why && prose(why))),
  );
}
