import { ruleActions } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, number, percent, prose, when } from "../format.js";
import {
  card,
  evidence,
  facts,
  heading,
  link,
  list,
  pager,
  ruleFacts,
  ruleRow,
  tabs,
  tiles,
} from "../parts.js";
import { plot } from "../plot.js";
import { cursor } from "../route.js";

export const rules = {
  live: true,
  load: (route) => call("dashboard.rules", { status: route.status, after: cursor(route) }),
  render(page, { status = "active", standing }) {
    const choices = ["active", "held", "retired"].map((name) => [
      name,
      capital(name),
      standing.rules[name] ?? 0,
    ]);
    return [
      heading("Rules", `Bars show the share of episodes with the mistake. ${page.caveat}`),
      tabs("status", status, choices),
      card(null, list(page.items, ruleRow, `No ${status} rules.`)),
      pager(page.next),
    ];
  },
};

export const review = {
  // A new arrival must not slide under a pointer that is about to approve another.
  get live() {
    return !document.querySelector("main button");
  },
  load: (route) => call("dashboard.rules", { status: "held", after: cursor(route) }),
  render: (page) => [
    heading("Review", "No agent sees these rules until you approve them."),
    card(null, list(page.items, heldRow, "Nothing is waiting for review.")),
    pager(page.next),
  ],
};

export const rule = {
  load: (route) => call("dashboard.rule", { id: route.id }),
  render: (found) => [
    h("div.heading", h("h1.wording", prose(found.text)), ruleFacts(found), ruleActions(found)),
    [found.flag, found.left_out].map(
      (note) => note && h("p.notice.warm", h("span", prose(capital(note)))),
    ),
    found.effect && effect(found),
    found.fix &&
      card(
        `What worked, in ${number(found.fix.runs)} of the ${count(found.fix.tried, "run")} that tried it`,
        list(found.fix.quotes, (quote) => h("li", h("p.said", quote)), "Nothing to quote."),
      ),
    evidence(found),
    card(
      "History",
      list(found.history.toReversed(), act, "No changes."),
      link("pattern", { id: found.pattern }, "Its pattern"),
    ),
  ],
};

function heldRow(held) {
  return h(
    "li",
    h(
      "div",
      h("p.lead", prose(held.text)),
      h("p.reason", "Held: ", prose(held.why)),
      facts(
        `seen ${count(held.count, "time")}`,
        when(held.promoted),
        link("rule", { id: held.id }, "Evidence"),
      ),
      ruleActions(held),
    ),
  );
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

function act({ action, by, time, text, why }) {
  return h(
    "li",
    h("div", h("p", prose(text)), facts(h("b", action), `by ${by}`, when(time), why && prose(why))),
  );
}
