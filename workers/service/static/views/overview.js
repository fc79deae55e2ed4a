import { notWritten } from "../actions/change.js";
import { addRuleButton } from "../actions/rules.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { count, number, prose } from "../format.js";
import { failureRow } from "../parts/failures.js";
import { card, heading, link, list, notice, tiles } from "../parts/layout.js";
import { patternRow } from "../parts/patterns.js";
import { hasPlot, ruleRow } from "../parts/rules.js";
import { session } from "../session.js";

const FIRST_STEPS = {
  "thrice learn": "Finds repeated mistakes in the history of the repository's agents.",
  "thrice init": "Connects your agents, so that their runs arrive here from now on.",
};

export const overview = {
  menu: "overview",
  load: () => call("dashboard.overview"),
  news: (old, fresh) => fresh.records - old.records,
  render(data) {
    const { active = 0, held = 0 } = data.statuses;
    const problems = [
      data.files.not_written.map((why) => notice(`Rules are ${notWritten(why)}`, "bad")),
      data.files.warnings.map((text) => notice(text)),
    ];
    if (!(data.episodes || data.records || active || held)) return [problems, firstSteps()];
    return [
      h("h1.unseen", `Overview of ${session.standing.project}`),
      problems,
      tiles({
        Episodes: number(data.episodes),
        Failures: [number(data.records), h("small", `from ${count(data.patterns, "cause")}`)],
        Rules: [
          number(active),
          data.working > 0 && h("small", `of which ${number(data.working)} shown to work`),
        ],
        "Mistakes prevented": [number(data.prevented), h("small", "estimated")],
      }),
      held > 0 &&
        notice(`${count(held, "rule")} held for review`, "warm", link("review", {}, "Review →")),
      h(active > 1 ? "div.columns" : "div.columns.few-rules", bestRules(data), latest(data)),
    ];
  },
};

function firstSteps() {
  const step = ([command, what]) =>
    h("li", h("div", h("p.lead", h("code", command)), h("p.quiet", what)));
  return [
    heading("Start here", "No failures yet. Run one of these in your repository.", addRuleButton()),
    card(null, [list(Object.entries(FIRST_STEPS), step), h("p.note", prose(noRules()))]),
  ];
}

const noRules = () =>
  `A mistake becomes a rule when it is made ${count(session.standing.threshold, "time")}.`;

function bestRules({ rules, caveat }) {
  return card(
    "Rules",
    [
      list(rules, ruleRow, `No rules yet. ${noRules()}`),
      rules.some(hasPlot) && h("p.note", `Bars: episodes with the mistake. ${caveat}`),
    ],
    link("rules", {}, "All rules"),
  );
}

function latest({ nearing, failures }) {
  return h(
    "div.stack",
    card(
      "Nearing the threshold",
      list(nearing, (each) => patternRow(each), "Nothing is close."),
      link("patterns", {}, "All patterns"),
    ),
    card(
      "Latest failures",
      list(failures, failureRow, "No failures yet."),
      link("failures", {}, "All failures"),
    ),
  );
}
