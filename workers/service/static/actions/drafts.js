// Words that are being edited. They outlast redraws, other pages and a reload of the tab.

import { byId, h } from "../dom.js";
import { submitOnEnter } from "../keys.js";
import { here, redraw } from "../route.js";
import { button } from "./change.js";

const PREFIX = "draft:";
const slot = (id) => `${PREFIX}${here().project}:${id}`;
const read = (id) => JSON.parse(sessionStorage.getItem(slot(id)));
const write = (id, draft) => sessionStorage.setItem(slot(id), JSON.stringify(draft));

export function forgetDrafts() {
  const slots = Object.keys(sessionStorage).filter((name) => name.startsWith(PREFIX));
  for (const name of slots) sessionStorage.removeItem(name);
}

/** A draft remembers the `version` that it began from, so that it cannot undo a later one. */
export function editButton(id, text, version, label = "Edit") {
  function begin() {
    write(id, { text, version });
    redraw();
    byId(`draft:${id}`).focus();
    byId(`draft:${id}`).setSelectionRange(text.length, text.length);
  }
  return button(`edit:${id}`, label, begin, { key: "e" });
}

/**
 * The open editor of `id`, if it has one. `saves` maps labels to functions of the draft and of the
 * options that `change` needs to keep or drop it. Enter takes the first.
 */
export function editor(id, shownVersion, saves) {
  const draft = read(id);
  if (!draft) return null;
  const drop = () => sessionStorage.removeItem(slot(id));
  // The refusal shows the reader the other person's change, so the next try starts from that.
  const ifStale = () => write(id, { text: box.value, version: null });
  const save = (how) =>
    how({ text: box.value, version: draft.version ?? shownVersion }, { after: drop, ifStale });
  function oninput() {
    write(id, { text: box.value, version: draft.version ?? shownVersion });
  }
  function cancel() {
    drop();
    redraw();
    byId(`edit:${id}`)?.focus();
  }
  function onsubmit(event) {
    event.preventDefault();
    save(Object.values(saves)[0]);
  }
  const box = h(
    "textarea",
    {
      id: `draft:${id}`,
      "aria-label": "The new words",
      rows: 2,
      oninput,
      onkeydown: submitOnEnter,
    },
    draft.text,
  );
  const buttons = Object.entries(saves).map(([label, how], at) =>
    button(`${label}:${id}`, label, () => save(how), { primary: at === 0 }),
  );
  return h(
    "form.editor",
    { onsubmit, onkeydown: (event) => event.key === "Escape" && cancel() },
    box,
    h("div.actions", buttons, button(`cancel:${id}`, "Cancel", cancel)),
  );
}
