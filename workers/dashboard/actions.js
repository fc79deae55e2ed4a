// Buttons that change something. A caller who may only read is shown none.

import { call, mayChange } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { capital } from "./format.js";
import { reload } from "./route.js";

const TOAST_MILLISECONDS = 6000;
let fading;

export function ruleActions(rule) {
  if (!mayChange()) return null;
  const args = { rule: rule.id, by: "dashboard" };
  const act = (label, name, done, more) =>
    button(label, `rules.${name}`, { ...args, ...more }, done);
  const edit = h(
    "button",
    { id: `edit:${rule.id}`, onclick: () => openEditor(row, rule, args) },
    "Edit",
  );
  const choices = {
    held: () => [
      act("Approve", "approve", "Approved. Agents will see it.", { seen: rule.text }),
      edit,
      act("Reject", "reject", "Rejected. It is under Rules, Retired."),
    ],
    active: () => [
      edit,
      rule.pinned ? act("Unpin", "pin", "Unpinned.", { off: true }) : act("Pin", "pin", "Pinned."),
      act("Retire", "retire", "Retired. It leaves the rule file."),
    ],
    retired: () => [act("Restore", "restore", "Restored.")],
  };
  const row = h(`div.actions.${rule.status}`, choices[rule.status]());
  return row;
}

export function patternActions({ id, rule, reason }) {
  if (!mayChange()) return null;
  const ignored = reason === "ignored";
  return h(
    "div.actions",
    !rule && button("Make it a rule now", "patterns.promote", { id }, "Promoted."),
    ignored
      ? button("Stop ignoring", "patterns.ignore", { id, undo: true }, "No longer ignored.")
      : button("Ignore", "patterns.ignore", { id }, "Ignored. It is still counted."),
  );
}

function button(label, operation, args, done) {
  // After the first click of a double click, another rule's button may be under the pointer.
  const onclick = (event) => event.detail < 2 && perform(operation, args, done).then(reload);
  return h("button", { id: `${operation}:${args.rule ?? args.id}`, onclick }, label);
}

function openEditor(row, rule, args) {
  const text = h(
    "textarea",
    { "aria-label": "The rule's text", rows: 3, required: true },
    rule.text,
  );
  function close() {
    form.replaceWith(row);
    byId(`edit:${rule.id}`).focus();
  }
  async function onsubmit(event) {
    event.preventDefault();
    if (!(await perform("rules.edit", { ...args, text: text.value }, "Saved."))) return;
    close();
    reload();
  }
  const form = h(
    "form.editor",
    { onsubmit, onkeydown: (event) => event.key === "Escape" && close() },
    text,
    h(
      "div.actions",
      h("button.primary", "Save"),
      h("button", { type: "button", onclick: close }, "Cancel"),
    ),
  );
  row.replaceWith(form);
  text.focus();
}

/** Say how it went, and answer whether it worked. */
async function perform(operation, args, done) {
  const failure = await call(operation, args).then(
    () => null,
    (error) => error,
  );
  fill(byId("toast"), failure ? capital(failure.message) : done);
  clearTimeout(fading);
  fading = setTimeout(() => fill(byId("toast")), TOAST_MILLISECONDS);
  return !failure;
}
