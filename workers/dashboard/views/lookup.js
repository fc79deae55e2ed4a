import { call } from "../api.js";
import { h } from "../dom.js";
import { count, prose } from "../format.js";
import { badge, card, facts, heading, link, list, tabs } from "../parts.js";

const QUESTIONS = {
  task: "Before this task",
  action: "Before this command",
  error: "After this error",
};

export const lookup = {
  async load({ text = "" }) {
    const ask = async (kind) => [kind, await call("guard", { [kind]: text, preview: true })];
    return Object.fromEntries(await Promise.all(Object.keys(QUESTIONS).map(ask)));
  },
  render(answers, route) {
    const kinds = Object.keys(QUESTIONS);
    const kind = [route.as, ...kinds.filter((each) => answers[each].length), "task"].find((each) =>
      kinds.includes(each),
    );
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

function advice({ rule, pattern, text, score, count: seen }) {
  return h(
    "li",
    h(
      "div",
      h("p.lead", link(rule ? "rule" : "pattern", { id: rule ?? pattern }, prose(text))),
      facts(
        badge(rule ? "rule" : "no rule yet"),
        `seen ${count(seen, "time")}`,
        `score ${score.toFixed(2)}`,
      ),
    ),
  );
}
