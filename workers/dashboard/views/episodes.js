import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, when } from "../format.js";
import { badge, card, facts, heading, link, list, pager, typeName } from "../parts.js";
import { cursor } from "../route.js";

const SHORT_LINES = 8;
const SHORT_LENGTH = 800;

export const episodes = {
  live: true,
  load: (route) => call("dashboard.episodes", { after: cursor(route) }),
  render: (page) => [
    heading("Episodes", "Runs and conversations, newest first."),
    card(
      null,
      list(
        page.items,
        episodeRow,
        "No episodes yet. An event belongs to one if it names an `episode`.",
      ),
    ),
    pager(page.next),
  ],
};

export const episode = {
  load: (route) => call("dashboard.episode", { episode: route.id, after: cursor(route) }),
  render(found) {
    const records = Map.groupBy(found.records, (record) => record.event);
    return [
      h("div.heading", h("h1.wording", found.goal || found.episode), episodeFacts(found)),
      card(
        null,
        h(
          "ol.steps",
          found.items.map((event) => step(event, records.get(event.id) ?? [])),
        ),
      ),
      pager(found.next),
    ];
  },
};

function episodeRow(each) {
  const title = h(
    "p.lead.clipped",
    link("episode", { id: each.episode }, each.goal || each.episode),
  );
  return h("li", h("div", title, episodeFacts(each)));
}

function episodeFacts(each) {
  return facts(
    each.finished || each.success !== null ? outcome(each.success) : badge("open"),
    each.failures > 0 && h("b", count(each.failures, "failure")),
    count(each.events, "event"),
    when(each.started),
    each.agent,
    each.episode,
  );
}

function outcome(success) {
  if (success === null) return badge("ended");
  return success ? badge("succeeded", "good") : badge("failed", "bad");
}

function step(event, records) {
  const [label, ...body] = KINDS[event.kind](event);
  const found = (record) =>
    h(
      "p.found",
      badge(typeName(record.type), "bad"),
      link("pattern", { id: record.pattern }, record.title),
    );
  return h(records.length ? "li.failed" : "li", h("b", label), h("div", body, records.map(found)));
}

const KINDS = {
  task: (event) => [
    "Task",
    [event.goal, event.plan, event.observation].map((text) => passage("p", text)),
  ],
  message: (event) => [capital(event.role), passage("p", event.text)],
  failure: (event) => [
    "Reported",
    [event.situation, event.cause, event.lesson].map((text) => passage("p", text)),
  ],
  outcome: (event) => ["Outcome", h("p", outcome(event.success))],
  step: ({ tool, reasoning, input, output, error, exit_code, status }) => [
    tool,
    passage("p.thought", reasoning),
    passage("pre.call", inputText(input)),
    passage("pre", output),
    typeof error === "string" && error !== output && passage("pre", error),
    Boolean(exit_code || status) &&
      facts(exit_code && `exit code ${exit_code}`, status && `HTTP ${status}`),
  ],
};

/** One argument a line, so that a command or a file's content reads as it was written. */
function inputText(input) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  if (typeof input !== "object" || Array.isArray(input)) return text(input);
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${text(value)}`)
    .join("\n");
}

/** Long text shows its start, and the rest on request. */
function passage(selector, text) {
  if (!text) return null;
  const start = text.slice(0, SHORT_LENGTH).split("\n").slice(0, SHORT_LINES).join("\n");
  if (start.length >= text.trimEnd().length) return h(selector, text);
  const element = h(selector, `${start}…`);
  function ontoggle({ target }) {
    element.textContent = target.open ? text : `${start}…`;
  }
  return [
    element,
    h("details", { ontoggle }, h("summary", `All ${count(text.length, "character")}`)),
  ];
}
