import { addRuleButton } from "../actions/rules.js";
import { call } from "../api.js";
import { capital } from "../format.js";
import { pager, tabs } from "../parts/filters.js";
import { card, heading, list } from "../parts/layout.js";
import { hasPlot, ruleRow } from "../parts/rules.js";

const STATUSES = ["active", "held", "retired"];
const statusOf = ({ status }) => (STATUSES.includes(status) ? status : "active");

export const rules = {
  menu: "rules",
  load: (route) => call("dashboard.rules", { status: statusOf(route), after: route.after }),
  render(page, route) {
    const choices = STATUSES.map((name) => [name, capital(name), page.statuses[name] ?? 0]);
    const note = page.items.some(hasPlot)
      ? `Bars show the share of episodes with the mistake. ${page.caveat}`
      : "Only active rules reach agents.";
    return [
      heading("Rules", note, addRuleButton()),
      tabs("status", statusOf(route), choices),
      card(null, list(page.items, ruleRow, `No ${statusOf(route)} rules.`)),
      pager(page),
    ];
  },
};
