import { call } from "../api.js";
import { h } from "../dom.js";
import { prose, seen } from "../format.js";
import { tabs } from "../parts/filters.js";
import { badge, card, facts, heading, link, list } from "../parts/layout.js";

const QUESTIONS = {
  task: "Before this task",
  action: "Before this command",
  error: "After this error",
};

export const lookup = {
  load: ({ text = "" }) => call("guard.preview", { text }),
  render(answers, route) {
    const kinds = Object.keys(QUESTIONS);
    const kind = kinds.includes(route.as) ? route.as : answers.kind;
    return [
      heading("Guardrails", "What an agent would be told. Looking here does not count as serving."),
      tabs(
        "as",
        kind,
        kinds.map((each) => [each, QUESTIONS[each], answers[each].length]),
      ),
      card(
        null,
        list(answers[kind], advice, "Nothing applies, so the agent would be told nothing."),
      ),
    ];
  },
};

function advice({ rule, pattern, text, score, count }) {
  return h(
    "li",
    h(
      "div",
      h("p.lead", link(rule ? "rule" : "pattern", { id: rule ?? pattern }, prose(text))),
      facts(
        badge(rule ? "rule" : "no rule yet"),
        count > 0 && seen(count),
        `score ${score.toFixed(2)}`,
      ),
    ),
  );
}
