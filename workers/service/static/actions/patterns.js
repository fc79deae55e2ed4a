// What can be done to patterns.

import { h } from "../dom.js";
import { count } from "../format.js";
import { wording } from "../parts/failures.js";
import { go, here, redraw, to } from "../route.js";
import { mayChange } from "../session.js";
import { button, change } from "./change.js";
import { ask, confirm, textField } from "./dialogs.js";
import { saying } from "./rules.js";

/** The wordings of the patterns that are ticked, by project and id. They outlast filters and pages. */
const ticked = new Map();

function chosen() {
  if (!ticked.has(here().project)) ticked.set(here().project, new Map());
  return ticked.get(here().project);
}

export function patternActions(pattern) {
  if (!mayChange()) return null;
  const { id } = pattern;
  const undo = pattern.state === "ignored";
  const verb = undo ? "Stop ignoring" : "Ignore";
  const done = undo ? "No longer ignored." : "Ignored. It is still counted.";
  return h(
    "div.actions",
    !pattern.rule && button("promote", "Make it a rule now", () => promote(pattern)),
    button("ignore", verb, () => change("patterns.ignore", { id, undo }, { done, verb })),
  );
}

export function splitButton(pattern, variant) {
  if (!mayChange() || pattern.variants.length < 2) return null;
  async function split() {
    const warning =
      "This wording becomes a pattern of its own, and is not grouped with these again.";
    if (!(await confirm(warning, "Split off", h("p.said", wording(variant))))) return;
    const done = "Split. It is now a pattern of its own.";
    change("patterns.split", { id: pattern.id, variants: [variant.id] }, { done });
  }
  return button(`split:${variant.id}`, "Split off", split);
}

export function mergeBox(pattern) {
  if (!mayChange()) return null;
  function onchange({ target }) {
    if (target.checked) chosen().set(pattern.id, wording(pattern));
    else chosen().delete(pattern.id);
    redraw();
  }
  return h("input", {
    id: `tick:${pattern.id}`,
    type: "checkbox",
    checked: chosen().has(pattern.id),
    "aria-label": `Choose to merge: ${pattern.title}`,
    onchange,
  });
}

export function mergeBar() {
  if (!mayChange()) return null;
  const { size } = chosen();
  function clear() {
    chosen().clear();
    redraw();
  }
  return h(
    size ? "div.merging.begun" : "div.merging",
    h("span", size ? `${count(size, "pattern")} chosen` : "Tick patterns to merge them."),
    size > 1 && button("merge", "Merge", merge, { primary: true }),
    size > 0 && button("unchoose", "Clear", clear),
  );
}

async function merge() {
  const wordings = [...chosen().values()].map((text) => h("p.said", text));
  if (!(await confirm("These become one pattern, and count together.", "Merge", wordings))) return;
  function after({ id }) {
    chosen().clear();
    go(to("pattern", { id }));
  }
  change(
    "patterns.merge",
    { ids: [...chosen().keys()] },
    { done: "Merged.", verb: "Merge", after },
  );
}

function promote({ id, needs_words }) {
  const done = ({ rule }) => saying("Promoted.")(rule);
  const send = (args) => change("patterns.promote", { id, ...args }, { done });
  if (!needs_words) return send({});
  const note = "What was recorded does not say what an agent should do. Say it in your own words.";
  const words = textField("text", "The rule's words", { required: true });
  ask("Make it a rule", note, words, "Make the rule", send);
}
