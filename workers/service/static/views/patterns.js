import { mergeBar, mergeBox } from "../actions/patterns.js";
import { call } from "../api.js";
import { countedTabs, known, pager, searchBox } from "../parts/filters.js";
import { card, heading, list } from "../parts/layout.js";
import { patternRow } from "../parts/patterns.js";

const STATES = {
  rule: "With a rule",
  held: "Held",
  retired: "Rule retired",
  below_threshold: "Under the threshold",
  no_remedy: "Open problems",
  work: "Ordinary work",
  transient: "Transient",
  ignored: "Ignored",
};
const TYPES = {
  ERROR: "Errors",
  CORRECTION: "Corrections",
  RETRY_EXCEEDED: "Retry loops",
  MISUNDERSTAND: "Misunderstandings",
};

function filters({ type, reason, words }) {
  return { type: known(TYPES, type), state: known(STATES, reason), words };
}

export const patterns = {
  menu: "patterns",
  load: (route) => call("patterns.browse", { ...filters(route), after: route.after }),
  render(page, route) {
    const { type, state } = filters(route);
    const row = (each) => patternRow(each, mergeBox(each));
    return [
      heading(
        "Patterns",
        "Failures grouped by their cause, most frequent first.",
        searchBox("Filter by text"),
      ),
      countedTabs("reason", state, STATES, page.states),
      countedTabs("type", type, TYPES, page.types, "Any type"),
      card(null, [mergeBar(), list(page.items, row, "No patterns match.")]),
      pager(page),
    ];
  },
};
