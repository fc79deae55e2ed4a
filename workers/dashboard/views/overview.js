import { call } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import {
  card,
  failureRow,
  heading,
  link,
  list,
  pager,
  patternRow,
  ruleRow,
  tiles,
} from "../parts.js";
import { cursor } from "../route.js";

const NO_FAILURES =
  "No failures yet. `thrice init` connects your agents; `thrice learn` reads their past.";

export const overview = {
  live: true,
  load: () => call("dashboard.overview"),
  render(data, { standing }) {
    const { active = 0, held = 0 } = standing.rules;
    const noRules = `No rules yet. A mistake becomes one when it is made ${count(standing.threshold, "time")}.`;
    return [
      h("h1.unseen", `Overview of ${standing.project}`),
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
        h(
          "p.notice.warm",
          `${count(held, "rule")} held for review.`,
          link("review", {}, "Review →"),
        ),
      h(
        active > 1 ? "div.columns" : "div.columns.few-rules",
        card(
          "Rules",
          [
            list(data.rules, ruleRow, noRules),
            active > 0 && h("p.note", `Bars: episodes with the mistake. ${data.caveat}`),
          ],
          link("rules", {}, "All rules"),
        ),
        h(
          "div.stack",
          card(
            "Nearing the threshold",
            list(data.nearing, (each) => patternRow(each, standing.threshold), "Nothing is close."),
            link("patterns", { reason: "below_threshold" }, "All patterns"),
          ),
          card(
            "Live failures",
            list(data.failures, failureRow, NO_FAILURES),
            link("failures", {}, "All failures"),
          ),
        ),
      ),
    ];
  },
};

export const failures = {
  live: true,
  load: (route) => call("dashboard.failures", { after: cursor(route) }),
  render: (page) => [
    heading("Failures", "Every failure as it arrives, newest first."),
    card(null, list(page.items, failureRow, NO_FAILURES)),
    pager(page.next),
  ],
};
