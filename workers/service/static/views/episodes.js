import { call } from "../api.js";
import { h } from "../dom.js";
import { episodeFacts } from "../parts/episodes.js";
import { known, pager, searchBox, tabs } from "../parts/filters.js";
import { card, heading, link, list } from "../parts/layout.js";

const OUTCOMES = {
  success: "Succeeded",
  inferred: "Seem to have succeeded",
  failure: "Failed",
  unknown: "Unknown",
};
const NOTE =
  "Runs and conversations, newest first. A search covers goals, what people typed, and failures.";
const NONE = "No episodes yet. An event belongs to one if it names an `episode`.";

const outcomeOf = ({ outcome }) => known(OUTCOMES, outcome);

export const episodes = {
  menu: "episodes",
  load: ({ words, after, ...route }) =>
    call("dashboard.episodes", { words, after, outcome: outcomeOf(route) }),
  render(page, route) {
    const isFiltered = route.words || outcomeOf(route);
    return [
      heading("Episodes", NOTE, searchBox("Search episodes")),
      tabs("outcome", outcomeOf(route) ?? "", [["", "All"], ...Object.entries(OUTCOMES)]),
      card(null, list(page.items, row, isFiltered ? "No episodes match." : NONE)),
      pager(page),
    ];
  },
};

function row(each) {
  const title = link("episode", { id: each.episode }, each.goal || each.episode);
  return h("li", h("div", h("p.lead.clipped", title), episodeFacts(each)));
}
