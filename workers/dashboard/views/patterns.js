import { patternActions } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, prose, when } from "../format.js";
import {
  card,
  evidence,
  facts,
  heading,
  link,
  list,
  pager,
  patternRow,
  pips,
  tabs,
  typeName,
} from "../parts.js";
import { cursor, go } from "../route.js";

const REASONS = {
  rule: "With a rule",
  below_threshold: "Under the threshold",
  work: "Ordinary work",
  transient: "Transient",
  no_remedy: "Open problems",
  held: "Held",
  ignored: "Ignored",
};

export const patterns = {
  load: ({ reason, words, ...route }) =>
    call("dashboard.patterns", { reason, words, after: cursor(route) }),
  render(page, { reason = "", words, standing }) {
    const total = Object.values(page.reasons).reduce((sum, each) => sum + each, 0);
    const choices = Object.entries(REASONS)
      .filter(([key]) => page.reasons[key] || key === reason)
      .map(([key, name]) => [key, name, page.reasons[key] ?? 0]);
    const box = h("input", {
      id: "words",
      type: "search",
      value: words,
      maxlength: 200,
      placeholder: "Filter by text",
      "aria-label": "Filter by text",
    });
    function onsubmit(event) {
      event.preventDefault();
      go("patterns", { reason, words: box.value });
    }
    return [
      heading("Patterns", "Failures grouped by their cause, most frequent first."),
      h(
        "div.toolbar",
        tabs("reason", reason, [["", "All", total], ...choices]),
        h("form", { onsubmit }, box),
      ),
      card(
        null,
        list(page.items, (each) => patternRow(each, standing.threshold), "No patterns match."),
      ),
      pager(page.next),
    ];
  },
};

export const pattern = {
  load: (route) => call("patterns.show", { id: route.id }),
  render: (found, { standing }) => [
    h(
      "div.heading",
      h("h1.wording", found.title || found.cause),
      facts(
        found.reason === "below_threshold" && pips(found.count, standing.threshold),
        typeName(found.type),
        count(found.occurrences, "record"),
        ["first ", when(found.first_seen)],
        ["last ", when(found.last_seen)],
      ),
      patternActions(found),
    ),
    card(
      found.rule ? `Its rule, which is ${found.rule.status}` : "Its lesson so far",
      h(
        "div.body",
        h("p.lead", prose((found.rule ?? found).text)),
        found.why && facts(prose(capital(found.why))),
      ),
      found.rule && link("rule", { id: found.rule.id }, "Open the rule"),
    ),
    evidence(found),
  ],
};
