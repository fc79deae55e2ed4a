// Deciding on what waits in Review.

import { PATIENCE } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { toast } from "../frame/toast.js";
import { mayChange } from "../session.js";
import { button, change } from "./change.js";
import { editButton, editor } from "./drafts.js";
import { saveWords } from "./rules.js";

const USUAL = { accept: "Approve", edit: "Edit", reject: "Reject" };
const LABELS = {
  rewording: { reject: "Keep the old words" },
  "stale line": { accept: "Replace", reject: "Keep the line" },
  "open problem": { accept: "Make it a rule", edit: "Write a rule", reject: "Ignore" },
  relearn: { accept: "Relearn" },
};
const HELD = ["suggestion", "held rule"];

export function reviewActions(item) {
  if (!mayChange()) return null;
  const { kind, id, version, decisions } = item;
  const labels = { ...USUAL, ...LABELS[kind] };
  const decide = (decision) => (draft, options) =>
    change(
      "review.decide",
      { kind, id, version, decision, ...draft },
      {
        done: (result) => result.done,
        verb: labels[decision],
        seconds: kind === "relearn" ? PATIENCE.long : PATIENCE.usual,
        ...options,
      },
    );
  const choice = (decision, options) =>
    decisions.includes(decision) &&
    button(`${decision}:${kind}:${id}`, labels[decision], decide(decision), options);

  const isEditable = decisions.includes("edit");
  const words = item.replacement ?? item.text;
  const saves = { [labels.accept]: decide("accept") };
  if (HELD.includes(kind)) saves.Save = saveWords(item.rule);
  return (
    (isEditable && editor(id, version, saves)) ||
    h(
      "div.actions",
      choice("accept", { key: "a", primary: true }),
      isEditable && editButton(id, words, version, labels.edit),
      choice("reject", { key: "r" }),
    )
  );
}

/** It reads the whole archive again, so it runs only when somebody asks. */
export function proposeButton() {
  function propose() {
    const done = ({ changes }) =>
      changes
        ? `Relearning proposes ${count(changes, "change")}.`
        : "Relearning would change no rule.";
    toast("Reading the project's history again. Nothing is changed yet.");
    change("review.propose", {}, { done, seconds: PATIENCE.long });
  }
  return mayChange() && button("propose", "See what relearning would change", propose);
}
