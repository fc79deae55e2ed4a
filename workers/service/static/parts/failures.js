// One failure, and the way to the step at which it happened.

import { h } from "../dom.js";
import { when } from "../format.js";
import { to } from "../route.js";
import { facts, link } from "./layout.js";

export const TYPES = {
  ERROR: "error",
  CORRECTION: "correction",
  RETRY_EXCEEDED: "retry loop",
  MISUNDERSTAND: "misunderstanding",
};
const LONGEST_NAME = 20;

/** The whole cause, since two may differ only at their ends; and the title, if that says more. */
export function wording({ title, cause }) {
  const holds = (text, part) => text.toLowerCase().includes(part.toLowerCase());
  if (holds(cause, title.replace(/(?:…|\.{3})$/, "").trim())) return cause;
  return holds(title, cause) ? title : `${title} · ${cause}`;
}

/** What looks like work in one run is a mistake once it has earned a rule. */
export const isWork = (record) => record.nature === "work" && !record.has_rule;

export function stepLink({ episode, event }) {
  if (!episode) return null;
  const half = LONGEST_NAME / 2;
  const name =
    episode.length > LONGEST_NAME
      ? `${episode.slice(0, half)}…${episode.slice(1 - half)}`
      : episode;
  return h("a", { href: to("episode", { id: episode, step: event }), title: episode }, name);
}

export function failureRow(record) {
  return h(
    "li",
    h(
      "div",
      h("p.said", link("pattern", { id: record.pattern }, wording(record))),
      facts(
        isWork(record) ? "ordinary work" : TYPES[record.type],
        when(record.time),
        stepLink(record),
      ),
    ),
  );
}

export function occurrenceRow(record) {
  return h(
    "li",
    h(
      "div",
      record.action ? h("p.said.quiet", record.action) : null,
      h("p.said", record.cause),
      facts(!record.action && record.situation, when(record.time), stepLink(record)),
    ),
  );
}
