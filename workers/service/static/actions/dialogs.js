// Questions that must be answered before a change. They lie outside the view, so updates spare them.

import { fill, h } from "../dom.js";
import { prose, sentence } from "../format.js";
import { submitOnEnter } from "../keys.js";

/** Whether the reader wants to go on. Cancel has the focus, so a stray Enter changes nothing. */
export function confirm(warning, verb = "Go on", details = null) {
  return open("Are you sure?", [h("p", prose(sentence(warning))), details], verb, () => true);
}

/** Ask for `fields`. The dialog stays, with what was typed, until `submit` answers true. */
export function ask(title, note, fields, verb, submit) {
  const body = [h("p.quiet", prose(note)), fields];
  return open(title, body, verb, (form) => submit(Object.fromEntries(new FormData(form))));
}

export function textField(name, label, { value, placeholder, required } = {}) {
  const attributes = { name, placeholder, required, rows: 2, onkeydown: submitOnEnter };
  return h("label", label, h("textarea", attributes, value));
}

/** As if they were cancelled. A question must not outlast the page that asked it. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** Answers whether a dialog was open to say it in. */
export function complainInDialog(text) {
  const place = document.querySelector("dialog[open] [role=alert]");
  if (place) fill(place, prose(text));
  return Boolean(place);
}

function open(title, body, verb, submit) {
  async function onsubmit(event) {
    event.preventDefault();
    if (await submit(event.target)) dialog.close("done");
  }
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  // A double click that opened the dialog must not answer it too.
  const onclick = (event) => event.detail > 1 && event.preventDefault();
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h(
      "form",
      { onsubmit },
      h("h2", title),
      body,
      h("p.notice.bad", { role: "alert" }),
      h("div.actions", h("button.primary", { onclick }, verb), cancel),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("textarea") ?? cancel).focus();
  return new Promise((answer) => {
    dialog.onclose = () => {
      dialog.remove();
      answer(dialog.returnValue === "done");
    };
  });
}
