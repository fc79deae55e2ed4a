// What can be done to a rule. A caller who may only read is shown no buttons.

import { h } from "../dom.js";
import { mayChange } from "../session.js";
import { button, change } from "./change.js";
import { ask, textField } from "./dialogs.js";
import { editButton, editor } from "./drafts.js";

export function ruleActions(rule) {
  if (!mayChange()) return null;
  const { id, version } = rule;
  const act = (label, name, done, more, options) =>
    button(
      `${name}:${id}`,
      label,
      () => change(`rules.${name}`, { rule: id, version, ...more }, { done, verb: label }),
      options,
    );
  const edit = editButton(id, rule.text, version);
  const choices = {
    held: () => [
      act("Approve", "approve", saying("Approved."), {}, { primary: true }),
      edit,
      act("Reject", "reject", "Rejected. It is under Rules, Retired."),
    ],
    active: () => [
      edit,
      rule.pinned ? act("Unpin", "pin", "Unpinned.", { off: true }) : act("Pin", "pin", "Pinned."),
      rule.enforced
        ? act("Stop enforcing", "enforce", "It is advice again.", { off: true })
        : button(`enforce:${id}`, "Enforce", () => enforce(rule)),
      act("Retire", "retire", "Retired. Agents no longer see it."),
    ],
    retired: () => [act("Restore", "restore", saying("Restored."))],
  };
  return editor(id, version, { Save: saveWords(id) }) ?? h("div.actions", choices[rule.status]());
}

export const saveWords = (id) => (draft, options) =>
  change("rules.edit", { rule: id, ...draft }, { ...options, done: saying("Saved.") });

export function addRuleButton() {
  const add = (args) => change("rules.add", args, { done: saying("Added."), verb: "Add" });
  const note = "Say in a sentence or two what an agent should do. It takes effect at once.";
  const words = () => textField("text", "The rule's words", { required: true });
  return (
    mayChange() && button("add", "Add a rule", () => ask("Add a rule", note, words(), "Add", add))
  );
}

/** What was done, and where the rule then stands. */
export const saying = (done) => (rule) =>
  rule.changed === false ? "Nothing was changed." : `${done} ${standing(rule)}`;

function standing({ status, why, in_file }) {
  if (status === "held") return `It waits in Review: ${why}.`;
  if (status === "retired") return "It is retired.";
  return in_file ? "It is in the rule file." : "Agents get it by lookup.";
}

function enforce({ id, version }) {
  const fields = [
    textField("command", "Deny commands that start with", {
      placeholder: "Leave empty for the commands that failed",
    }),
    textField("require", "Unless this has passed since the last edit", {
      placeholder: "Optional, such as: make test",
    }),
  ];
  const done = ({ enforced }) => `Enforced. Hooks deny \`${enforced}\`.`;
  const note = "Hooks then deny the call, and give the agent this rule as the reason.";
  ask("Enforce this rule", note, fields, "Enforce", (args) =>
    change("rules.enforce", { rule: id, version, ...args }, { done, verb: "Deny them" }),
  );
}
