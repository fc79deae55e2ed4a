import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, number } from "../format.js";
import { episodeFacts, outcomeBadge } from "../parts/episodes.js";
import { isWork, TYPES } from "../parts/failures.js";
import { pager } from "../parts/filters.js";
import { badge, card, facts, link, notice } from "../parts/layout.js";
import { changed } from "../route.js";

const SHORT_LINES = 8;
const SHORT_LENGTH = 800;

/** The long passages that the reader has opened. */
const opened = new Set();

export const episode = {
  menu: "episodes",
  needsId: true,
  load: ({ id, after, step }) => call("dashboard.episode", { episode: id, after, event: step }),
  news: (old, fresh) => fresh.events - old.events,
  render(found, route) {
    const records = Map.groupBy(found.records, (record) => record.event);
    const isLost = route.step && !found.items.some((event) => event.id === route.step);
    function row(event, at) {
      // A step may carry the message before it as its reasoning.
      const isRepeat = event.reasoning === found.items[at - 1]?.text;
      const shown = isRepeat ? { ...event, reasoning: "" } : event;
      return step(
        shown,
        found.first + at + 1,
        records.get(event.id) ?? [],
        event.id === route.step,
      );
    }
    return [
      h("div.heading", h("h1.wording", found.goal || found.episode), episodeFacts(found)),
      notice(isLost && "This episode does not hold the step that the link names"),
      pager(found),
      card(null, h("ol.steps", found.items.map(row))),
      pager(found),
    ];
  },
};

function step(event, place, records, isWanted) {
  let passages = 0;
  const [label, ...body] = KINDS[event.kind](event, (selector, text) =>
    passage(selector, text, `${event.id}:${passages++}`),
  );
  const found = (record) =>
    h(
      "p.found",
      isWork(record) ? badge("ordinary work") : badge(TYPES[record.type], "bad"),
      link("pattern", { id: record.pattern }, record.title),
    );
  const own = h(
    "a",
    { href: changed({ step: event.id }), title: "Link to this step" },
    number(place),
  );
  return h(
    records.length ? "li.item.failed" : "li.item",
    {
      id: `step:${event.id}`,
      tabindex: -1,
      "aria-current": isWanted && "step",
      "data-start": isWanted && "scroll",
    },
    h("b", own, label),
    h("div", body, records.map(found)),
  );
}

const KINDS = {
  task: (event, passage) => [
    "Task",
    [event.goal, event.plan, event.observation].map((text) => passage("p", text)),
  ],
  message: (event, passage) => [capital(event.role), passage("p", event.text)],
  failure: (event, passage) => [
    "Reported",
    [event.situation, event.cause, event.lesson].map((text) => passage("p", text)),
  ],
  outcome: (event) => ["Outcome", h("p", outcomeBadge(event.success))],
  step: ({ tool, reasoning, input, output, error, exit_code, status }, passage) => [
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
  if (typeof input !== "object" || !input || Array.isArray(input)) return text(input);
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${text(value)}`)
    .join("\n");
}

/** Long text shows its start, and the rest on request. */
function passage(selector, text, key) {
  if (!text) return null;
  const start = text.slice(0, SHORT_LENGTH).split("\n").slice(0, SHORT_LINES).join("\n");
  if (start.length >= text.trimEnd().length) return h(selector, text);
  const shown = () => (opened.has(key) ? text : `${start}…`);
  const element = h(selector, shown());
  function ontoggle({ target }) {
    opened[target.open ? "add" : "delete"](key);
    element.textContent = shown();
  }
  const summary = h("summary", `All ${count(text.length, "character")}`);
  return [element, h("details", { ontoggle, open: opened.has(key) }, summary)];
}
