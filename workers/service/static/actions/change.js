// Making a change: one at a time, after any warning, and with a true account of how it went.

import { call } from "../api.js";
import { h } from "../dom.js";
import { sentence } from "../format.js";
import { toast } from "../frame/toast.js";
import { reload } from "../route.js";
import { closeDialogs, complainInDialog, confirm } from "./dialogs.js";

const CHANGED_MEANWHILE = 409;
let isBusy = false;

/** `key` presses it while the focus is in its item. */
export function button(id, label, press, { key, primary } = {}) {
  function onclick(event) {
    // After the first click of a double click, another item's button may be under the pointer.
    if (event.detail < 2) press();
  }
  // Enter, held down, would go on to press whatever takes this button's place.
  const onkeydown = (event) => event.key === "Enter" && event.repeat && event.preventDefault();
  const attributes = { id, type: "button", onclick, onkeydown, "aria-keyshortcuts": key };
  return h(primary ? "button.primary" : "button", attributes, label);
}

/**
 * `done` is what to say, or makes that from the result. `after` runs on success and `ifStale` if
 * somebody else was first, both before the page is loaded again. Answers whether it was made.
 */
export async function change(operation, args, { done, verb, seconds, after, ifStale }) {
  if (isBusy) {
    toast("The last change is still being made.");
    return false;
  }
  setBusy(true);
  try {
    const send = (ask) => call(operation, { ...args, by: "dashboard", ask }, seconds);
    let result = await send(true);
    if (result.warning) {
      if (!(await confirm(result.warning, verb))) return false;
      result = await send(false);
    }
    after?.(result);
    await reload();
    report(typeof done === "string" ? done : done(result), result);
    return true;
  } catch (error) {
    if (error.status === CHANGED_MEANWHILE) ifStale?.();
    if (error.status) await reload();
    complain(error);
    return false;
  } finally {
    setBusy(false);
  }
}

function report(text, result) {
  const why = [result].flat().find((each) => each.not_written)?.not_written;
  if (why) toast(`The change is kept, but ${notWritten(why)}`, { failed: true });
  else toast(text);
}

export const notWritten = (why) => `not written, because ${why.replace(/\.?$/, ".")}`;

function complain({ status, message }) {
  const text = sentence(message) + (status ? "" : " The change may or may not have been made.");
  if (status === CHANGED_MEANWHILE) closeDialogs();
  if (!complainInDialog(text)) toast(text, { failed: true });
}

function setBusy(value) {
  isBusy = value;
  document.body.classList.toggle("busy", value);
}
