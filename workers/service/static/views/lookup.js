import { call } from "../api.js";
import { h } from "../dom.js";
import { prose, seen } from "../format.js";
import { tabs } from "../parts/filters.js";
import { badge, card, facts, heading, link, list } from "../parts/layout.js";
import { go, to } from "../route.js";

const QUESTIONS = {
  task: "Before this task",
  action: "Before this command",
  error: "After this error",
};

/** What is pasted may hold secrets, so the address and the browser's history get only a key. */
const texts = new Map();

export const textOf = ({ query, text }) => texts.get(query) ?? text ?? "";
export const forgetLookups = () => texts.clear();

export function lookUp(text) {
  const query = Math.random().toString(36).slice(2);
  texts.set(query, text);
  go(to("lookup", { query }));
}

export const lookup = {
  load: (route) => call("guard.preview", { text: textOf(route) }),
  render(answers, route) {
    if (!textOf(route)) return heading("Guardrails", "Type or paste into the box above.");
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
