import { proposeButton, reviewActions } from "../actions/review.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { capital, count, prose } from "../format.js";
import { forAndAgainst } from "../parts/evidence.js";
import { countedTabs, known } from "../parts/filters.js";
import { badge, card, empty, facts, heading, link, notice } from "../parts/layout.js";
import { mayChange } from "../session.js";

const KINDS = {
  suggestion: "Suggestions",
  "held rule": "Held rules",
  rewording: "New wordings",
  "stale line": "Stale lines",
  relearn: "From relearning",
  "open problem": "Open problems",
};
const STILL_IN_FILE = "Its line is in the rule file, where agents read it, until you reject it";
const KEYS = { j: "next", k: "previous", a: "accept", e: "edit", r: "reject", o: "open" };

const keyOf = ({ kind, id }) => `${kind}:${id}`;

export const waitingIn = ({ counts }) => Object.values(counts).reduce((sum, n) => sum + n, 0);

export const review = {
  menu: "review",
  /** What is on the screen keeps its order and newcomers go last, so nothing slides under a hand. */
  async load(_, shown) {
    const queue = await call("review.queue");
    const places = new Map(shown?.items.map((item, place) => [keyOf(item), place]));
    const placeOf = (item) => places.get(keyOf(item)) ?? places.size;
    return { ...queue, items: queue.items.toSorted((a, b) => placeOf(a) - placeOf(b)) };
  },
  holds(old, fresh) {
    const versions = new Map(fresh.items.map((item) => [keyOf(item), item.version]));
    return old.items.some((item) => versions.get(keyOf(item)) !== item.version);
  },
  render({ items, counts, relearn }, route) {
    const kind = known(KINDS, route.kind);
    const listed = items.filter((item) => !kind || item.kind === kind);
    const total = kind ? counts[kind] : waitingIn({ counts });
    const isDue = relearn && !relearn.checked;
    const nothing = items.length ? "None of this kind is left." : "Nothing is waiting for review.";
    return [
      heading(
        "Review",
        "What waits for a decision, the best supported first.",
        !isDue && proposeButton(),
      ),
      isDue &&
        notice(`This project should be learned again: ${relearn.why}`, "warm", proposeButton()),
      items.length > 0 && h("div.toolbar", countedTabs("kind", kind, KINDS, counts), legend()),
      listed.length ? h("ul.queue", listed.map(entry)) : card(null, empty(nothing)),
      total > listed.length &&
        h("p.quiet", `These are ${listed.length} of ${total}. Others follow as you decide.`),
    ];
  },
};

function legend() {
  const keys = Object.entries(KEYS).filter(([key]) => mayChange() || !"aer".includes(key));
  return h(
    "p.keys",
    keys.map(([key, what]) => h("span", h("kbd", key), what)),
  );
}

function entry(item, place) {
  const { kind, rule, pattern } = item;
  const more = rule ? link("rule", { id: rule }) : pattern && link("pattern", { id: pattern });
  more?.append("All the evidence");
  more?.setAttribute("aria-keyshortcuts", "o");
  return h(
    "li.card.item",
    { id: `item:${keyOf(item)}`, tabindex: -1, "data-start": place === 0 },
    facts(
      badge(kind === "relearn" ? `relearn: ${item.change}` : kind, "warm"),
      item.file && h("code", `${item.file}:${item.line}`),
      item.count > 0 && count(item.count, item.unit),
      more,
    ),
    words(item),
    // Why something is suggested is just what speaks for it.
    item.why && kind !== "suggestion" ? h("p.quiet", prose(capital(item.why))) : null,
    item.quotes.map((quote) => h("blockquote", quote)),
    forAndAgainst(item),
    notice(item.in_file && kind === "held rule" && STILL_IN_FILE, "bad"),
    notice(item.warning),
    reviewActions(item),
  );
}

function words({ kind, text, was, replacement, change }) {
  const line = (tag, name, words) => h(`p.change.${tag}`, h("b", name), h(tag, prose(words)));
  if (kind === "stale line") {
    return [
      line("del", "Now", text),
      replacement ? line("ins", "New", replacement) : h("p.quiet", "No run shows what is right."),
    ];
  }
  if (change === "withdrawn") return line("del", "Goes", text);
  return was ? [line("del", "Now", was), line("ins", "New", text)] : h("p.lead", prose(text));
}
